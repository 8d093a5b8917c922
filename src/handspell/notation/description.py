"""A description once it has been read. Everything is said of a right hand, as the signer sees it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias, TypeVar

T = TypeVar("T")
Choice: TypeAlias = tuple[tuple[T, T], ...]
"""Alternatives ("A or B"), each a range ("A to B"). A single value is a range from itself to itself."""

Vector: TypeAlias = tuple[float, float, float]
"""Towards the signer's left, up, and out towards the viewer."""

Kind: TypeAlias = Literal["letters", "words"]

FINGERS = ("index", "middle", "ring", "little")
BENDS = ("straight", "cupped", "curved", "half bent", "bent", "hooked", "tightly hooked", "loosely closed", "closed")
SPACINGS = ("together", "natural", "spread", "crossed")
FREE_THUMBS = ("out", "beside", "parallel", "opposite", "hooked", "folded", "across")
CONTACT_THUMBS = ("touching", "on", "under")
DIRECTIONS: dict[str, Vector] = {
    "left": (1, 0, 0),
    "right": (-1, 0, 0),
    "up": (0, 1, 0),
    "down": (0, -1, 0),
    "out": (0, 0, 1),
    "in": (0, 0, -1),
}


@dataclass(frozen=True)
class Thumb:
    """Where the thumb is and, for a contact, which fingers (0 is the index) it meets."""

    place: str
    fingers: tuple[int, ...] = ()


@dataclass(frozen=True)
class Posture:
    """A hand's shape and orientation at one moment."""

    fingers: tuple[Choice[str], ...]
    spacing: Choice[str]
    thumb: Choice[Thumb]
    palm: Choice[Vector]
    points: Choice[Vector]
    angles: tuple[tuple[float, ...], ...] = ((),) * 5
    """For each digit from the thumb, its five angles where they were given in place of words."""
    wrist: tuple[float, ...] = ()
    """Degrees of nod, twist and wave away from `palm` and `points`, where they were given."""


@dataclass(frozen=True)
class Step:
    """One stroke of a movement."""

    posture: Posture
    """The posture at the stroke's end."""
    go: Choice[Vector] = ()
    """Which way the hand travels, if it does."""
    reach: float = 1.0
    """How far, as a multiple of an ordinary stroke."""
    turn: Vector = (0, 0, 0)
    """Degrees by which the wrist has nodded, twisted and waved away from `posture`."""


@dataclass(frozen=True)
class Form:
    """One way of making a sign."""

    start: Posture
    steps: tuple[Step, ...] = ()
    other_hand: Posture | None = None

    @property
    def keeps_posture(self) -> bool:
        """Whether the hand looks the same throughout, wherever it travels."""
        return all(step.posture == self.start and not any(step.turn) for step in self.steps)


@dataclass(frozen=True)
class Description:
    """An alphabet, or a set of gestures."""

    name: str
    kind: Kind
    signs: dict[str, tuple[Form, ...]]
    after: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For signs that mostly follow certain others, those others."""
