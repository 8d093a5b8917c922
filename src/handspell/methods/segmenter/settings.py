"""The settings of segmentation networks."""

from collections.abc import Mapping
from typing import ClassVar, Literal

from pydantic import Field

from handspell.training.settings import TrainingSettings, default


class Settings(TrainingSettings):
    """What `--set` may change."""

    PAPER: ClassVar[Mapping[str, object]] = {"epochs": 50, "optimiser": "rmsprop", "schedule": "constant", "width": 64}
    RATES: ClassVar[Mapping[str, float]] = {"adamw": 3e-3, "adam": 3e-3, "sgd": 0.05, "rmsprop": 1e-4}

    batch: int = default("batch", 8)
    network: Literal["resnet34", "unet"] = Field("resnet34", description="resnet34, or the plain unet")
    pretrained: bool = Field(True, description="start resnet34 from ImageNet's weights")
    size: int = Field(128, ge=64, le=1024, multiple_of=32, description="the square's side, in pixels")
    width: int = Field(16, ge=4, le=128, description="channels of the unet's first block")
