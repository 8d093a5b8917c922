"""The words of the notation. Each reader raises ValueError with what may be written instead."""

import difflib
import math
import re
import unicodedata
from collections.abc import Callable, Iterable

from handspell.notation.description import (
    BENDS,
    CONTACT_THUMBS,
    DIRECTIONS,
    FINGERS,
    FREE_THUMBS,
    SPACINGS,
    Choice,
    T,
    Thumb,
    Vector,
)


def tidy(text: str) -> str:
    """Letter case, full-width letters, spacing and the kind of dash never matter."""
    return " ".join(re.sub(r"[-‐‑–—_]", " ", unicodedata.normalize("NFKC", text).casefold()).split())


def not_one_of(word: str, allowed: Iterable[str], more: str = "") -> ValueError:
    """The error for a word that is not among the `allowed` ones."""
    names = list(allowed)
    near = difflib.get_close_matches(word, names, n=1)
    hint = f" (did you mean {near[0]!r}?)" if near else ""
    return ValueError(f"{word!r} is not known{hint}. Allowed: {', '.join(names)}{more}")


def choice(value: object, read: Callable[[str], T]) -> Choice[T]:
    """Read "A", "A to B", "A or B", or a list of those."""
    items = value if isinstance(value, list) else [value]
    if not items or not all(isinstance(item, str) for item in items):
        raise ValueError(f"expected words in quotes, got {value!r}")
    ranges = []
    for alternative in " or ".join(tidy(str(item)) for item in items).split(" or "):
        ends = alternative.split(" to ")
        if len(ends) > 2:
            raise ValueError(f"{alternative!r} has more than two ends; write 'A to B or B to C'")
        ranges.append((read(ends[0]), read(ends[-1])))
    return tuple(ranges)


def degrees(value: object, count: int) -> tuple[float, ...]:
    """A list of angles; empty if the value is words instead."""
    if not (isinstance(value, list) and value and all(isinstance(item, int | float) for item in value)):
        return ()
    if len(value) != count or not all(abs(item) <= 180 for item in value):
        raise ValueError(f"expected {count} angles from -180 to 180, got {value!r}")
    return tuple(map(float, value))


def bend(word: str) -> str:
    """How a finger is bent."""
    if word not in BENDS:
        raise not_one_of(word, BENDS)
    return word


def spacing(word: str) -> str:
    """How far apart the fingers are."""
    if word not in SPACINGS:
        raise not_one_of(word, SPACINGS)
    return word


def thumb(words: str) -> Thumb:
    """Where the thumb is: "out", or a contact such as "touching index and middle"."""
    if words in FREE_THUMBS:
        return Thumb(words)
    place, *names = [word for word in re.split(r"[ ,]+", words) if word not in ("and", "the")] or [words]
    if place not in CONTACT_THUMBS or not names:
        raise not_one_of(words, [*FREE_THUMBS, *(f"{contact} FINGER" for contact in CONTACT_THUMBS)])
    for name in names:
        if name not in FINGERS:
            raise not_one_of(name, FINGERS)
    return Thumb(place, tuple(sorted({FINGERS.index(name) for name in names})))


def direction(words: str) -> Vector:
    """A direction such as "up" or "left-out"."""
    for word in words.split() or [words]:
        if word not in DIRECTIONS:
            raise not_one_of(word, DIRECTIONS, "; join them as in left-out")
    x, y, z = (sum(axis) for axis in zip(*(DIRECTIONS[word] for word in words.split()), strict=True))
    length = math.hypot(x, y, z)
    if not length:
        raise ValueError(f"the directions in {words!r} cancel each other")
    return x / length, y / length, z / length


def directions(value: object) -> Choice[Vector]:
    """A choice of directions."""
    ranges = choice(value, direction)
    if any(cosine(*ends) < -0.95 for ends in ranges):
        raise ValueError(f"{value!r} could go either way round; name the way, as in 'out to left or left to in'")
    return ranges


def cosine(one: Vector, other: Vector) -> float:
    """1 for equal directions, -1 for opposite ones."""
    return sum(a * b for a, b in zip(one, other, strict=True))
