"""The part of `methods.interface.Classifier` that is the same for all networks on crops. Reading needs no torch."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from handspell.core import Exposure, Floats, Track
from handspell.hands.lenses import CropLens
from handspell.hands.optics import Optics
from handspell.methods.interface import Lesson, Progress
from handspell.runtime.engine import Exported

if TYPE_CHECKING:
    from pydantic import BaseModel

    from handspell.methods.crops.training import Network

_UNSURE = 0.35  # A hand makes no known sign if its likeliest gets less than this share of the way from chance to 1.


class CropClassifier(ABC):
    """A subclass names its settings and builds its network."""

    def __init__(self, network: Exported) -> None:
        self.network = network
        # A stream scores each look several times, and an unchanged hand keeps its exposure.
        self._score = functools.lru_cache(maxsize=64)(self._run)

    @property
    def optics(self) -> Optics:
        """What the network is shown."""
        return Optics(lenses=(CropLens(self.network.shape[0]),))

    @classmethod
    @abstractmethod
    def build(cls, settings: Any, outputs: int) -> Network:
        """The untrained network."""

    @classmethod
    def fit(cls, lesson: Lesson, settings: BaseModel, progress: Progress) -> Self:
        from handspell.methods.crops.training import train_classifier

        return cls(train_classifier(cls.build, lesson, settings, progress))

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        return cls(Exported(arrays["onnx"]))

    def arrays(self) -> dict[str, np.ndarray]:
        return {"onnx": self.network.onnx}

    def log_probabilities(self, track: Track) -> Floats:
        (lens,) = self.optics.lenses
        if not track.exposures:
            return np.stack([self._run(Exposure(np.zeros(self.network.shape, np.uint8)), False)] * len(track))
        return np.stack([self._score(each[lens], track.flipped) for each in track.exposures])

    def _run(self, exposure: Exposure, flipped: bool) -> Floats:
        logits = self.network(pixels_of(exposure, flipped)[..., :3].copy())[0].astype(float)
        shapes = np.exp(logits[:-1] - logits[:-1].max())
        logits = logits - logits[:-1].max() - np.log(shapes.sum())
        # The network's own last output is for no hand at all. A hand that it cannot place is no known sign either.
        sureness = (shapes.max() / shapes.sum() * len(shapes) - 1) / (len(shapes) - 1)
        logits[-1] = np.logaddexp(logits[-1], 10 * (_UNSURE - sureness))
        result: Floats = logits - np.logaddexp.reduce(logits)
        return result


def pixels_of(exposure: Exposure, flipped: bool) -> np.ndarray:
    """A crop or a window, mirrored if its track was."""
    return exposure.values[..., ::-1, :] if flipped else exposure.values
