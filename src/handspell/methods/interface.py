"""The one interface behind which every method stands: a lesson in, a classifier out; hands in, log-probabilities out.

A method tells shapes apart, frame by frame. Movement and timing are recognised around it, the same way for all.
"""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, Protocol, Self, TypeAlias

import numpy as np

from handspell.core import Floats, ModelError, Track

if TYPE_CHECKING:
    from pydantic import BaseModel

    from handspell.datasets.boxing import Boxing
    from handspell.methods.model import Model
    from handspell.notation import Form
    from handspell.training.curves import Curves

METHODS = {
    "landmarks": "a small network on landmarks, taught from descriptions, examples or both",
    "linear": "logistic regression on landmarks, from examples alone: a baseline that never answers 'unknown'",
    "contour-dtw": "key points of the outline, mapped by DTW to reference samples",
    "wedges": "the outline's distances from the palm's centre, against envelopes of the examples'",
    "template": "the hand's pixels, correlated with pictures of each sign",
    "resnet": "three residual blocks on a crop of the hand",
    "quaternion-resnet": "the same with quaternion convolutions and spatial pyramid pooling",
    "vgg19": "VGG-19 on a crop of the hand, fine-tuned",
    "resnet50": "ResNet-50 on a crop of the hand, fine-tuned",
    "timm": "any of timm's backbones on a crop of the hand, fine-tuned",
    "retinanet-dsc": "a detector that finds and names every hand by its pixels",
    "mobilenet3d": "MobileNetV3 with 3D convolutions, which sees movement",
    "ensemble": "several models, by voting, weighted average or stacking",
}
DEFAULT_METHOD = "landmarks"
DETECTORS = ("retinanet-dsc",)
"""The methods that find hands themselves, and so learn from whole pictures."""
NEEDS_PICTURES = (
    "this method needs two or more signs, and pictures of every one; `handspell synth` renders them from a description"
)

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
    others: Sequence[Track] = ()
    """Recorded hands that make none of the shapes. A method may ignore them."""
    scenes: Sequence[Boxing] = ()
    """For a method that finds hands itself: whole pictures, whose boxes are labelled with the shapes' names."""
    members: Sequence[Model] = ()
    """For an ensemble. The shapes are those of the first, and their examples are ones that no member has seen."""
    curves: list[Curves] = field(default_factory=list)
    """A method adds those of each network that it trains."""


class Classifier(Protocol):
    """What a method provides, as the class `Classifier` of the package that bears its name.

    One that looks at pixels says how in an attribute `optics`, and its settings do likewise.
    """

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
