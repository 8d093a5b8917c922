"""The settings of the networks on crops."""

from collections.abc import Mapping
from typing import ClassVar

from pydantic import Field

from handspell.hands.lenses import CropLens
from handspell.hands.optics import Optics
from handspell.training.settings import TrainingSettings, default


class CropSettings(TrainingSettings):
    """What `--set` may change."""

    size: int = Field(64, ge=32, le=512, description="the crop's side, in pixels")

    @property
    def optics(self) -> Optics:
        """What the network is to be shown."""
        return Optics(lenses=(CropLens(self.size),))


class ResidualSettings(CropSettings):
    """For the networks that are trained from scratch."""

    PAPER: ClassVar[Mapping[str, object]] = {"epochs": 60, "optimiser": "adam", "schedule": "20,30,40,50"}

    epochs: int = default("epochs", 20)
    size: int = Field(64, ge=64, le=512, description="the crop's side, in pixels")
    width: int = Field(32, ge=4, le=256, multiple_of=4, description="channels before the first block")


class PretrainedSettings(CropSettings):
    """For the networks that are fine-tuned."""

    PAPER: ClassVar[Mapping[str, object]] = {
        "size": 224,
        "epochs": 60,
        "frozen": 0.5,
        "optimiser": "sgd",
        "schedule": "constant",
    }
    RATES: ClassVar[Mapping[str, float]] = {"adamw": 1e-3, "adam": 1e-3, "sgd": 0.01, "rmsprop": 1e-4}
    PAPER_RATES: ClassVar[Mapping[str, float]] = {"sgd": 1e-4}

    pretrained: bool = Field(True, description="start from ImageNet's weights")
    frozen: float = Field(0.2, ge=0, le=1, description="the share of the epochs in which only the head learns")
