"""Dropping letters that are far shorter than the signer's others: shapes passed through on the way to the next."""

from collections import deque
from statistics import median

from handspell.core.pace import LOOKS_PER_SECOND
from handspell.spelling.evidence import Segment

_SHORTEST = 0.4  # Of the median length of the letters around it.
_NEVER_BEYOND = 0.9 * LOOKS_PER_SECOND  # A shape held this long is meant, however slow the signer.


class Hesitations:
    """Holds each letter back until the next is known, so that it can be measured against both sides."""

    def __init__(self, unknown: int) -> None:
        self._unknown = unknown
        self._lengths: deque[int] = deque(maxlen=4)
        self._held: list[Segment] = []

    def push(self, segments: list[Segment]) -> list[Segment]:
        """Take final segments, and return those that are now known to be meant."""
        passed = []
        for segment in segments:
            passed += self._meant([*self._held, segment])[: len(self._held)]
            self._lengths.extend(_length(each) for each in self._held if each.sign != self._unknown)
            self._held = [segment]
        return [segment for segment in passed if segment]

    def pending(self, segments: list[Segment]) -> list[Segment]:
        """What would pass if `segments` were the last."""
        return [segment for segment in self._meant(self._held + segments) if segment]

    def _meant(self, segments: list[Segment]) -> list[Segment | None]:
        verdicts: list[Segment | None] = []
        for segment in segments:
            others = [*self._lengths, *(_length(s) for s in segments if s is not segment and s.sign != self._unknown)]
            fleeting = others and _length(segment) < min(_SHORTEST * median(others), _NEVER_BEYOND)
            verdicts.append(None if fleeting else segment)
        return verdicts


def _length(segment: Segment) -> int:
    return segment.last + 1 - segment.first
