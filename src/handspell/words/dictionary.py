"""Dictionaries: a row of elements for each word. docs/words.md gives the columns."""

import difflib
import functools
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from handspell.core import DescriptionError, InputError
from handspell.core.labels import clean_label, fold
from handspell.media.delimited import HEADER_WITHIN, column_name, read_rows
from handspell.notation import find_description, values
from handspell.notation.parsing import parse_description, read_text, read_toml
from handspell.words import asl_lex
from handspell.words.movements import KINDS, paths_of
from handspell.words.places import PLACES
from handspell.words.shapes import Shapes, inventory

MAX_ENTRIES = 100_000
SHAPE_ELEMENTS = ("shape", "other shape", "end shape")
_CORE = (*SHAPE_ELEMENTS, "palm", "place", "movement", "hands")
_STARTER = "asl-starter"
_COLUMNS = {"gloss": "word", "handshape": "shape", "handtype": "shape", "palmdirection": "palm", "location": "place"}
_COLUMNS |= {"position": "place", "motion": "movement", "othershape": "other shape", "endshape": "end shape"}
_IGNORED = ("note", "notes", "comment", "comments", "remarks", "")


@dataclass(frozen=True, eq=False)
class Entry:
    """One way of signing a word. An element that the dictionary leaves open is absent."""

    word: str
    elements: dict[str, str]


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Entries, and the hand shapes that they use beyond the usual ones."""

    name: str
    entries: tuple[Entry, ...]
    shapes: Shapes = field(default_factory=dict)

    def only(self, words: Iterable[str]) -> "Dictionary":
        """The entries of some words."""
        rows = sorted({row for word in words for row in self.rows_of(word)})
        return Dictionary(self.name, tuple(self.entries[row] for row in rows), self.shapes)

    def rows_of(self, word: str) -> list[int]:
        """Where a word's entries are, whatever its letter case."""
        return self._rows.get(fold(clean_label(word)), [])

    @functools.cached_property
    def _rows(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, entry in enumerate(self.entries):
            rows.setdefault(fold(entry.word), []).append(row)
        return rows


def load_dictionary(location: Dictionary | str | os.PathLike[str]) -> Dictionary:
    """Read "asl-starter", a CSV or TOML file in our notation, or ASL-LEX's CSV."""
    if isinstance(location, Dictionary):
        return location
    path = Path(__file__).with_name(f"{_STARTER}.csv") if location == _STARTER else Path(location)
    if not path.is_file():
        raise InputError(f"{path}: no such file; the bundled dictionary is {_STARTER}")
    shapes: Shapes = {}
    rows = (
        _toml_rows(path, shapes)
        if path.suffix.lower() == ".toml"
        else asl_lex.rows(path)
        if asl_lex.is_it(path)
        else _csv_rows(path)
    )
    entries = []
    for place, row in itertools.islice(rows, MAX_ENTRIES + 1):
        cells = {_COLUMNS.get(column_name(key), column_name(key)): value for key, value in row.items() if value}
        if not (word := clean_label(cells.pop("word", ""))):
            raise DescriptionError(f"{path}, {place}: it has no word")
        elements = {}
        for key in (key for key in cells if key not in _IGNORED):
            try:
                elements[key] = _checked(key, cells[key], shapes)
            except ValueError as error:
                raise DescriptionError(f"{path}, {place}: word {word!r}: {key}: {error}") from None
        if not elements.keys() & {"shape", "place", "movement"}:
            raise DescriptionError(f"{path}, {place}: word {word!r} needs a shape, a place or a movement")
        entries.append(Entry(word, elements))
    if not 0 < len(entries) <= MAX_ENTRIES:
        raise DescriptionError(f"{path}: a dictionary must have from 1 to {MAX_ENTRIES:,} words")
    return Dictionary(path.stem, tuple(entries), shapes)


def _csv_rows(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    rows = read_rows(path)
    for _, header in itertools.islice(rows, HEADER_WITHIN):
        if {"word", "gloss"} & set(map(column_name, header)) and sum(map(bool, header)) > 1:
            break
    else:
        raise DescriptionError(f"{path}: expected a header with the columns word, shape, place and movement")
    for line, row in rows:
        if any(row[len(header) :]):
            raise DescriptionError(
                f"{path}, line {line}: more cells than the header has; put quotes round one with commas"
            )
        if row != header:
            yield f"line {line}", dict(zip(header, row, strict=False))


def _toml_rows(path: Path, shapes: Shapes) -> Iterator[tuple[str, dict[str, str]]]:
    """Also adds the file's own shapes, which are its [signs], to `shapes`."""
    tables = read_toml(read_text(path), str(path))
    if "signs" in tables:
        shapes |= parse_description({"signs": tables["signs"]}, str(path)).signs
    if not isinstance(words := tables.get("words"), dict):
        raise DescriptionError(f"{path}: it has no words; start one with a line such as [words.hello]")
    for word, ways in words.items():
        for table in ways if isinstance(ways, list) else [ways]:
            if not isinstance(table, dict):
                raise DescriptionError(f"{path}: word {word!r}: expected keys with values, got {table!r}")
            cells = {
                key: ", ".join(map(str, each)) if isinstance(each, list) else str(each) for key, each in table.items()
            }
            yield "[words]", cells | {"word": word}


def _checked(key: str, written: str, shapes: Shapes) -> str:
    written = re.sub(r"^(\d)[.,]0+$", r"\1", written)  # A column with gaps comes out of pandas as 1.0 and 2.0.
    value = values.tidy(written)
    if key not in _CORE and _is_misspelt(key):
        raise values.not_one_of(key, _CORE, "; a further column needs a name less like these")
    if key in SHAPE_ELEMENTS:
        return _shape(written, shapes)
    if key == "place" and value not in PLACES:
        raise values.not_one_of(value, PLACES)
    if key == "hands" and value not in ("1", "2"):
        raise values.not_one_of(value, ("1", "2"))
    if key == "palm":
        values.directions(value)
    if key == "movement":
        _check_movement(value)
    return value


@functools.lru_cache(maxsize=1024)
def _is_misspelt(column: str) -> bool:
    return bool(difflib.get_close_matches(column, _CORE, cutoff=0.8))


@functools.lru_cache(maxsize=1024)
def _check_movement(value: str) -> None:
    try:
        paths_of(value)
    except ValueError as error:
        raise ValueError(f"{error}; or none, {', '.join(KINDS)}; any may end in 'repeated'") from None


@functools.cache
def _usual_shapes() -> dict[str, str]:
    return {values.tidy(name): name for name in inventory()}


def _shape(written: str, shapes: Shapes) -> str:
    """The name of a shape: the dictionary's own, a usual one, or a kana's, which is then added to `shapes`."""
    name = clean_label(written)
    if known := (
        {values.tidy(each): each for each in shapes}.get(values.tidy(name)) or _usual_shapes().get(values.tidy(name))
    ):
        return known
    if len(name) == 1 and fold(name) in (kana := find_description("jsl").signs):
        shapes[fold(name)] = kana[fold(name)]
        return fold(name)
    raise values.not_one_of(name, [*shapes, *inventory()], ", or a kana for its hand shape")
