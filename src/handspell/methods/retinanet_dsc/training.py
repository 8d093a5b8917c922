"""Training the detector, with focal loss on the signs and smooth L1 on the boxes."""

from typing import Any

import torch
from torch.nn.functional import cross_entropy, smooth_l1_loss
from torchvision.models.detection._utils import BoxCoder, Matcher
from torchvision.ops import box_convert, box_iou, sigmoid_focal_loss

from handspell.core import Floats
from handspell.methods.interface import Lesson, Progress
from handspell.methods.retinanet_dsc.examples import BoxedExamples
from handspell.methods.retinanet_dsc.network import RetinaNet
from handspell.methods.retinanet_dsc.settings import Settings
from handspell.runtime.engine import Exported
from handspell.training.backbones import has_depthwise
from handspell.training.examples import Batch
from handspell.training.export import export
from handspell.training.loop import Task, train

_BACKBONE_SHARE = 0.4  # Of the learning rate: its weights start out useful.


class Detection(Task):
    """See `training.loop.Task`."""

    anchors: torch.Tensor

    def __init__(self, settings: Settings, signs: int, size: int) -> None:
        super().__init__()
        self.network = RetinaNet(settings, signs)
        self.name = f"retinanet-dsc on {settings.backbone}{'' if self.network.pretrained else ' from random weights'}"
        self.register_buffer("anchors", self.network.anchors(size))
        self.gains_from_bf16 = not has_depthwise(self.network.backbone)
        self._focus = settings.alpha, settings.gamma
        self._naming = settings.naming
        self._matcher, self._coder = Matcher(0.5, 0.4, allow_low_quality_matches=True), BoxCoder((1.0,) * 4)

    def groups(self) -> list[dict[str, Any]]:
        learning = {name: each for name, each in self.network.named_parameters() if each.requires_grad}
        backbone = [learning.pop(name) for name in list(learning) if name.startswith("backbone.")]
        share = _BACKBONE_SHARE if self.network.pretrained else 1.0
        return [{"params": list(learning.values()), "share": 1.0}, {"params": backbone, "share": share}]

    def forward(self, batch: Batch, epoch: int) -> dict[str, torch.Tensor]:
        logits, offsets = self.network(self.tensor(batch["pixels"]))
        wanted, counted = torch.zeros_like(logits), torch.ones_like(logits[..., :1])
        misplaced, misnamed, matched = offsets.sum() * 0, logits.new_zeros(()), 0
        for picture in range(len(logits)):
            if not len(boxes := self.tensor(batch["boxes"][batch["owners"] == picture])):
                continue
            matches = self._matcher(box_iou(boxes[:, :4], self.anchors))
            on = (matches >= 0).nonzero()[:, 0]
            signs = boxes[matches[on], 4].long()
            wanted[picture, on, signs] = 1
            # Focal loss alone takes tens of thousands of steps to tell signs apart, and this takes hundreds.
            misnamed = misnamed + cross_entropy(logits[picture, on], signs, reduction="sum")
            counted[picture, matches == Matcher.BETWEEN_THRESHOLDS] = 0
            targets = self._coder.encode_single(boxes[matches[on], :4], self.anchors[on])
            misplaced = misplaced + smooth_l1_loss(offsets[picture, on], targets, reduction="sum", beta=1 / 9)
            matched += len(on)
        # A batch of backgrounds alone is weighed as if each had one matching anchor.
        share = 1 / max(matched, len(logits))
        focal = (sigmoid_focal_loss(logits, wanted, *self._focus) * counted).sum() * share
        parts = {"focal": focal, "boxes": misplaced * share, "naming": misnamed * share}
        return {"loss": focal + parts["boxes"] + self._naming * parts["naming"], **parts}


def train_detector(lesson: Lesson, settings: Settings, progress: Progress) -> tuple[Exported, Floats]:
    """The network, and its anchors as centres and sides."""
    examples = BoxedExamples.of(lesson, settings)
    size = examples.size
    task, curves = train(
        lambda: Detection(settings, len(lesson.shapes), size), examples, settings, lesson.seed, progress
    )
    lesson.curves.append(curves)
    return export(task.network, (size, size, 3)), box_convert(task.anchors, "xyxy", "cxcywh").numpy()
