"""The `timm` method: any of timm's backbones on a crop of the hand, fine-tuned."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from handspell.methods.crops.base import CropClassifier
from handspell.methods.crops.settings import PretrainedSettings

if TYPE_CHECKING:
    from handspell.methods.crops.training import Network


class Settings(PretrainedSettings):
    """What `--set` may change."""

    backbone: str = Field("resnet18", description="the name of a timm model")


class Classifier(CropClassifier):
    """See `methods.interface.Classifier`."""

    @classmethod
    def settings(cls) -> type[Settings]:
        return Settings

    @classmethod
    def build(cls, settings: Settings, outputs: int) -> Network:
        from handspell.methods.crops.pretrained import any_backbone

        return any_backbone(settings.backbone, settings, outputs)
