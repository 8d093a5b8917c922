"""The one interface behind which every method stands: a lesson in, a classifier out; hands in, log-probabilities out.

A method tells shapes apart, frame by frame. Movement and timing are recognised around it, the same way for all.
"""

from __future__ import annotations

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, Protocol, Self, TypeAlias

import numpy as np

from handspell.core import Floats, ModelError, Track

if TYPE_CHECKING:
    from pydantic import BaseModel

    from handspell.notation import Form

METHODS = {
    "landmarks": "a small network on landmarks, taught from descriptions, examples or both",
    "linear": "logistic regression on landmarks, from examples alone: a baseline that never answers 'unknown'",
    "contour-dtw": "key points of the outline, mapped by DTW to reference samples",
    "wedges": "the outline's distances from the palm's centre, against envelopes of the examples'",
    "template": "the hand's pixels, correlated with pictures of each sign",
}
DEFAULT_METHOD = "landmarks"

Progress: TypeAlias = Callable[[float], None]
"""Called with the share of the work that is done."""


@dataclass(frozen=True, eq=False)
class Shape:
    """One class that a method learns: a hand as it looks at the start of a sign, during it, or at its end."""

    name: str
    forms: tuple[Form, ...] = ()
    phase: Literal["start", "stroke", "end"] = "start"
    examples: list[Track] = field(default_factory=list)
    """Recorded right hands in this shape."""


@dataclass(frozen=True, eq=False)
class Lesson:
    """Everything a method learns from."""

    shapes: tuple[Shape, ...]
    seed: int = 0
    earlier: tuple[Classifier, tuple[str, ...]] | None = None
    """A classifier to build on, with the names of its shapes. A method may ignore it."""


class Classifier(Protocol):
    """What a method provides, as the class `Classifier` of the package that bears its name."""

    @classmethod
    def settings(cls) -> type[BaseModel]:
        """What `--set` may change."""

    @classmethod
    def fit(cls, lesson: Lesson, settings: BaseModel, progress: Progress) -> Self:
        """Learn the lesson's shapes."""

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        """The reverse of `arrays`."""

    def arrays(self) -> dict[str, np.ndarray]:
        """All that was learnt, for the model file."""

    def log_probabilities(self, track: Track) -> Floats:
        """(frames, shapes + 1) for a right hand. The last column is for none of the shapes."""


def find_method(name: str) -> type[Classifier]:
    """A method by its name, imported only now."""
    if name not in METHODS:
        raise ModelError(f"there is no method {name!r}; choose from {', '.join(METHODS)}")
    classifier: type[Classifier] = importlib.import_module(f"handspell.methods.{name.replace('-', '_')}").Classifier
    return classifier
