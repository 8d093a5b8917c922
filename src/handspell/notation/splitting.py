"""Splitting a text into the signs of an alphabet."""

import re
import unicodedata

from handspell.core import InputError
from handspell.core.labels import fold, matcher
from handspell.notation.description import Description

MAX_SIGNS = 2000


def split_text(text: str, description: Description) -> list[list[str]]:
    """The labels of each word's signs. Letter case, and katakana for hiragana, do not matter."""
    meant, labels = matcher(description.signs), sorted(description.signs, key=len, reverse=True)
    if not set(text) <= set("".join(labels) + " "):
        text = unicodedata.normalize("NFKC", text)
    text = " ".join(text.split())
    whole = description.kind == "words"
    pattern = "|".join(dict.fromkeys(re.escape(each) for label in labels for each in (label, fold(label))))
    sign = re.compile(f"(?:{pattern})(?!\\S)|\\S+" if whole else f"{pattern}|\\S", re.IGNORECASE)
    plain = "".join(each if each.isalpha() and each.lower() != each.upper() else fold(each) for each in text)
    words = [[meant(each) for each in sign.findall(word)] for word in ([plain] if whole else plain.split())]
    if unknown := dict.fromkeys(label for word in words for label in word if label not in description.signs):
        named = ", ".join(map(repr, list(unknown)[:20]))
        raise InputError(f"{description.name} has no sign for {named}. It has: {' '.join(description.signs)}")
    if not 0 < sum(map(len, words)) <= MAX_SIGNS:
        raise InputError(f"the text must have from 1 to {MAX_SIGNS:,} signs")
    return words
