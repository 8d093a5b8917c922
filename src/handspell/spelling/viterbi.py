"""The default decoder: the likeliest way to explain a hand's frames as signs with gaps between them.

A moving sign is its first shape held (lead), its movement (stroke) and its last shape held (tail); the holds may
be missing. A still sign is a tail alone. So か that goes on to slide is read as one が, however long it was held.
Each sign must earn a fixed price from the frames it covers, which is what keeps transitions out of the text.
"""

import copy
from typing import Self

import numpy as np

from handspell.core import Floats
from handspell.core.pace import LOOKS_PER_SECOND
from handspell.spelling.evidence import Evidence, Layout, Segment

_LEAD, _STROKE, _TAIL, _GAP, _ENTRY = range(5)
_FIRST, _LAST, _SUM, _COUNT = range(4)

# Prices and bonuses are natural logarithms. docs/results.md says which recordings they were chosen on.
_GAP_FIT, _SINGLE_GAP_FIT = 0.25, 0.2  # A frame counts for a sign when it fits better than this.
_SHAPE_FLOOR, _MOVEMENT_FLOOR, _UNREST_FLOOR = 0.01, 0.02, 0.05  # No single frame can rule anything out.
_STILL_GAP = 0.3  # The price of a frame in which a hand keeps still and yet makes no sign.
_REPEAT = 2.0  # The further price of making the shape that has just ended again.
_USUAL, _UNUSUAL = 3.5, 1.0  # The bonus for a sign that comes after one that it mostly follows, and the price if not.
_MOVING = 2.0  # The further price of a sign that moves.
_SINGLE_MOVING = 0.2  # A bonus for each moving frame, where no movement can be the way to another sign.
_UNREST = 4.0  # The weight of the change in the hand that must come before a new sign.
# How much the shape counts in the lead, the stroke and the tail. A turning hand is blurred and seen from all sides.
_SLIDING_WEIGHTS, _TURNING_WEIGHTS = (1.0, 0.8, 1.0), (0.7, 0.5, 0.5)
_STROKE_SHAPE_HELD = 0.3  # The price of resting in a shape from the middle of the stroke, rather than from its end.
_SETTLE = 1.2  # Seconds after which a sign that another has followed is final.
_NEVER = -1e9


