"""One hand's sightings in, its signs out."""

from collections import deque

import numpy as np

from handspell.core import Box, Hand, Sign, Track
from handspell.core.landmarks import bounding_box
from handspell.core.pace import LOOKS_PER_SECOND
from handspell.methods.model import Model
from handspell.methods.movements import CONTEXT
from handspell.spelling.evidence import Evidence, Layout, Segment
from handspell.spelling.hesitations import Hesitations
from handspell.spelling.options import Options
from handspell.spelling.stabiliser import Stabiliser
from handspell.spelling.viterbi import Viterbi

_BOXES_KEPT = int(60 * LOOKS_PER_SECOND)


class Speller:
    """Follows one hand. The result is the same however often `advance` is called."""

    def __init__(self, model: Model, options: Options, hand: int, start: float) -> None:
        self._model = model
        self._layout = Layout.of(model)
        self._hand = hand
        self._start = start
        viterbi = (options.isolated or options.decoder == "viterbi") and not model.optics.sees_movement
        self._decoder = (
            Viterbi(self._layout, options.hold, options.isolated) if viterbi else Stabiliser(self._layout, options.hold)
        )
        self._hesitations = Hesitations(self._layout) if model.manifest.kind == "letters" else None
        # Frames are scored only once the frames that they draw on have come.
        self._context = CONTEXT if model.movements else 1
        self._sightings: deque[tuple[float, Hand, Hand | None, bool]] = deque()
        self._boxes: deque[Box] = deque(maxlen=_BOXES_KEPT)
        self._scored = 0
        self._newest: Evidence | None = None
        self._unknown = 0.0
        self._reported = False
        self.signing = 0
        """In how many sightings the hand was not resting."""

    @property
    def last_seen(self) -> float:
        """The time of the latest sighting."""
        return self._sightings[-1][0]

    def see(self, time: float, hand: Hand, partner: Hand | None, resting: bool) -> None:
        """Note one more sighting. The work is left to `advance`."""
        self._sightings.append((time, hand, partner, resting))
        self.signing += not resting

    def advance(self, final: bool = False) -> list[Sign]:
        """Score what can be scored, and return the signs that have become final."""
        frames = int((self.last_seen - self._start) * LOOKS_PER_SECOND + 1e-6) + 1
        until = frames if final else frames - self._context
        if until <= self._scored:
            return []
        first = max(self._scored - self._context, 0)
        times = self._start + np.arange(first, frames) / LOOKS_PER_SECOND
        while len(self._sightings) > 1 and self._sightings[1][0] <= times[0]:
            self._sightings.popleft()
        seen, hands, partners, resting = zip(*self._sightings, strict=True)
        track = Track.of(seen, hands, partners).at(times)
        whole = Evidence.of(self._model, track).resting(np.interp(times, seen, resting) > 0.5)
        new = slice(self._scored - first, until - first)
        evidence, self._newest = whole[new], whole[new.stop :]
        self._boxes.extend(bounding_box(points) for points in track.points[new])
        self._unknown += float(evidence.shapes[:, -1].sum())
        self._scored = until
        segments = self._decoder.push(evidence)
        signs = [
            self._sign(segment) for segment in (self._hesitations.push(segments) if self._hesitations else segments)
        ]
        self._reported |= bool(signs)
        return signs

    def pending(self) -> list[Sign]:
        """The likeliest signs that are not final yet. The newest frames count too, though they will be scored again."""
        trial = self._decoder.fork()
        segments = (trial.push(self._newest) if self._newest else []) + trial.pending()
        return [
            self._sign(segment) for segment in (self._hesitations.pending(segments) if self._hesitations else segments)
        ]

    def finish(self) -> list[Sign]:
        """The remaining signs of a hand that has gone. A hand that made none is still reported, without a label."""
        signs = self.advance(final=True) + self.pending()
        if signs or self._reported:
            return signs
        return [self._sign(Segment(self._layout.unknown, 0, self._scored - 1, self._unknown / self._scored))]

    def ranked(self) -> list[Sign]:
        """Every sign that the hand could have made, best first. For `isolated`."""
        self.advance(final=True)
        return [self._sign(segment) for segment in self._decoder.ranked()]

    def _sign(self, segment: Segment) -> Sign:
        label = None if segment.sign == self._layout.unknown else self._model.manifest.signs[segment.sign].label
        box = self._boxes[min(max((segment.first + segment.last) // 2 - self._scored, -len(self._boxes)), -1)]
        start, end = (self._start + frame / LOOKS_PER_SECOND for frame in (segment.first, segment.last + 1))
        return Sign(label, segment.score, self._hand, box, start, end)
