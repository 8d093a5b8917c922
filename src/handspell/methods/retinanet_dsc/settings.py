"""The settings of the `retinanet-dsc` method."""

from collections.abc import Mapping
from typing import ClassVar

from pydantic import Field

from handspell.training.settings import TrainingSettings, default


class Settings(TrainingSettings):
    """What `--set` may change."""

    PAPER: ClassVar[Mapping[str, object]] = {
        "backbone": "resnet50",
        "size": 300,
        "width": 256,
        "depth": 4,
        "naming": 0,
        "epochs": 35,
        "steps": 1000,
        "batch": 4,
        "optimiser": "sgd",
        "schedule": "10,20",
        "augmentations": "rotation,flip",
    }
    RATES: ClassVar[Mapping[str, float]] = {"adamw": 2e-3, "adam": 2e-3, "sgd": 0.04, "rmsprop": 1e-4}
    PAPER_RATES: ClassVar[Mapping[str, float]] = {"sgd": 0.04, "adam": 2e-4, "rmsprop": 4e-3}

    epochs: int = default("epochs", 12)
    batch: int = default("batch", 8)
    backbone: str = Field("resnet18", description="resnet18, resnet50, resnet101, or another of timm's")
    pretrained: bool = Field(True, description="start from ImageNet's weights")
    size: int = Field(0, ge=0, le=1280, description="the square's side; 0 for 160, or 300 where hands are small")
    width: int = Field(96, ge=32, le=512, multiple_of=8, description="channels of the pyramid and the subnets")
    depth: int = Field(2, ge=1, le=8, description="separable convolutions in each subnet")
    alpha: float = Field(0.25, gt=0, lt=1, description="the focal loss's weight for hands")
    gamma: float = Field(2.0, ge=0, le=10, description="the focal loss's focusing")
    naming: float = Field(1.0, ge=0, description="the weight of a softmax loss among the signs, at anchors on a hand")
