"""Joining signs into words."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

from handspell.core import Sign, Word
from handspell.methods.manifest import Manifest


def words(signs: Iterable[Sign], manifest: Manifest, pauses: Sequence[float], longest_gap: float) -> list[Word]:
    """The words that signs in order of time make. A word ends at each of `pauses`, and after `longest_gap` seconds."""
    found: list[Word] = []
    for sign in signs:
        if sign.label is None:
            continue
        last = found[-1] if found and manifest.kind == "letters" else None
        if (
            last
            and sign.start - last.end < longest_gap
            and bisect_left(pauses, last.start) == bisect_left(pauses, sign.start)
        ):
            found[-1] = Word(last.text + sign.label, last.start, max(last.end, sign.end))
        else:
            found.append(Word(sign.label, sign.start, sign.end))
    return found


def without_echoes(signs: Iterable[Sign], manifest: Manifest) -> list[Sign]:
    """Both hands report a two-handed sign; keep it once."""
    two_handed = {sign.label for sign in manifest.signs if sign.hands == 2}
    kept: list[Sign] = []
    unanswered: dict[str | None, Sign] = {}
    for sign in signs:
        first = unanswered.pop(sign.label, None)
        if first and first.hand != sign.hand and first.end >= sign.start:
            continue
        if sign.label in two_handed:
            unanswered[sign.label] = sign
        kept.append(sign)
    return kept
