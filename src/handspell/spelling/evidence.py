"""What each frame of a hand says for each sign. Decoders work from this alone."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from handspell.core import Floats, Ints, Track
from handspell.core.landmarks import PALM, normalised, palm_length
from handspell.core.pace import LOOKS_PER_SECOND
from handspell.methods.model import Model

# A hand is half as likely to be holding a sign when its shape changes this fast (in its own sizes a second),
# or when it travels this fast (in palms a second).
_CHANGING = 0.65
_TRAVELLING = 1.6
# Real signers make a turning sign less clearly than the synthetic ones that the network learnt it from.
_TURNING_BONUS = 2.0
_SHARING = 0.9  # Below 1, so that a frame in which every shape is unlikely fits none of them fully.
_MOVING_RIVAL, _STILL_RIVAL = 0.05, 0.1  # How much a shape of the other kind counts against one.
_TEMPER = 0.7  # Neighbouring frames share their errors, so each counts for less than a whole observation.


@dataclass(frozen=True, eq=False)
class Layout:
    """A model's signs as arrays, with one more at the end: the still sign "unknown"."""

    start: Ints
    stroke: Ints
    end: Ints
    movement: Ints
    moves: np.ndarray
    usual: Floats
    """(signs, signs): 1 where the row's sign is one that the column's mostly follows, -1 where it is not, and 0 in
    the column of a sign that may follow any."""

    @classmethod
    def of(cls, model: Model) -> Layout:
        """Index -1 is the column for none, among shapes and among movements."""
        rows = [(s.start, s.stroke, s.end, -1 if s.movement is None else s.movement) for s in model.manifest.signs]
        start, stroke, end, movement = np.array([*rows, (-1, -1, -1, -1)]).T
        usual = np.zeros((len(start), len(start)))
        for column, sign in enumerate(model.manifest.signs):
            if sign.after:
                usual[:, column] = [1 if label in sign.after else -1 for label in (*model.labels, None)]
        return cls(start, stroke, end, movement, movement >= 0, usual)

    @property
    def unknown(self) -> int:
        """The index of the sign "unknown"."""
        return len(self.moves) - 1


@dataclass(frozen=True, eq=False)
class Evidence:
    """Probabilities for a run of evenly timed frames of one hand."""

    shapes: Floats
    """(frames, shapes + 1)."""
    movements: Floats
    """(frames, movements + 1)."""
    steadiness: Floats
    """(frames,): near 1 for a hand at rest, and near 0 for one on its way."""

    @classmethod
    def of(cls, model: Model, track: Track) -> Evidence:
        """Score a track."""
        shapes, movements = model.probabilities(track)
        threshold = model.manifest.threshold
        shapes[:, -1] *= threshold / (1 - threshold)
        shapes /= shapes.sum(axis=1, keepdims=True)
        turning = [s.movement for s in model.manifest.signs if s.start != s.end and s.movement is not None]
        movements[:, turning] *= _TURNING_BONUS
        movements /= movements.sum(axis=1, keepdims=True)
        if len(track) == 1 or model.optics.sees_movement:
            return cls(shapes, movements, np.ones(len(track)))
        change = np.sqrt((np.gradient(normalised(track.points), axis=0) ** 2).sum(axis=2).mean(axis=1))
        travel = np.linalg.norm(np.gradient(track.points[:, PALM, :2].mean(axis=1), axis=0), axis=1)
        travel /= palm_length(track.points) + 1e-12
        unrest = LOOKS_PER_SECOND**2 * ((change / _CHANGING) ** 2 + (travel / _TRAVELLING) ** 2)
        return cls(shapes, movements, 1 / (1 + unrest))

    def __len__(self) -> int:
        return len(self.shapes)

    def __getitem__(self, frames: slice) -> Evidence:
        return Evidence(self.shapes[frames], self.movements[frames], self.steadiness[frames])

    def resting(self, frames: np.ndarray) -> Evidence:
        """The same, but with the marked frames saying only "no known sign"."""
        shapes, movements, steadiness = self.shapes.copy(), self.movements.copy(), self.steadiness.copy()
        shapes[frames], movements[frames] = 0, 0
        shapes[frames, -1] = movements[frames, -1] = steadiness[frames] = 1
        return Evidence(shapes, movements, steadiness)

    def fits(self, layout: Layout) -> Floats:
        """How well each shape fits, from 0 to 1.

        Shapes that look alike share their probability, which must not count against them: の starts as ひ does.
        So each is compared with the likeliest rival, and still and moving shapes are only weak rivals of each other.
        """
        still = np.zeros(self.shapes.shape[1], dtype=bool)
        still[layout.stroke[~layout.moves]] = True
        best_still, best_moving = ((self.shapes * kind).max(axis=1, keepdims=True) for kind in (still, ~still))
        rival = np.where(still, best_still + _MOVING_RIVAL * best_moving, best_moving + _STILL_RIVAL * best_still)
        fits: Floats = (self.shapes / (rival + 1e-12) ** _SHARING).clip(max=1) ** _TEMPER
        return fits

    def signs(self, layout: Layout) -> Floats:
        """(frames, signs + 1): the probability that each sign is being made, the shape and the movement together."""
        joint = self.shapes[:, layout.stroke] * (self.movements[:, layout.movement] + 0.01 * ~layout.moves) + 1e-9
        probabilities: Floats = joint / joint.sum(axis=1, keepdims=True)
        return probabilities


@dataclass(frozen=True)
class Segment:
    """A sign, by its index in the layout, from one frame to another."""

    sign: int
    first: int
    last: int
    score: float
