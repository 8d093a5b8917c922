"""Reading a description from TOML. docs/notation.md is the reference."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, cast, get_args

from handspell.core import DescriptionError
from handspell.core.labels import clean_label
from handspell.notation import values
from handspell.notation.description import FINGERS, Description, Form, Kind, Posture, Step, Vector

FORMAT = 1
MAX_BYTES = 2_000_000
MAX_FORMS = 64
MAX_STEPS = 32
MAX_LIKES = 17

Table: TypeAlias = dict[str, Any]

_FOLDER = Path(__file__).parent / "alphabets"
_DEFAULTS: Table = dict.fromkeys(FINGERS, "closed") | {
    "spacing": "natural",
    "thumb": "across",
    "palm": "out",
    "points": "up",
}
_POSTURE_KEYS = ("fingers", *_DEFAULTS, "wrist")
_FORM_KEYS = (*_POSTURE_KEYS, "movement", "other hand")
_SIGN_KEYS = (*_FORM_KEYS, "like", "variants", "after")
_REACHES = {"short": 0.5, "medium": 1.0, "long": 1.6}
# Wrist movements, as the turns (nod, twist, wave) that the hand passes through.
_TURNS: dict[str, list[Vector]] = {
    "nod": [(55, 0, 0)],
    "twist": [(0, 55, 0), (0, -20, 0), (0, 45, 0)],
    "wave": [(0, 0, 25), (0, 0, -20), (0, 0, 20)],
}
_CIRCLE = ("right-down", "left-down", "left-up", "right-up")


def bundled_description(name: str) -> Path | None:
    """The file of a bundled description, if there is one of that name."""
    return next((path for path in _FOLDER.glob("*.toml") if path.stem == name.casefold()), None)


def find_description(alphabet: Description | str | os.PathLike[str]) -> Description:
    """A description, given by a bundled name or a file."""
    if isinstance(alphabet, Description):
        return alphabet
    path = (bundled_description(alphabet) if isinstance(alphabet, str) else None) or Path(alphabet)
    if path.suffix.lower() != ".toml":
        names = ", ".join(sorted(each.stem for each in _FOLDER.glob("*.toml")))
        raise DescriptionError(f"{alphabet}: not a description; name a .toml file or one of {names}")
    return load_description(path)


def load_description(path: Path) -> Description:
    """Read a description file."""
    return parse_description(read_text(path), str(path))


def read_text(path: Path) -> str:
    """The text of a file in the notation."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise DescriptionError(f"{path}: over the limit of {MAX_BYTES:,} bytes for a description")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise DescriptionError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise DescriptionError(f"{path}: not UTF-8 text; save it again as UTF-8") from error


def parse_description(text: str | Table, source: str = "description") -> Description:
    """Read a description. A mistake is reported with its sign, its key and the allowed values."""
    given = read_toml(text, source) if isinstance(text, str) else text
    with _at(source):
        top = _table(given, ("format", "name", "kind", "signs"))
        if top.get("format", FORMAT) != FORMAT:
            raise ValueError(f"its format is {top['format']!r}, and this handspell reads format {FORMAT}; upgrade")
        if not isinstance(top.get("signs"), dict) or not top["signs"]:
            raise ValueError('it describes no sign; start one with a line such as [signs."A"]')
        tables = {clean_label(label): table for label, table in top["signs"].items()}
        if "" in tables or len(tables) < len(top["signs"]):
            raise ValueError("every sign needs a name of its own")
        with _at("kind"):
            kind = values.tidy(str(top.get("kind", default_kind(list(tables)))))
            if kind not in get_args(Kind):
                raise values.not_one_of(kind, get_args(Kind))
        signs, after = {}, {}
        for label in tables:
            with _at(f"sign {label!r}"):
                signs[label] = tuple(dict.fromkeys(_form(table) for table in _expand(label, tables, ())))
                if len({bool(form.steps) for form in signs[label]}) > 1:
                    raise ValueError("some of its variants move and some do not; all must, or none")
                if before := _after(_table(tables[label], _SIGN_KEYS).get("after", []), tables):
                    after[label] = before
        return Description(str(top.get("name", Path(source).stem)), cast(Kind, kind), signs, after)


def parse_movement(words: str) -> Form:
    """Any hand making a movement such as "down, short left". A mistake raises ValueError."""
    return Form(_posture(_DEFAULTS), _steps(_DEFAULTS | {"movement": words}))


def default_kind(labels: list[str]) -> Kind:
    """Single characters spell words; longer labels are words themselves."""
    return "letters" if all(len(label) == 1 for label in labels) else "words"


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, DescriptionError) as error:
        raise DescriptionError(f"{place}: {error}") from None


