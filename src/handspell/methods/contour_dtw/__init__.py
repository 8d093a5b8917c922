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

    classifier: Literal["svm", "lda", "knn", "matching"] = Field(
        "svm", description="svm, lda, knn, or matching by DTW alone"
    )
    mapping: bool = Field(True, description="whether the classifier sees DTW distances, or the key points themselves")
    directions: bool = Field(True, description="whether key points have a place and direction, or the paper's distance")
    copies: int = Field(1, ge=0, le=20, description="varied copies of each example; the paper has none")
    references: int = Field(5, ge=1, le=100, description="reference samples of each sign")
    radius: float = Field(0, ge=0, le=4, description="the multiple of the palm's radius that is removed; 0 adapts")
    neighbours: int = Field(5, ge=1, description="for knn")
    shrinkage: float = Field(0.002, ge=0, description="of ULDA; 0 is the paper's")


def sequences_of(cutouts: Sequence[Cutout], radius: float, directions: bool) -> Floats:
    """(n, key points, channels): the orientation-sensitive features."""
    found = [KeyPoints.of(cutout, radius) for cutout in cutouts]
    return np.stack([each.directed() if directions else each.distances()[:, None] for each in found])


def _varied(cutout: Cutout, rng: np.random.Generator) -> Cutout:
    """The outline a little turned and stretched, as another person's might be."""
    turn = rng.normal(0, 0.16)
    outline = cutout.outline @ (np.array([[1, -turn], [turn, 1]]) + rng.normal(0, 0.07, (2, 2)))
    low, high = outline.min(axis=0), outline.max(axis=0)
    fitted = (outline - (low + high) / 2) * np.ptp(cutout.outline, axis=0).max() / (high - low).max() + SIDE / 2
    return Cutout(fitted.astype(np.float32), cutout.patch)


class Classifier(PixelClassifier):
    """See `methods.interface.Classifier`."""

    @classmethod
    def settings(cls) -> type[Settings]:
        return Settings

    @classmethod
    def learn(cls, cutouts: Sequence[Cutout], targets: Ints, settings: BaseModel, seed: int) -> Self:
        chosen, rng = Settings.model_validate(settings), np.random.default_rng(seed)
        copies = [_varied(cutout, rng) for _ in range(chosen.copies) for cutout in cutouts]
        sequences = sequences_of([*cutouts, *copies], chosen.radius, chosen.directions)
        drawn = [rng.permutation(np.flatnonzero(targets == each))[: chosen.references] for each in np.unique(targets)]
        picked = np.concatenate(drawn)
        return cls.from_sequences(
            sequences, np.tile(targets, 1 + chosen.copies), sequences[picked], targets[picked], chosen
        )

    @classmethod
    def from_sequences(
        cls, sequences: Floats, targets: Ints, references: Floats, classes: Ints, settings: Settings
    ) -> Self:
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
