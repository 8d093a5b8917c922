"""The `resnet50` method: ResNet-50 on a crop of the hand, fine-tuned."""

from __future__ import annotations

from typing import TYPE_CHECKING

from handspell.methods.crops.base import CropClassifier
from handspell.methods.crops.settings import PretrainedSettings

if TYPE_CHECKING:
    from handspell.methods.crops.training import Network


class Classifier(CropClassifier):
    """See `methods.interface.Classifier`."""

    @classmethod
    def settings(cls) -> type[PretrainedSettings]:
        return PretrainedSettings

    @classmethod
    def build(cls, settings: PretrainedSettings, outputs: int) -> Network:
        from handspell.methods.crops.pretrained import resnet50

        return resnet50(settings, outputs)
