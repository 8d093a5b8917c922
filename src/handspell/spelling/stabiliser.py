"""The stabiliser of Kondratiuk et al.: reject outliers, smooth, and accumulate each sign up to a threshold."""

import copy
from collections import deque
from dataclasses import replace
from typing import Self

import numpy as np

from handspell.core import Floats
from handspell.core.pace import LOOKS_PER_SECOND
from handspell.spelling.evidence import Evidence, Layout, Segment

_SIDE = 2  # The paper's k: frames on each side that a prediction is compared and smoothed with.
_OUTLIER = 0.8  # The share of a frame's probability that must lie elsewhere than its neighbours' for it to be dropped.
_RELEASE = 0.25  # A sign has ended when its smoothed probability falls below this.
_DOUBT = 0.005  # No one frame can rule a sign out.
_COMPOSE = 0.6  # Seconds within which a held shape and a movement in that shape are one sign.


class Stabiliser:
    """A streaming decoder that changes its result only when the accumulated probability passes a threshold."""

    def __init__(self, layout: Layout, hold: float) -> None:
        """`hold` is the shortest a clear sign may last, in seconds."""
        self._layout = layout
        self._threshold = hold * LOOKS_PER_SECOND
        self._window: deque[Floats] = deque(maxlen=2 * _SIDE + 1)
        self._sums = np.zeros(len(layout.moves))
        self._counts = np.zeros(len(layout.moves), dtype=int)
        self._totals = np.zeros(len(layout.moves))
        self._frame = -_SIDE - 1
        self._current: int | None = None
        self._last: Segment | None = None

    def push(self, evidence: Evidence) -> list[Segment]:
        """Take more frames, and return the signs that have become final."""
        layout = self._layout
        predictions = evidence.signs(layout) * np.where(layout.moves, 1, evidence.steadiness[:, None])
        # Frames that show no known sign say nothing of which one a clip holds.
        known = predictions[:, :-1].sum(axis=1, keepdims=True)
        self._totals = self._totals + (known * np.log(predictions / known + _DOUBT)).sum(axis=0)
        final = []
        for prediction in predictions:
            self._window.append(prediction)
            self._frame += 1
            if self._frame >= 0:
                final += self._accumulate(self._smoothed())
        return final

    def fork(self) -> Self:
        """A copy that can be given frames without this one's being changed."""
        twin = copy.copy(self)
        twin._window, twin._sums, twin._counts = self._window.copy(), self._sums.copy(), self._counts.copy()
        return twin

    def pending(self) -> list[Segment]:
        """The sign that is not final yet, because a movement may still join it."""
        return [self._last] if self._last else []

    def ranked(self) -> list[Segment]:
        """Every sign, by the evidence accumulated over all frames, best first."""
        frames = self._frame + _SIDE + 1
        shares = np.exp((self._totals[:-1] - self._totals[:-1].max()) / frames)
        shares /= shares.sum()
        return [Segment(int(sign), 0, frames - 1, float(shares[sign])) for sign in np.argsort(-shares, kind="stable")]

    def _smoothed(self) -> Floats:
        window = np.array(self._window)
        context = np.median(window, axis=0)
        usual = np.abs(window - context).sum(axis=1) / 2 < _OUTLIER
        smoothed: Floats = window[usual].mean(axis=0) if usual.any() else context
        return smoothed

    def _accumulate(self, probabilities: Floats) -> list[Segment]:
        alive = probabilities >= _RELEASE
        self._sums = (self._sums + probabilities) * alive
        self._counts = (self._counts + 1) * alive
        if self._last and self._current is not None and alive[self._current]:
            self._last = replace(self._last, last=self._frame)
            if probabilities.argmax() == self._current:
                self._sums[:] = self._counts[:] = 0
                return []
        else:
            self._current = None
        sign = int(self._sums.argmax())
        if self._sums[sign] < self._threshold or sign == self._current:
            return []
        count = int(self._counts[sign])
        found = Segment(sign, self._frame - count + 1, self._frame, float(self._sums[sign] / count))
        self._current, before = sign, self._last
        self._last = self._composed(before, found) if before else None
        if self._last:
            return []
        self._last = found
        return [before] if before else []

    def _composed(self, before: Segment, after: Segment) -> Segment | None:
        """The one moving sign that two neighbours are, if one is only its first or last shape being held."""
        layout = self._layout
        if after.first - before.last > _COMPOSE * LOOKS_PER_SECOND:
            return None
        if layout.moves[before.sign] == layout.moves[after.sign] or layout.end[before.sign] != layout.start[after.sign]:
            return None
        return replace(before if layout.moves[before.sign] else after, first=before.first, last=after.last)
