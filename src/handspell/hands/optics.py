"""What a model needs to see of each hand. With nothing set, that is its landmarks alone."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

import numpy as np

from handspell.core import Exposure, Frame, Hand, Image

SegmenterName: TypeAlias = Literal["auto", "skin", "backdrop", "depth", "landmarks"]
Segmenter: TypeAlias = SegmenterName | Callable[[Image], np.ndarray]
"""A name, or a function from an RGB picture to a mask of the same size."""

Shutter: TypeAlias = Callable[[Frame, Sequence[Hand]], list[Exposure]]
"""Given the frames of one stream in order, it takes an exposure of each hand."""

PixelFinder: TypeAlias = Callable[[Image, bool], list[Hand]]
"""From a picture, and whether it is known to hold a hand, to its hands."""


class Lens(Protocol):
    """One way of looking at a hand's pixels. Equal lenses take equal exposures."""

    def __hash__(self) -> int: ...

    def open(self) -> Shutter:
        """Start on a photo or a stream."""


@dataclass(frozen=True)
class Optics:
    """Hands are found by the `finder`, or else by the `segmenter`'s mask, or else by the landmark networks."""

    segmenter: Segmenter | None = None
    """Gives each hand a cutout."""
    lenses: tuple[Lens, ...] = ()
    finder: PixelFinder | None = None
    sees_movement: bool = False
    """The model judges a sign's movement from its exposures, so nothing else needs to."""
    jointed: bool = False
    """Landmarks are needed beside the cutout, so a dataset's own mask cannot stand in for the hand."""

    @property
    def by_landmarks(self) -> bool:
        """Whether the hands are just those that the landmark networks find."""
        return not (self.segmenter or self.finder)

    @property
    def pixels(self) -> bool:
        """Whether landmarks alone are not enough."""
        return bool(self.lenses) or not self.by_landmarks

    def covers(self, other: Optics) -> bool:
        """Whether hands that were seen through these serve for `other` too."""
        same_hands = (self.segmenter, self.finder, self.jointed) == (other.segmenter, other.finder, other.jointed)
        return same_hands and set(other.lenses) <= set(self.lenses)


LANDMARKS = Optics()
