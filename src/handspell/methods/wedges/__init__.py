"""The `wedges` method: each sign's distance vectors, merged into a few envelopes, after Keogh et al."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import BaseModel, Field
from scipy.cluster.hierarchy import fcluster, linkage

from handspell.core import Cutout, Floats, Ints
from handspell.methods.contours.base import PixelClassifier, PixelSettings, nearest_by_class, usual_distance
from handspell.methods.contours.outlines import distance_vector

LENGTH = 96
_TIE = 0.1  # A contour inside several wedges belongs to the one whose middle is nearest.


class Settings(PixelSettings):
    """What `--set` may change."""

    wedges: int = Field(30, ge=1, le=1000, description="wedges of each sign")
    shift: float = Field(
        0.04, ge=0, le=0.5, description="the share of an outline by which it may be turned; 0.5 for any"
    )


def merge(vectors: Floats, count: int) -> Floats:
    """(wedges, 2, length): the least and the greatest values of groups that are formed by joining the nearest."""
    groups = (
        fcluster(linkage(vectors, "complete"), count, "maxclust") if len(vectors) > count else np.arange(len(vectors))
    )
    return np.array(
        [(vectors[groups == each].min(axis=0), vectors[groups == each].max(axis=0)) for each in np.unique(groups)]
    )


def envelope_distances(vector: Floats, wedges: Floats) -> Floats:
    """How far a vector lies outside each wedge; 0 inside it. Leading axes of `vector` carry through."""
    outside = vector[..., None, :] - np.clip(vector[..., None, :], wedges[:, 0], wedges[:, 1])
    distances: Floats = np.sqrt(np.einsum("...i,...i->...", outside, outside))
    return distances


class Classifier(PixelClassifier):
    """See `methods.interface.Classifier`."""

    @classmethod
    def settings(cls) -> type[Settings]:
        return Settings

    @classmethod
    def learn(cls, cutouts: Sequence[Cutout], targets: Ints, settings: BaseModel, seed: int) -> Self:
        chosen, vectors = (
            Settings.model_validate(settings),
            np.stack([distance_vector(each, LENGTH) for each in cutouts]),
        )
        merged = [merge(vectors[targets == each], chosen.wedges) for each in np.unique(targets)]
        wedges, reach = np.concatenate(merged), round(chosen.shift * LENGTH / 2)
        middles = wedges.mean(axis=1)[:: len(wedges) // 500 + 1]
        return cls(
            {
                "wedges": wedges,
                "classes": np.repeat(np.arange(len(merged)), [len(each) for each in merged]),
                "shifts": 2 * np.arange(-reach, reach + 1),
                "usual": usual_distance(np.sort(envelope_distances(middles, wedges), axis=1)[:, 1]),
            }
        )

    def score(self, cutouts: Sequence[Cutout]) -> tuple[Floats, Floats]:
        wedges, turned = self.learnt["wedges"], (np.arange(LENGTH) + self.learnt["shifts"][:, None]) % LENGTH
        middles, rows = wedges.mean(axis=1), []
        for vectors in (distance_vector(cutout, LENGTH)[turned] for cutout in cutouts):
            apart = (vectors**2).sum(axis=1)[:, None] - 2 * vectors @ middles.T + (middles**2).sum(axis=1)
            rows.append((envelope_distances(vectors, wedges) + _TIE * np.sqrt(apart.clip(min=0))).min(axis=0))
        distances = nearest_by_class(np.array(rows), self.learnt["classes"])
        return -20 * distances / self.learnt["usual"], distances.min(axis=1)
