"""All the hands of a stream in, signs and text out."""

from collections.abc import Sequence

from handspell.core import Hand, Sign
from handspell.hands.roles import Roles, partner_of
from handspell.hands.tracker import DROPOUT
from handspell.methods.model import Model
from handspell.spelling.options import Options
from handspell.spelling.speller import Speller
from handspell.spelling.text import compose, without_echoes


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

    def see(self, time: float, hands: Sequence[Hand]) -> None:
        """Note the hands of one more frame. The work is left to `advance`."""
        for key in [key for key, speller in self._spellers.items() if time - speller.last_seen > DROPOUT + 0.1]:
            self._gone.append(self._spellers.pop(key))
        spelling = self._roles.spelling(time, hands) if self._roles else None
        for hand in hands:
            if hand.id not in self._spellers:
                self._spellers[hand.id] = Speller(self._model, self._options, hand.id, time)
            partner = partner_of(hand, hands) if self._two_handed else None
            self._spellers[hand.id].see(time, hand, partner, resting=self._roles is not None and hand is not spelling)

    def advance(self) -> list[Sign]:
        """Decode what has been seen, and return the signs that have become final."""
        signs = [sign for speller in self._spellers.values() for sign in speller.advance()]
        if not self._options.isolated:
            signs += [sign for speller in self._gone for sign in speller.finish()]
            self._gone.clear()
        self._signs += signs
        return signs

    def text(self) -> str:
        """The text so far. Its last sign or two may still change, as when か goes on to become が."""
        pending = [sign for speller in self._spellers.values() for sign in speller.pending()]
        return compose(self._in_order(self._signs + pending), self._model.manifest.kind, self._options.pause)

    def finish(self) -> list[Sign]:
        """End the stream, and return all its signs in order of time."""
        self._gone += self._spellers.values()
        self._spellers.clear()
        self.advance()
        return self._in_order(self._signs)

    def ranked(self) -> list[Sign]:
        """End an `isolated` stream, and return every sign it could hold, best first; none if it had no hand."""
        spellers = [*self._gone, *self._spellers.values()]
        return max(spellers, key=lambda speller: speller.signing).ranked() if spellers else []

    def _in_order(self, signs: list[Sign]) -> list[Sign]:
        return without_echoes(sorted(signs, key=lambda sign: (sign.start, sign.hand)), self._model.manifest)
