"""Training a segmentation network on pictures with masks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from handspell.core import Image, Ints
from handspell.hands.regions import letterboxed
from handspell.methods.segmenter.networks import ResNetSegmenter, UNet
from handspell.methods.segmenter.settings import Settings
from handspell.training.augmentation import Backgrounds, Change, blend
from handspell.training.examples import Batch
from handspell.training.loop import Task


@dataclass(frozen=True, eq=False)
class MaskedExamples:
    """See `training.examples.Examples`. Each picture has a longer side of `size`, and its mask as a fourth channel."""

    pictures: list[Image]
    signers: list[str]
    replaced: list[float]
    """How often each gets another background."""
    size: int
    augmentations: list[str]
    backgrounds: Backgrounds

    @property
    def recordings(self) -> range:
        return range(len(self.pictures))

    @property
    def signs(self) -> list[tuple[()]]:
        return [()] * len(self.pictures)

    def batch(self, indices: Ints, rng: np.random.Generator | None) -> Batch:
        squares = np.stack([self._square(index, rng) for index in indices])
        return {"pixels": squares[..., :3].copy(), "masks": squares[..., 3:].copy()}

    def _square(self, index: int, rng: np.random.Generator | None) -> Image:
        square = letterboxed(self.pictures[index], self.size, 0)
        if rng is None:
            return square
        change = Change.some_of(self.augmentations, rng)
        if "crop" in self.augmentations and rng.random() < 0.4:  # Hands further away than the examples'.
            change = change.zoomed(rng.uniform(0.5, 1), rng.uniform(-0.15, 0.15, 2))
        square = change.moved(square, fill=0)
        picture, mask = square[..., :3].copy(), square[..., 3]
        if rng.random() < self.replaced[index]:
            # The hand is lit by itself first, so that its colour is not tied to the background's.
            lit = Change.some_of({"brightness"}.intersection(self.augmentations), rng).filtered(picture)
            picture = blend(lit, self.backgrounds.draw(self.size, rng), mask)
        return np.dstack([change.filtered(picture), mask])


class Segmenting(Task):
    """See `training.loop.Task`."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.name = f"the {settings.network} segmenter"
        self.network = UNet(settings.width) if settings.network == "unet" else ResNetSegmenter(settings.pretrained)

    def groups(self) -> list[dict[str, Any]]:
        rest = dict(self.network.named_parameters())
        encoder = [rest.pop(name) for name in list(rest) if name.startswith("encoder.")]
        return [{"params": list(rest.values()), "share": 1.0}] + [{"params": encoder, "share": 0.3}] * bool(encoder)

    def forward(self, batch: Batch, epoch: int) -> dict[str, torch.Tensor]:
        logits, masks = self.network(self.tensor(batch["pixels"])).float(), self.tensor(batch["masks"]) / 255
        found = logits.sigmoid()
        dice = ((2 * (found * masks).sum(dim=(1, 2, 3)) + 1) / ((found + masks).sum(dim=(1, 2, 3)) + 1)).mean()
        return {"loss": binary_cross_entropy_with_logits(logits, masks) + 1 - dice, "dice": dice}
