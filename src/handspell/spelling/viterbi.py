"""The default decoder: the likeliest way to explain a hand's frames as signs with gaps between them.

A moving sign is its first shape held (lead), its movement (stroke) and its last shape held (tail); the holds may
be missing. A still sign is a tail alone. So か that goes on to slide is read as one が, however long it was held.
Each sign must earn a fixed price from the frames it covers, which is what keeps transitions out of the text.
"""

import numpy as np

from handspell.core import Floats
from handspell.core.pace import LOOKS_PER_SECOND
from handspell.spelling.evidence import Evidence, Layout, Segment

_LEAD, _STROKE, _TAIL, _GAP, _ENTRY = range(5)
_FIRST, _LAST, _SUM, _COUNT = range(4)

_GAP_FIT = 0.25  # A frame counts for a sign when it fits better than this.
_SHAPE_FLOOR, _MOVEMENT_FLOOR = 0.01, 0.02  # No single frame can rule a sign out.
_MOVEMENT_WEIGHT = 1.0
_REPEAT = 2.0  # The further price of making the shape that has just ended again.
_MOVING = 2.0
_SGAP = 0.2
_SBIAS = 0.2
_CHANGE = 4.0
_CHANGEFLOOR = 0.05
_BLUR = 0.5
_SLIDE = 0.8
_SLACK = 0.3
_LEADW = 0.7
_TAILW = 0.5
_STILLGAP = 0.3
_SETTLE = 1.2  # Seconds after which a sign that another has followed is final.
_NEVER = -1e9


class Viterbi:
    """Streaming Viterbi search. Every state keeps the best reading that ends in it, so memory stays flat."""

    def __init__(self, layout: Layout, hold: float, single: bool = False) -> None:
        """`hold` is the shortest a clear sign may last, in seconds. With `single`, there is exactly one sign."""
        self._layout = layout
        self._single = single
        self._price = -np.log(_GAP_FIT) * hold * LOOKS_PER_SECOND * 0.8 + _MOVING * layout.moves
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
        changes = _CHANGE * np.log((1 - evidence.steadiness) * evidence.movements[:, -1] + _CHANGEFLOOR)
        frames = zip(self._emissions(evidence), evidence.signs(self._layout), changes, strict=True)
        for emission, probabilities, change in frames:
            self._step(emission, probabilities)
            self._change = change
            final += self._settle()
        return final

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
        movements = _MOVEMENT_WEIGHT * np.log(evidence.movements + _MOVEMENT_FLOOR)
        if self._single:
            movements[:, :-1] += _SBIAS
        held = np.log(evidence.steadiness + 0.02)[:, None] + movements[:, -1:]
        # A hand that turns as it moves is blurred and seen from all sides, so its shape says less.
        stroke = (
            fits[:, layout.stroke] * np.where(layout.start == layout.end, _SLIDE, _BLUR) + movements[:, layout.movement]
        )
        lead = np.maximum(fits[:, layout.start], fits[:, layout.stroke] - _SLACK) * np.where(
            layout.start == layout.end, 1, _LEADW
        )
        tail = np.maximum(fits[:, layout.end], fits[:, layout.stroke] - _SLACK) * np.where(
            layout.start == layout.end, 1, _TAILW
        )
        gap = np.broadcast_to(
            np.log(_SGAP if self._single else _GAP_FIT) - _STILLGAP * evidence.steadiness[:, None] + movements[:, -1:],
            stroke.shape,
        )
        return np.stack([lead + held, stroke, tail + held, gap], axis=1)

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
        layout, entry, pasts = self._layout, self._scores[_ENTRY], self._pasts[_ENTRY]
        entry[:] = self._opening
        pasts.fill(())
        if not self._single:
            gaps = self._scores[_GAP]
            best = int(gaps.argmax())
            other = int(np.where(layout.end == layout.end[best], _NEVER, gaps).argmax())
            for before in (other, best):
                score = gaps[before] + self._change - _REPEAT * (layout.start == layout.end[before])
                better = score > entry
                entry[better] = score[better]
                past = np.empty((), dtype=object)
                past[()] = self._reading(_GAP, before)
                pasts[better] = past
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
