"""The `contour-dtw` method: key points, their DTW distances to reference samples, ULDA, and a classifier."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, Field

from handspell.core import Cutout, Floats, Ints
from handspell.core.cutout import SIDE
from handspell.methods.contour_dtw import machines
from handspell.methods.contour_dtw.key_points import KeyPoints
from handspell.methods.contours.base import PixelClassifier, PixelSettings, nearest_by_class, usual_distance
from handspell.methods.contours.warping import dtw_distances


class Settings(PixelSettings):
    """What `--set` may change."""

    classifier: Literal["svm", "lda", "knn", "matching"] = Field("svm", description="svm, lda, knn, or matching by DTW alone")
    mapping: bool = Field(True, description="whether the classifier sees DTW distances, or the key points themselves")
    directions: bool = Field(True, description="whether key points have a direction, or only the paper's distance")
    references: int = Field(6, ge=1, le=100, description="reference samples of each sign")
    radius: float = Field(0, ge=0, le=4, description="the multiple of the palm's radius that is removed; 0 adapts")
    neighbours: int = Field(5, ge=1, description="for knn")
    shrinkage: float = Field(0.01, ge=0, description="of ULDA; 0 is the paper's")


def sequences_of(cutouts: Sequence[Cutout], radius: float, directions: bool) -> Floats:
    """(n, key points, channels): the orientation-sensitive features."""
    offsets = np.stack([KeyPoints.of(cutout, radius).offsets() for cutout in cutouts]) / SIDE
    return offsets if directions else np.linalg.norm(offsets, axis=2, keepdims=True)


class Classifier(PixelClassifier):
    """See `methods.interface.Classifier`."""

    @classmethod
    def settings(cls) -> type[Settings]:
        return Settings

    @classmethod
    def learn(cls, cutouts: Sequence[Cutout], targets: Ints, settings: BaseModel, seed: int) -> Self:
        chosen, rng = Settings.model_validate(settings), np.random.default_rng(seed)
        sequences = sequences_of(cutouts, chosen.radius, chosen.directions)
        drawn = [rng.permutation(np.flatnonzero(targets == each))[: chosen.references] for each in np.unique(targets)]
        picked = np.concatenate(drawn)
        return cls.from_sequences(sequences, targets, sequences[picked], targets[picked], chosen)

    @classmethod
    def from_sequences(cls, sequences: Floats, targets: Ints, references: Floats, classes: Ints, settings: Settings) -> Self:
        """Learn with given references, whose `classes` are in rising order."""
        learnt = {"how": np.array([settings.radius, settings.directions], dtype=float)}
        if settings.mapping or settings.classifier == "matching":
            learnt["references"] = references
        features = cls(learnt)._features(sequences)
        if settings.classifier == "matching":
            return cls(learnt | {"classes": classes, "usual": usual_distance(np.sort(features, axis=1)[:, 1])})
        learnt |= {"mean": features.mean(axis=0), "projection": machines.ulda(features, targets, settings.shrinkage)}
        points = (features - learnt["mean"]) @ learnt["projection"]
        learnt |= {"points": points, "usual": usual_distance(np.linalg.norm(points, axis=1))}
        return cls(learnt | machines.train(settings.classifier, points, targets, settings.neighbours))

    def score(self, cutouts: Sequence[Cutout]) -> tuple[Floats, Floats]:
        radius, directions = self.learnt["how"]
        return self.score_sequences(sequences_of(cutouts, radius, bool(directions)))

    def score_sequences(self, sequences: Floats) -> tuple[Floats, Floats]:
        """As `score`."""
        learnt, features = self.learnt, self._features(sequences)
        if "classes" in learnt:
            return -12 * nearest_by_class(features, learnt["classes"]) / learnt["usual"], features.min(axis=1)
        return machines.logits(learnt, (features - learnt["mean"]) @ learnt["projection"])

    def _features(self, sequences: Floats) -> Floats:
        if "references" in self.learnt:
            return dtw_distances(sequences, self.learnt["references"]).astype(float)
        return sequences.reshape(len(sequences), -1)
