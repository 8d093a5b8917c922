"""The `linear` method: logistic regression on the examples as they are. It is the baseline to compare against."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from handspell.core import Floats, ModelError, Track
from handspell.methods.features import hand_features
from handspell.methods.interface import Lesson, Progress
from handspell.methods.perceptron import Perceptron


class Settings(BaseModel):
    """What `--set` may change."""

    model_config = ConfigDict(extra="forbid")
    c: float = Field(10.0, gt=0, description="the inverse of the regularisation's strength")


@dataclass(frozen=True)
class Classifier:
    """See `methods.interface.Classifier`."""

    network: Perceptron

    @classmethod
    def settings(cls) -> type[Settings]:
        return Settings

    @classmethod
    def fit(cls, lesson: Lesson, settings: BaseModel, progress: Progress) -> Self:
        from sklearn.linear_model import LogisticRegression

        if len(lesson.shapes) < 2 or not all(shape.examples for shape in lesson.shapes):
            raise ModelError("the linear method needs two or more signs, and recorded examples of every one")
        points = [np.concatenate([track.points for track in shape.examples]) for shape in lesson.shapes]
        targets = np.repeat(np.arange(len(points)), [len(each) for each in points])
        fitted = LogisticRegression(C=Settings.model_validate(settings).c, max_iter=2000, class_weight="balanced")
        fitted.fit(hand_features(np.concatenate(points)), targets)
        # Two classes get one row of weights, against a first of zeros. The row for no shape can never win.
        first = len(points) - len(fitted.coef_)
        weights = np.pad(fitted.coef_, ((first, 1), (0, 0))).T
        biases = np.append(np.pad(fitted.intercept_, (first, 0)), -1e4)
        progress(1.0)
        return cls(Perceptron((weights.astype(np.float32),), (biases.astype(np.float32),)))

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        return cls(Perceptron.from_arrays(arrays))

    def arrays(self) -> dict[str, np.ndarray]:
        return self.network.arrays()

    def log_probabilities(self, track: Track) -> Floats:
        return self.network.log_probabilities(hand_features(track.points))
