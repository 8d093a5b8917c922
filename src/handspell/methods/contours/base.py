"""The part of `methods.interface.Classifier` that is the same for all methods that look at pixels."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, field_serializer
from scipy.special import log_softmax

from handspell.core import Cutout, Floats, Ints, ModelError, Track
from handspell.hands.optics import Optics
from handspell.methods.interface import NEEDS_PICTURES, Lesson, Progress
from handspell.methods.segmenter import SEGMENTER_NAMES, find_segmenter

_STRANGE = 2.0  # A hand makes no known sign beyond this multiple of the distance that 95% of the examples keep within.


class PixelSettings(BaseModel):
    """What `--set` may change."""

    model_config = ConfigDict(extra="forbid")
    segmenter: str = Field("auto", description="auto, skin, backdrop, depth, landmarks, or a segmenter's model file")

    @property
    def optics(self) -> Optics:
        """How hands are to be cut out."""
        return Optics(find_segmenter(self.segmenter))

    @field_serializer("segmenter")
    def _without_path(self, segmenter: str) -> str:
        return segmenter if segmenter in SEGMENTER_NAMES else "network"  # The network goes into the model file.


@dataclass(frozen=True)
class PixelClassifier(ABC):
    """A subclass learns arrays from cutouts, and scores cutouts with them. One of the arrays is "usual"."""

    learnt: dict[str, np.ndarray]

    @classmethod
    @abstractmethod
    def learn(cls, cutouts: Sequence[Cutout], targets: Ints, settings: BaseModel, seed: int) -> Self:
        """Learn from examples of the classes 0, 1 and so on."""

    @abstractmethod
    def score(self, cutouts: Sequence[Cutout]) -> tuple[Floats, Floats]:
        """(n, classes) logits, and how far each hand is from the nearest thing that was learnt."""

    @classmethod
    def fit(cls, lesson: Lesson, settings: BaseModel, progress: Progress) -> Self:
        examples = [[each for track in shape.examples for each in track.cutouts or ()] for shape in lesson.shapes]
        if len(examples) < 2 or not all(examples):
            raise ModelError(NEEDS_PICTURES)
        targets = np.repeat(np.arange(len(examples)), [len(each) for each in examples])
        classifier = cls.learn([cutout for each in examples for cutout in each], targets, settings, lesson.seed)
        progress(1.0)
        return classifier

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        return cls(arrays)

    def arrays(self) -> dict[str, np.ndarray]:
        return self.learnt

    def log_probabilities(self, track: Track) -> Floats:
        logits, distances = self.score(track.cutouts or [_BLANK] * len(track))
        none = (8 * (distances / (_STRANGE * self.learnt["usual"]) - 1)).clip(-12, 12)
        result: Floats = log_softmax(np.column_stack([log_softmax(logits, axis=1), none]), axis=1)
        return result


_BLANK = Cutout(np.array([(9, 9), (99, 9), (99, 99), (9, 99)], np.float32), np.zeros((40, 40), np.uint8))


def nearest_by_class(distances: Floats, classes: Ints) -> Floats:
    """(n, classes) from (n, references) distances, where the references' classes are in rising order."""
    return np.minimum.reduceat(distances, np.searchsorted(classes, np.arange(classes[-1] + 1)), axis=1)


def usual_distance(distances: Floats) -> Floats:
    """The array "usual", from how far examples are from their nearest neighbours."""
    return np.array([max(float(np.percentile(distances, 95)), 1e-3)])
