"""Thinning a stream of frames by their times."""

import math

LOOKS_PER_SECOND = 15.0
"""How often hands are looked at. A letter is held for 0.15 s or more, so each is seen at least twice."""


class Pace:
    """Lets through the first frame of every 1/rate seconds. Frames thinned once all pass a second time."""

    def __init__(self, rate: float) -> None:
        self._rate = rate
        self._slot = -math.inf

    def due(self, time: float) -> bool:
        """Whether the frame at `time` should be looked at."""
        # The offset keeps frames of 15, 30 and 60 fps video off the slots' edges, where rounding would decide.
        slot = math.floor(time * self._rate + 0.125)
        due, self._slot = slot != self._slot, slot
        return due
