"""The `landmarks` method: a small network on landmarks, trained on described poses and on varied copies of examples."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from handspell.core import Floats, Track
from handspell.methods.features import ONE_HAND, track_features
from handspell.methods.interface import Lesson, Progress
from handspell.methods.perceptron import Perceptron

if TYPE_CHECKING:
    from pydantic import BaseModel


@dataclass(frozen=True)
class Classifier:
    """See `methods.interface.Classifier`. Training is imported late, so that reading starts quickly."""

    network: Perceptron

    @classmethod
    def settings(cls) -> type[BaseModel]:
        from handspell.methods.landmarks.training import Settings

        return Settings

    @classmethod
    def fit(cls, lesson: Lesson, settings: BaseModel, progress: Progress) -> Self:
        from handspell.methods.landmarks.training import Settings, train_shapes

        classifier, names = lesson.earlier or (None, ())
        earlier = (classifier.network, names) if isinstance(classifier, cls) else None
        return cls(train_shapes(lesson, Settings.model_validate(settings), earlier, progress))

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        return cls(Perceptron.from_arrays(arrays))

    def arrays(self) -> dict[str, np.ndarray]:
        return self.network.arrays()

    def log_probabilities(self, track: Track) -> Floats:
        return self.network.log_probabilities(track_features(track, two_handed=self.network.inputs > ONE_HAND))
