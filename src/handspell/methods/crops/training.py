"""Training a network to name crops or windows."""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn.functional import cross_entropy

from handspell.methods.crops.examples import CropExamples
from handspell.methods.interface import Lesson, Progress
from handspell.runtime.engine import Exported
from handspell.training.examples import Batch
from handspell.training.export import export
from handspell.training.loop import Task, train


class Network(torch.nn.Module):
    """From uint8 pixels to a logit for each shape, and a last one for no hand."""

    name: str
    gains_from_bf16 = True

    def begin(self, share: float) -> None:
        """Called before each step, with the share of the epochs that are done."""


class Classification(Task):
    """See `training.loop.Task`."""

    def __init__(self, network: Network, epochs: int) -> None:
        super().__init__()
        self.network, self.name, self.gains_from_bf16 = network, network.name, network.gains_from_bf16
        self._epochs = epochs

    def forward(self, batch: Batch, epoch: int) -> dict[str, torch.Tensor]:
        self.network.begin(epoch / self._epochs)
        logits, targets = self.network(self.tensor(batch["pixels"])).float(), self.tensor(batch["targets"]).long()
        accuracy = (logits.argmax(dim=1) == targets).float().mean()
        return {"loss": cross_entropy(logits, targets, label_smoothing=0.05), "accuracy": accuracy}


def train_classifier(
    build: Callable[[Any, int], Network], lesson: Lesson, settings: Any, progress: Progress
) -> Exported:
    """Train and export the network that `build` makes from the settings and the number of outputs."""
    examples = CropExamples.of(lesson, settings.optics, settings)
    task, curves = train(
        lambda: Classification(build(settings, len(lesson.shapes) + 1), settings.epochs),
        examples,
        settings,
        lesson.seed,
        progress,
    )
    lesson.curves.append(curves)
    return export(task.network, (*examples.pictures[0].shape[:-1], 3))
