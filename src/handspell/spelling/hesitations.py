"""Dropping letters that are far shorter than the signer's others: shapes passed through on the way to the next."""

from collections import deque
from statistics import median

from handspell.core.pace import LOOKS_PER_SECOND
from handspell.spelling.evidence import Layout, Segment

_SHORTEST = 0.5  # Of the median length of the letters around it.
_NEVER_BEYOND = 0.9 * LOOKS_PER_SECOND  # A shape held this long is meant, however slow the signer.
_MOVING = 0.5  # A letter that moves takes longer at the same pace, so it is a yardstick at this share of its length.


class Hesitations:
    """Holds each letter back until the next is known, so that it can be measured against both sides."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._paces: deque[float] = deque(maxlen=4)
        self._held: list[Segment] = []

    def push(self, segments: list[Segment]) -> list[Segment]:
        """Take final segments, and return those that are now known to be meant."""
        passed = []
        for segment in segments:
            passed += self._meant([*self._held, segment])[: len(self._held)]
            self._paces.extend(self._paces_of(self._held))
            self._held = [segment]
        return [segment for segment in passed if segment]

    def pending(self, segments: list[Segment]) -> list[Segment]:
        """What would pass if `segments` were the last."""
        return [segment for segment in self._meant(self._held + segments) if segment]

    def _meant(self, segments: list[Segment]) -> list[Segment | None]:
        verdicts: list[Segment | None] = []
        for segment in segments:
            others = [*self._paces, *self._paces_of([each for each in segments if each is not segment])]
            fleeting = others and _length(segment) < min(_SHORTEST * median(others), _NEVER_BEYOND)
            verdicts.append(None if fleeting else segment)
        return verdicts

    def _paces_of(self, segments: list[Segment]) -> list[float]:
        known = (each for each in segments if each.sign != self._layout.unknown)
        return [_length(each) * (_MOVING if self._layout.moves[each.sign] else 1) for each in known]


def _length(segment: Segment) -> int:
    return segment.last + 1 - segment.first
