"""The `template` method: normalised cross-correlation with pictures of each sign, so brightness does not matter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import BaseModel, Field
from scipy.cluster.hierarchy import fcluster, linkage

from handspell.core import Cutout, Floats, Ints
from handspell.methods.contours.base import PixelClassifier, PixelSettings, nearest_by_class, usual_distance


class Settings(PixelSettings):
    """What `--set` may change."""

    templates: int = Field(60, ge=1, le=1000, description="templates of each sign")


def _normalised(patches: np.ndarray) -> Floats:
    rows = patches.reshape(len(patches), -1).astype(np.float32)
    rows -= rows.mean(axis=1, keepdims=True)
    unit: Floats = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)
    return unit


def _typical(rows: Floats, count: int) -> Floats:
    """The most typical of each of `count` groups of like pictures."""
    if len(rows) <= count:
        return rows
    groups = fcluster(linkage(rows, "ward"), count, "maxclust")
    members = (rows[groups == each] for each in np.unique(groups))
    return np.array([each[(each @ each.mean(axis=0)).argmax()] for each in members])


class Classifier(PixelClassifier):
    """See `methods.interface.Classifier`."""

    @classmethod
    def settings(cls) -> type[Settings]:
        return Settings

    @classmethod
    def learn(cls, cutouts: Sequence[Cutout], targets: Ints, settings: BaseModel, seed: int) -> Self:
        rows, count = (
            _normalised(np.stack([each.patch for each in cutouts])),
            Settings.model_validate(settings).templates,
        )
        kept = [_typical(rows[targets == each], count) for each in np.unique(targets)]
        templates = np.concatenate(kept)
        usual = usual_distance(np.sort(1 - templates[:: len(templates) // 500 + 1] @ templates.T, axis=1)[:, 1])
        classes = np.repeat(np.arange(len(kept)), [len(each) for each in kept])
        return cls({"templates": templates, "classes": classes, "usual": usual})

    def score(self, cutouts: Sequence[Cutout]) -> tuple[Floats, Floats]:
        likeness = _normalised(np.stack([each.patch for each in cutouts])) @ self.learnt["templates"].T
        distances = nearest_by_class(1 - likeness, self.learnt["classes"])
        return -20 * distances / self.learnt["usual"], distances.min(axis=1)
