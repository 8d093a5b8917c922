"""Pictures, and the hands found in them."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np

from handspell.core.arrays import Floats, Image, Ints
from handspell.core.cutout import Cutout
from handspell.core.landmarks import bounding_box, mirror
from handspell.core.pace import LOOKS_PER_SECOND

Box: TypeAlias = tuple[float, float, float, float]
"""x1, y1, x2, y2."""


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture, and when it was taken."""

    image: Image
    time: float = 0.0


@dataclass(frozen=True, eq=False)
class Exposure:
    """What one lens took of a hand, such as a crop. Looks at an unchanged hand share one."""

    values: np.ndarray


@dataclass(frozen=True, eq=False)
class Hand:
    """One hand in one picture."""

    points: Floats
    """(21, 3): x to the right, y down and z away from the camera, all in pixels. z is 0 where it is unknown."""
    rightness: float = 0.5
    """The probability that this looks like a right hand in an unmirrored picture; 0.5 where nothing says."""
    presence: float = 1.0
    """How sure the landmark network is that this is a hand."""
    id: int = 0
    """Stays the same while the hand stays in view."""
    cutout: Cutout | None = None
    """Its pixels, where the model looks at those."""
    jointed: bool = True
    """False where it was found by its pixels alone: `points` then only span its box."""
    exposures: Mapping[Hashable, Exposure] = field(default_factory=dict)
    """By the lens that took each, where the model has any."""

    @property
    def box(self) -> Box:
        """The smallest upright box around the landmarks."""
        return bounding_box(self.points)


Sighting: TypeAlias = tuple[float, Sequence[Hand]]
"""A time, and the hands seen then."""


@dataclass(frozen=True, eq=False)
class Track:
    """One hand over time. A photo gives a track of length 1."""

    times: Floats
    """(n,), rising."""
    points: Floats
    """(n, 21, 3), as in `Hand`."""
    rightness: Floats
    """(n,), as in `Hand`."""
    partner: Floats | None = None
    """(n, 21, 3): the other hand, where it is close enough to share a sign, and NaN elsewhere."""
    cutouts: tuple[Cutout, ...] | None = None
    exposures: tuple[Mapping[Hashable, Exposure], ...] | None = None
    flipped: bool = False
    """Whether the track has been mirrored since its exposures were taken."""
    signer: str = ""
    recording: int = 0
    """Tells apart the photos and clips that a lesson's tracks were cut from."""

    @classmethod
    def of(cls, times: Sequence[float], hands: Sequence[Hand], partners: Sequence[Hand | None] = ()) -> Track:
        """Gather sightings of one hand."""
        points = np.stack([hand.points for hand in hands])
        absent = np.full_like(points[0], np.nan)
        partner = np.stack([each.points if each else absent for each in partners]) if any(partners) else None
        rightness, cutouts = np.array([hand.rightness for hand in hands]), tuple(h.cutout for h in hands if h.cutout)
        exposures = tuple(hand.exposures for hand in hands if hand.exposures)
        return cls(np.array(times, dtype=float), points, rightness, partner, cutouts or None, exposures or None)

    @classmethod
    def of_poses(cls, points: Floats, partner: Floats | None = None) -> Track:
        """Unrelated right hands, to be treated one by one."""
        return cls(np.zeros(len(points)), points, np.ones(len(points)), partner)

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, frames: slice | Ints) -> Track:
        return replace(
            self,
            times=self.times[frames],
            points=self.points[frames],
            rightness=self.rightness[frames],
            partner=None if self.partner is None else self.partner[frames],
            cutouts=self.cutouts and tuple(self.cutouts[frame] for frame in np.arange(len(self))[frames]),
            exposures=self.exposures and tuple(self.exposures[frame] for frame in np.arange(len(self))[frames]),
        )

    def mirrored(self) -> Track:
        """The same track, made by the other hand."""
        partner = None if self.partner is None else mirror(self.partner)
        cutouts = self.cutouts and tuple(cutout.mirrored() for cutout in self.cutouts)
        points, rightness = mirror(self.points), 1 - self.rightness
        return replace(
            self, points=points, rightness=rightness, partner=partner, cutouts=cutouts, flipped=not self.flipped
        )

    def right_handed(self) -> Track:
        """The track as a right hand would have made it."""
        return self.mirrored() if self.rightness.mean() < 0.5 else self

    def at(self, times: Floats) -> Track:
        """The track at other times, interpolated, which also bridges frames where the hand was lost."""
        position = np.interp(times, self.times, np.arange(len(self)))
        before = position.astype(int)
        after = np.minimum(before + 1, len(self) - 1)
        share = (position - before)[:, None, None]
        points = self.points[before] * (1 - share) + self.points[after] * share
        return replace(self[position.round().astype(int)], times=times, points=points)

    def evenly(self) -> Track:
        """The track at the steady rate that recognition works at."""
        count = int((self.times[-1] - self.times[0]) * LOOKS_PER_SECOND + 1e-6) + 1
        return self.at(self.times[0] + np.arange(count) / LOOKS_PER_SECOND)
