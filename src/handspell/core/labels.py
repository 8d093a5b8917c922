"""Labels are users' text, in any script."""

import unicodedata
from collections.abc import Callable, Iterable

_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}


def clean_label(label: str) -> str:
    """A label on one line, with its accents composed: macOS stores the folder が as か and a mark."""
    printable = "".join(" " if unicodedata.category(each) in ("Cc", "Cs") else each for each in label)
    return " ".join(unicodedata.normalize("NFC", printable).split())


def fold(text: str) -> str:
    """Text without the differences that spelling by hand does not show: letter case, and katakana from hiragana."""
    return text.casefold().translate(_TO_HIRAGANA)


def matcher(known: Iterable[str]) -> Callable[[str], str]:
    """A function that gives the known label meant by a label, or the label itself if there is none."""
    exact = set(known)
    folded = {fold(label): label for label in sorted(exact, reverse=True)}
    return lambda label: label if label in exact else folded.get(fold(label), label)
