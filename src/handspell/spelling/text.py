"""Joining signs into words and text."""

from collections.abc import Iterable

from handspell.core import Sign
from handspell.methods.manifest import Manifest


def words(signs: Iterable[Sign], kind: str, pause: float) -> list[list[Sign]]:
    """The labelled signs, which come in order of time, grouped into words."""
    groups: list[list[Sign]] = []
    for sign in signs:
        if sign.label is not None:
            if groups and kind == "letters" and sign.start - groups[-1][-1].end < pause:
                groups[-1].append(sign)
            else:
                groups.append([sign])
    return groups


def compose(signs: Iterable[Sign], kind: str, pause: float) -> str:
    """The text of signs that come in order of time."""
    return " ".join("".join(sign.label or "" for sign in word) for word in words(signs, kind, pause))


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