class Viterbi:
    """Streaming Viterbi search. Every state keeps the best reading that ends in it, so memory stays flat."""

    def __init__(self, layout: Layout, hold: float, single: bool = False) -> None:
        """`hold` is the shortest a clear sign may last, in seconds. With `single`, there is exactly one sign."""
        self._layout = layout
        self._single = single
        self._price = -np.log(_GAP_FIT) * hold * LOOKS_PER_SECOND * 0.8 + _MOVING * layout.moves
        # Row: one sign. Column: the next.
        self._follows = np.where(layout.usual > 0, _USUAL, _UNUSUAL * layout.usual)
        self._follows[:-1] -= _REPEAT * (layout.end[:-1, None] == layout.start)
        count = len(layout.moves)
        self._columns = np.arange(count)
        self._scores = np.full((5, count), _NEVER)
        self._marks = np.zeros((5, count, 4))  # Of the sign in progress or, in a gap, of the one before it.
        self._pasts = np.empty((5, count), dtype=object)  # The signs before that one which are not yet final.
        self._pasts.fill(())
        self._opening = 0.0  # The score of there having been no sign so far.
        self._frame = 0
        self._change = 0.0
        # Row: the state that is reached. Column: the state it is reached from.
        ways = np.full((4, 5, count), _NEVER)
        ways[_LEAD, _LEAD] = ways[_STROKE, [_LEAD, _STROKE]] = ways[_TAIL, [_STROKE, _TAIL]] = 0
        ways[_GAP, [_STROKE, _TAIL, _GAP]] = 0
        ways[[_LEAD, _STROKE], _ENTRY] = np.where(layout.moves, 0, _NEVER)
        ways[_TAIL, _ENTRY] = np.where(layout.moves, _NEVER, 0)
        self._ways = ways

    def push(self, evidence: Evidence) -> list[Segment]:
        """Take more frames, and return the signs that have become final."""
        final = []
        # A new sign needs a change in the hand before it; without one, it is the same sign seen a little differently.
        changes = _UNREST * np.log((1 - evidence.steadiness) * evidence.movements[:, -1] + _UNREST_FLOOR)
        frames = zip(self._emissions(evidence), evidence.signs(self._layout), changes, strict=True)
        for emission, probabilities, change in frames:
            self._step(emission, probabilities)
            self._change = change
            final += self._settle()
        return final

    def fork(self) -> Self:
        """A copy that can be given frames without this one's being changed."""
        twin = copy.copy(self)
        twin._scores, twin._marks, twin._pasts = self._scores.copy(), self._marks.copy(), self._pasts.copy()
        return twin

    def pending(self) -> list[Segment]:
        """The likeliest signs that are not final yet: what remains if the hand is gone now."""
        ends = self._scores[_STROKE:_ENTRY]
        row, column = np.unravel_index(ends.argmax(), ends.shape)
        return [] if ends.max() < self._opening else list(self._reading(_STROKE + int(row), int(column)))

    def ranked(self) -> list[Segment]:
        """Every sign that the frames could be, best first. For `single`."""
        ends = self._scores[_STROKE:_ENTRY, : self._layout.unknown]
        order = np.argsort(-ends.max(axis=0), kind="stable")
        return [self._reading(_STROKE + int(ends[:, sign].argmax()), int(sign))[-1] for sign in order]

    def _emissions(self, evidence: Evidence) -> Floats:
        layout = self._layout
        fits = np.log(evidence.fits(layout) + _SHAPE_FLOOR)
        movements = np.log(evidence.movements + _MOVEMENT_FLOOR)
        if self._single:
            movements[:, :-1] += _SINGLE_MOVING
        unmoved, steadiness = movements[:, -1:], evidence.steadiness[:, None]
        held = unmoved + np.log(steadiness + _MOVEMENT_FLOOR)
        weights = np.where((layout.start == layout.end)[:, None], _SLIDING_WEIGHTS, _TURNING_WEIGHTS).T
        stroke = fits[:, layout.stroke]
        lead, tail = (np.maximum(fits[:, shape], stroke - _STROKE_SHAPE_HELD) for shape in (layout.start, layout.end))
        gap = unmoved + np.log(_SINGLE_GAP_FIT if self._single else _GAP_FIT) - _STILL_GAP * steadiness
        states = (
            weights[_LEAD] * lead + held,
            weights[_STROKE] * stroke + movements[:, layout.movement],
            weights[_TAIL] * tail + held,
            np.broadcast_to(gap, stroke.shape),
        )
        return np.stack(states, axis=1)

    def _step(self, emission: Floats, probabilities: Floats) -> None:
        self._prepare_entries()
        options = self._scores + self._ways
        sources = options.argmax(axis=1)
        self._scores[:_ENTRY] = options.max(axis=1) + emission
        self._marks[:_ENTRY] = self._marks[sources, self._columns]
        self._pasts[:_ENTRY] = self._pasts[sources, self._columns]
        self._marks[:_GAP, :, _LAST] = self._frame
        telling = np.where(self._layout.moves, _STROKE, _TAIL)
        self._marks[telling, self._columns, _SUM] += probabilities
        self._marks[telling, self._columns, _COUNT] += 1
        self._opening += emission[_GAP, 0]
        self._frame += 1

    def _prepare_entries(self) -> None:
        """Work out, for each sign, the best reading that it could follow now."""
        entry, pasts = self._scores[_ENTRY], self._pasts[_ENTRY]
        entry[:] = self._opening
        pasts.fill(())
        if not self._single:
            entry += self._follows[self._layout.unknown]
            options = self._scores[_GAP][:, None] + self._follows
            befores = options.argmax(axis=0)
            scores = options[befores, self._columns] + self._change
            befores[scores <= entry] = -1
            for before in set(befores.tolist()) - {-1}:
                past = np.empty((), dtype=object)
                past[()] = self._reading(_GAP, before)
                pasts[befores == before] = past
            np.maximum(entry, scores, out=entry)
        entry -= self._price
        self._marks[_ENTRY] = (self._frame, self._frame, 0, 0)

    def _reading(self, row: int, sign: int) -> tuple[Segment, ...]:
        first, last, total, count = self._marks[row, sign].tolist()
        return (*self._pasts[row, sign], Segment(sign, int(first), int(last), total / max(count, 1)))

    def _settle(self) -> list[Segment]:
        best = self._scores[:_ENTRY].argmax()
        past: tuple[Segment, ...] = self._pasts.flat[best]
        if not past or self._frame - past[0].last < _SETTLE * LOOKS_PER_SECOND:
            return []
        for index, other in enumerate(self._pasts.flat):
            if not other or other[0] != past[0]:
                self._scores.flat[index] = _NEVER
            self._pasts.flat[index] = other[1:]
        self._opening = _NEVER
        return [past[0]]
