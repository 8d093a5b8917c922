"""The settings of the CycleGAN."""

from collections.abc import Mapping
from typing import ClassVar, Literal

from pydantic import Field

from handspell.training.settings import TrainingSettings, default


class Settings(TrainingSettings):
    """What `--set` may change."""

    PAPER: ClassVar[Mapping[str, object]] = {
        "size": 128,
        "epochs": 300,
        "steps": 0,
        "batch": 14,
        "width": 64,
        "blocks": 6,
        "shape": "cycle",
        "schedule": "constant",
    }
    RATES: ClassVar[Mapping[str, float]] = {"adamw": 5e-4, "adam": 5e-4, "sgd": 5e-3, "rmsprop": 1e-4}
    PAPER_RATES: ClassVar[Mapping[str, float]] = {"adam": 2e-4}

    steps: int = default("steps", 100)
    batch: int = default("batch", 4)
    optimiser: Literal["adamw", "adam", "sgd", "rmsprop"] = default("optimiser", "adam")
    momentum: float = default("momentum", 0.5)
    augmentations: str = default("augmentations", "rotation,crop,flip")
    size: int = Field(64, ge=64, le=512, multiple_of=32, description="the crop's side, in pixels")
    width: int = Field(16, ge=4, le=128, description="channels of the first layers")
    blocks: int = Field(3, ge=1, le=16, description="residual blocks in each generator")
    gamma: float = Field(10.0, ge=0, description="the weight of the cycle and segmentation terms")
    shape: Literal["both", "cycle", "none"] = Field(
        "both", description="where masks must agree: after the cycle, as in the paper; both there and halfway; or none"
    )
    pretrained: bool = Field(True, description="start the segmenter from ImageNet's weights")
