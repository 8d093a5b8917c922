"""All the hands of a stream in, signs and text out."""

from collections.abc import Sequence
from dataclasses import replace

from handspell.core import Hand, Reading, Sighting, Sign, Word
from handspell.hands.roles import Roles, partner_of
from handspell.hands.tracker import DROPOUT
from handspell.methods.model import Model
from handspell.spelling.options import Options
from handspell.spelling.speller import Speller
from handspell.spelling.stills import ranked_still_signs, still_signs
from handspell.spelling.text import without_echoes, words

_BATCH = 128  # Frames that are scored together when nobody is waiting for each.
_GLIMPSE = 0.3  # Seconds: an input shorter than this is a picture, not a movement.


class Transcriber:
    """The one streaming decoder behind files, cameras and callers' own frames."""

    def __init__(self, model: Model, options: Options) -> None:
        self._model = model
        self._options = options
        self._two_handed = any(sign.hands == 2 for sign in model.manifest.signs)
        # Letters come from one hand at a time; gestures from every hand at once.
        self._roles = Roles() if model.manifest.kind == "letters" or options.isolated else None
        self._spellers: dict[int, Speller] = {}
        self._gone: list[Speller] = []
        self._signs: list[Sign] = []
        self._pauses: list[float] = []
        self._last_spelling: float | None = None
        self._glimpse: list[Sighting] | None = []
        self._waiting = 0
        self._settled: tuple[int, str, list[Sign]] = (0, "", [])

    def see(self, time: float, hands: Sequence[Hand]) -> None:
        """Take the hands of one more frame."""
        if self._glimpse is None:
            self._take(time, hands)
            return
        self._glimpse.append((time, hands))
        if time - self._glimpse[0][0] >= _GLIMPSE:
            sightings, self._glimpse = self._glimpse, None
            for sighting in sightings:
                self._take(*sighting)

    def _take(self, time: float, hands: Sequence[Hand]) -> None:
        for key in [key for key, speller in self._spellers.items() if time - speller.last_seen > DROPOUT + 0.1]:
            self._gone.append(self._spellers.pop(key))
        spelling = self._roles.spelling(time, hands) if self._roles else None
        if spelling:
            if self._last_spelling is not None and time - self._last_spelling >= self._options.pause:
                self._pauses.append((self._last_spelling + time) / 2)
            self._last_spelling = time
        for hand in hands:
            if hand.id not in self._spellers:
                self._spellers[hand.id] = Speller(self._model, self._options, hand.id, time)
            partner = partner_of(hand, hands) if self._two_handed else None
            self._spellers[hand.id].see(time, hand, partner, resting=self._roles is not None and hand is not spelling)
        self._waiting += 1
        if self._waiting >= _BATCH:
            self._advance()

    def so_far(self) -> tuple[str, Sign | None]:
        """The text so far, and its last sign. The last one or two may still change, as when か goes on to become が."""
        self._advance()
        if self._options.isolated:
            return "", None
        if self._settled[0] != len(self._signs):
            # All but the last word is kept as text, so that a long stream costs no more a frame than a short one.
            signs = self._in_order(self._signs)
            found = self._words(signs)
            last = [sign for sign in signs if found and sign.start >= found[-1].start]
            before = "".join(f"{word.text} " for word in found if word.start < found[-1].start)
            self._settled = len(self._signs), before, last
        _, before, last = self._settled
        pending = [sign for speller in self._spellers.values() for sign in speller.pending()]
        recent = [sign for sign in self._in_order(last + pending) if sign.label]
        return before + " ".join(word.text for word in self._words(recent)), recent[-1] if recent else None

    def finish(self, source: str) -> Reading:
        """End the stream."""
        if self._options.isolated:
            signs = self.ranked()[:1]
        elif self._glimpse is not None:
            return self._still_reading(source)
        else:
            self._gone += self._spellers.values()
            self._spellers.clear()
            self._advance()
            signs = self._in_order(self._signs)
        return Reading(source, tuple(self._words(signs)), tuple(signs))

    def ranked(self) -> list[Sign]:
        """End an `isolated` stream, and return every sign it could hold, best first; none if it had no hand."""
        if self._glimpse is not None:
            time, hands = self._picture()
            return ranked_still_signs(self._model, hands, time)
        spellers = [*self._gone, *self._spellers.values()]
        return max(spellers, key=lambda speller: speller.signing).ranked() if spellers else []

    def _advance(self) -> None:
        self._waiting = 0
        self._signs += [sign for speller in self._spellers.values() for sign in speller.advance()]
        if not self._options.isolated:
            self._signs += [sign for speller in self._gone for sign in speller.finish()]
            self._gone.clear()

    def _picture(self) -> Sighting:
        seen = [sighting for sighting in self._glimpse or [] if sighting[1]]
        return seen[len(seen) // 2] if seen else (0.0, [])

    def _still_reading(self, source: str) -> Reading:
        time, hands = self._picture()
        signs = without_echoes(still_signs(self._model, hands, time), self._model.manifest)
        if self._roles:
            signs[1:] = [replace(sign, label=None) if _hangs_below(sign, signs[0]) else sign for sign in signs[1:]]
            return Reading(source, tuple(self._words(signs[:1])), tuple(signs))
        signs.sort(key=lambda sign: sign.box[0])
        return Reading(source, tuple(self._words(signs)), tuple(signs))

    def _in_order(self, signs: list[Sign]) -> list[Sign]:
        return without_echoes(sorted(signs, key=lambda sign: (sign.start, sign.box[0])), self._model.manifest)

    def _words(self, signs: list[Sign]) -> list[Word]:
        # A hand that stays up between words is given longer, because learners also stop to think between letters.
        return words(signs, self._model.manifest, self._pauses, 2 * self._options.pause)


def _hangs_below(sign: Sign, signing: Sign) -> bool:
    return sign.box[1] > signing.box[3] + (signing.box[3] - signing.box[1])


def transcribe(model: Model, options: Options, sightings: Sequence[Sighting]) -> Transcriber:
    """A transcriber that has seen a whole recording."""
    transcriber = Transcriber(model, options)
    for time, hands in sightings:
        transcriber.see(time, hands)
    return transcriber
