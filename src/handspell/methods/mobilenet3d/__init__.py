"""The `mobilenet3d` method of Kondratiuk et al.: MobileNetV3 with 3D convolutions, on overlapping windows of looks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, ValidationInfo, field_validator

from handspell.hands.boxes import whole_picture
from handspell.hands.lenses import WindowLens
from handspell.hands.optics import Optics
from handspell.methods.crops.base import CropClassifier
from handspell.methods.interface import Lesson, Progress
from handspell.runtime.engine import Exported
from handspell.training.settings import TrainingSettings

if TYPE_CHECKING:
    from handspell.methods.crops.training import Network


def _optics(size: int, window: int, overlap: int, whole: bool) -> Optics:
    lens = WindowLens(size, window, overlap)
    return Optics(lenses=(lens,), finder=whole_picture if whole else None, sees_movement=True)


class Settings(TrainingSettings):
    """What `--set` may change."""

    PAPER: ClassVar[Mapping[str, object]] = {
        "view": "frame",
        "size": 224,
        "window": 5,
        "overlap": 2,
        "batch": 16,
        "optimiser": "adam",
        "schedule": "constant",
    }

    RATES: ClassVar[Mapping[str, float]] = {"adamw": 8e-4, "adam": 8e-4, "sgd": 0.01, "rmsprop": 5e-5}
    PAPER_RATES: ClassVar[Mapping[str, float]] = {"adam": 1e-4}

    backbone: Literal["small", "large"] = Field("small", description="MobileNetV3 small or large")
    dimensions: int = Field(3, ge=2, le=3, description="2 for the baseline, which sees one look of each window")
    pretrained: bool = Field(True, description="inflate ImageNet's weights")
    size: int = Field(64, ge=32, le=320, description="the side of each look, in pixels")
    window: int = Field(8, ge=1, le=64, description="looks in a window, at 15 a second")
    overlap: int = Field(4, ge=0, validate_default=True, description="looks that successive windows share")
    view: Literal["auto", "hand", "frame"] = Field(
        "auto", description="hand, as the tracker finds it; the whole frame; or auto, for frame if the tracker fails"
    )

    @field_validator("overlap")
    @classmethod
    def _less_than_window(cls, overlap: int, known: ValidationInfo) -> int:
        if overlap >= known.data.get("window", overlap + 1):
            raise ValueError(f"it is {overlap}, and must be less than the window")
        return overlap

    @property
    def optics(self) -> Optics:
        """What the network is to be shown."""
        return _optics(self.size, self.window, self.overlap, self.view == "frame")


class Classifier(CropClassifier):
    """See `methods.interface.Classifier`."""

    def __init__(self, network: Exported, overlap: int, whole: bool) -> None:
        super().__init__(network)
        if not 0 <= overlap < network.shape[0]:
            raise ValueError("the overlap does not fit the window")
        self._overlap, self._whole = overlap, whole

    @property
    def optics(self) -> Optics:
        """What the network is shown."""
        return _optics(self.network.shape[1], self.network.shape[0], self._overlap, self._whole)

    @classmethod
    def settings(cls) -> type[Settings]:
        return Settings

    @classmethod
    def build(cls, settings: Settings, outputs: int) -> Network:
        from handspell.methods.mobilenet3d.network import MobileNet

        return MobileNet(settings, outputs)

    @classmethod
    def fit(cls, lesson: Lesson, settings: BaseModel, progress: Progress) -> Self:
        from handspell.methods.crops.training import train_classifier

        chosen = Settings.model_validate(settings)
        return cls(train_classifier(cls.build, lesson, chosen, progress), chosen.overlap, chosen.view == "frame")

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        return cls(Exported(arrays["onnx"]), int(arrays["overlap"][0]), bool(arrays["whole"][0]))

    def arrays(self) -> dict[str, np.ndarray]:
        return super().arrays() | {"overlap": np.array([self._overlap]), "whole": np.array([self._whole])}
