"""The `vgg19` method: VGG-19 on a crop of the hand, fine-tuned."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

from handspell.methods.crops.base import CropClassifier
from handspell.methods.crops.settings import PretrainedSettings

if TYPE_CHECKING:
    from handspell.methods.crops.training import Network


class Settings(PretrainedSettings):
    """What `--set` may change. VGG needs a gentler rate."""

    RATES: ClassVar[Mapping[str, float]] = {"adamw": 1.5e-4, "adam": 1.5e-4, "sgd": 3e-3, "rmsprop": 2e-5}


class Classifier(CropClassifier):
    """See `methods.interface.Classifier`."""

    @classmethod
    def settings(cls) -> type[Settings]:
        return Settings

    @classmethod
    def build(cls, settings: Settings, outputs: int) -> Network:
        from handspell.methods.crops.pretrained import vgg19

        return vgg19(settings, outputs)
