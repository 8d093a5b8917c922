"""The `resnet` method: three residual blocks on a crop of the hand, trained from scratch."""

from __future__ import annotations

from typing import TYPE_CHECKING

from handspell.methods.crops.base import CropClassifier
from handspell.methods.crops.settings import ResidualSettings

if TYPE_CHECKING:
    from handspell.methods.crops.training import Network


class Classifier(CropClassifier):
    """See `methods.interface.Classifier`."""

    @classmethod
    def settings(cls) -> type[ResidualSettings]:
        return ResidualSettings

    @classmethod
    def build(cls, settings: ResidualSettings, outputs: int) -> Network:
        from handspell.methods.resnet.network import ResNet

        return ResNet(settings.width, outputs)
