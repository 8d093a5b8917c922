"""Labels are users' text, in any script."""

import unicodedata
from collections.abc import Callable, Iterable

_FORMULA = ("=", "+", "-", "@")
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}


def clean_label(label: str) -> str:
    """A label on one line, with its accents composed: macOS stores the folder が as か and a mark."""
    printable = "".join(" " if unicodedata.category(each) in ("Cc", "Cs") else each for each in label)
    return " ".join(unicodedata.normalize("NFC", printable).split())


def as_cell(text: str) -> str:
    """Text for a CSV file, marked as text where a spreadsheet would run it as a formula."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA) else text


def from_cell(cell: str) -> str:
    """The reverse of `as_cell`."""
    return cell[1:] if cell.startswith("'") and cell[1:].lstrip().startswith(_FORMULA) else cell


def fold(text: str) -> str:
    """Text without the differences that spelling by hand does not show: letter case, and katakana from hiragana."""
    return text.casefold().translate(_TO_HIRAGANA)


def matcher(known: Iterable[str]) -> Callable[[str], str]:
    """A function that gives the known label meant by a label, or the label itself if there is none."""
    exact = set(known)
    folded = {fold(label): label for label in sorted(exact, reverse=True)}
    return lambda label: label if label in exact else folded.get(fold(label), label)