def read_toml(text: str, source: str) -> Table:
    """The tables of a TOML text, or an error that says how they are written."""
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise DescriptionError(f"{source}: it is nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        advice = 'Values, and names of signs other than A-Z, need straight quotes: [signs."あ"], thumb = "out"'
        raise DescriptionError(f"{source}: {error}. {advice}") from None
    except ValueError:
        raise DescriptionError(f"{source}: a number in it is far too long") from None


def _table(value: object, allowed: tuple[str, ...]) -> Table:
    """A table with tidy keys, in which `fingers` has been spelled out."""
    if not isinstance(value, dict):
        raise ValueError(f"expected keys with values, got {value!r}")
    table = {values.tidy(key): item for key, item in value.items()}
    if len(table) < len(value):
        raise ValueError("a key is given twice, in different spellings")
    for key in table:
        if key not in allowed:
            raise values.not_one_of(key, allowed)
    if "fingers" in table:
        with _at("fingers"):
            values.choice(table["fingers"], values.bend)
        return dict.fromkeys(FINGERS, table.pop("fingers")) | table
    return table


def _expand(label: str, tables: Table, through: tuple[str, ...]) -> list[Table]:
    """Every form of a sign as a full table, with `like` and `variants` applied."""
    table = _table(tables[label], _SIGN_KEYS)
    table.pop("after", None)
    bases = [_DEFAULTS]
    if "like" in table:
        with _at("like"):
            model = clean_label(str(table.pop("like")))
            if model not in tables:
                raise values.not_one_of(model, tables)
            if model in through:
                raise ValueError(f"{model!r} leads round in a circle")
            if len(through) >= MAX_LIKES:
                raise ValueError(f"over the limit of {MAX_LIKES} signs that are each like the next")
            bases = _expand(model, tables, (*through, label))
    with _at("variants"):
        listed = table.pop("variants", [])
        variants = [_table(each, _FORM_KEYS) for each in (listed if isinstance(listed, list) else [listed])]
    if len(bases) * (len(variants) + 1) > MAX_FORMS:
        raise ValueError(f"over the limit of {MAX_FORMS} variants")
    return [base | table | variant for base in bases for variant in [{}, *variants]]


def _after(value: object, tables: Table) -> tuple[str, ...]:
    with _at("after"):
        labels = tuple(clean_label(str(each)) for each in (value if isinstance(value, list) else str(value).split()))
        for label in labels:
            if label not in tables:
                raise values.not_one_of(label, tables)
        return labels


def _form(table: Table) -> Form:
    start = _posture(table)
    with _at("movement"):
        steps = _steps(table)
    with _at("other_hand"):
        other = table.get("other hand")
        if isinstance(other, str):
            if values.tidy(other) != "same":
                raise values.not_one_of(other, ["same"], ", or keys such as { fingers = 'straight' }")
            return Form(start, steps, start)
        return Form(start, steps, None if other is None else _posture(_DEFAULTS | _table(other, _POSTURE_KEYS)))


def _posture(table: Table) -> Posture:
    read: Table = {}
    readers = dict.fromkeys(FINGERS, values.bend) | {"spacing": values.spacing, "thumb": values.thumb}
    angles = {}
    for key in _DEFAULTS:
        with _at(key):
            angles[key] = values.degrees(table[key], 5) if key in ("thumb", *FINGERS) else ()
            words = ("out" if key == "thumb" else "straight") if angles[key] else table[key]
            read[key] = values.choice(words, readers[key]) if key in readers else values.directions(words)
    with _at("wrist"):
        if not (wrist := values.degrees(table.get("wrist"), 3)) and "wrist" in table:
            raise ValueError("expected degrees of nod, twist and wave, as in [20, 0, 0]")
    palms, points = ([end for ends in read[key] for end in ends] for key in ("palm", "points"))
    if all(abs(values.cosine(palm, point)) > 0.9 for palm in palms for point in points):
        raise ValueError(
            f"the palm cannot face {table['palm']!r} while the hand points {table['points']!r}: "
            "the two are at right angles, so set both"
        )
    fingers = tuple(read[finger] for finger in FINGERS)
    digits = tuple(angles[digit] for digit in ("thumb", *FINGERS))
    return Posture(fingers, read["spacing"], read["thumb"], read["palm"], read["points"], digits, wrist)


def _steps(table: Table) -> tuple[Step, ...]:
    movement = table.get("movement", [])
    steps: list[Step] = []
    for item in movement if isinstance(movement, list) else [movement]:
        if isinstance(item, str):
            for words in re.split(r"\s*(?:,\s*then\b|,|\bthen\b)\s*", values.tidy(item)):
                steps += _named_steps(words, _posture(table))
        else:
            changes = _table(item, (*_POSTURE_KEYS, "go"))
            go = changes.pop("go", None)
            table = table | changes
            posture = _posture(table)
            steps += _named_steps(values.tidy(str(go)), posture) if go else [Step(posture)]
    if len(steps) > MAX_STEPS:
        raise ValueError(f"over the limit of {MAX_STEPS} strokes")
    return tuple(steps)


def _named_steps(words: str, posture: Posture) -> list[Step]:
    """One stroke such as "short down-left", or a named movement such as "twist"."""
    first, _, rest = words.partition(" ")
    reach, words = (_REACHES[first], rest) if first in _REACHES else (1.0, words)
    if words == "none":
        return []
    if words in _TURNS:
        return [Step(posture, turn=(reach * nod, reach * twist, reach * wave)) for nod, twist, wave in _TURNS[words]]
    if words == "circle":
        quarter = Step(posture, reach=0.6 * reach)
        return [replace(quarter, go=values.directions(direction)) for direction in _CIRCLE]
    try:
        return [Step(posture, values.directions(words), reach)]
    except ValueError as error:
        raise ValueError(f"{error}; or {', '.join(_TURNS)}, circle; short or long may come first") from None
