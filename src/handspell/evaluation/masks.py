"""Measuring a segmenter against true masks."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from handspell.core import HandspellError, Image, InputError
from handspell.datasets import Dataset, load_dataset
from handspell.datasets.masked import masked_photos
from handspell.evaluation.folds import assign_folds, sides
from handspell.methods.segmenter import Segmentation
from handspell.teaching.pictures import teach_segmenter
from handspell.teaching.results import Stages
from handspell.teaching.sources import Material


@dataclass(frozen=True, eq=False)
class MaskEvaluation:
    """Each photo's Dice score, at the photo's own size."""

    dataset: str
    protocol: str
    scores: dict[str, float]
    notes: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()

    @property
    def dice(self) -> float:
        """The mean over the photos."""
        return float(np.mean(list(self.scores.values())))

    def summary(self) -> dict[str, Any]:
        """All the figures, as `evaluate --json` prints them."""
        iou = float(np.mean([each / (2 - each) for each in self.scores.values()]))
        facts = {"dataset": self.dataset, "protocol": self.protocol, "samples": len(self.scores)}
        return facts | {"dice": self.dice, "iou": iou, "notes": list(self.notes), "problems": list(self.problems)}


def dice(found: np.ndarray, true: np.ndarray) -> float:
    """Twice the shared area of two masks over the sum of their areas; 1 if both are empty."""
    total = np.count_nonzero(found) + np.count_nonzero(true)
    return 2 * int(np.count_nonzero(np.logical_and(found, true))) / int(total) if total else 1.0


def evaluate_segmenter(
    dataset: str | os.PathLike[str] | Dataset,
    model: Callable[[Image], np.ndarray] | str | os.PathLike[str] | None = None,
    *,
    also: Sequence[Material] = (),
    folds: int | None = None,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    progress: Stages | None = None,
) -> MaskEvaluation:
    """Score a finished segmenter or, without one, cross-validate the method by signer."""
    data = dataset if isinstance(dataset, Dataset) else load_dataset(dataset)
    problems, scores = list(data.problems), dict[str, float]()

    def score(segment: Callable[[Image], np.ndarray], part: Dataset) -> None:
        scores.update(
            {each.sample.name: dice(segment(each.image), each.mask) for each in masked_photos(part, problems)}
        )

    if model is not None:
        if also or folds or settings:
            raise HandspellError("folds, settings and further sources apply to a method, not to a finished model")
        protocol, notes = "a finished model on every sample", tuple[str, ...]()
        score(model if callable(model) else Segmentation.load(model), data)
    else:
        assigned, protocol, notes = assign_folds(data.samples, folds, seed)
        for fold in range(max(assigned) + 1):
            training, testing = (replace(data, samples=each) for each in sides(data.samples, assigned, fold))
            score(teach_segmenter(*also, training, seed=seed, settings=settings, progress=progress).model, testing)
    if not scores:
        raise InputError(f"{data.name}: no photo with a mask. {' '.join(problems[:1])}")
    return MaskEvaluation(data.name, protocol, scores, notes, tuple(problems))
