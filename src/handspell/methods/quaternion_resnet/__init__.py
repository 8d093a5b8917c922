"""The `quaternion-resnet` method: `resnet` with quaternion convolutions and spatial pyramid pooling."""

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
        from handspell.methods.quaternion_resnet.network import QuaternionResNet

        return QuaternionResNet(settings.width, outputs)
