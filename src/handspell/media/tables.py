"""Landmark tables: hands that have already been found, one to a row. docs/datasets.md gives the layouts."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handspell.core import Floats, Hand, InputError, Sighting
from handspell.core.labels import clean_label
from handspell.core.landmarks import COUNT
from handspell.media.delimited import (
    HEADER_WITHIN,
    LABEL_NAMES,
    SIGNER_NAMES,
    column_name,
    find_columns,
    parse_number,
    read_rows,
)

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".txt"})
_NAMES = {
    "clip": ("clip", "clipid", "sequence", "sequenceid", "video"),
    "label": LABEL_NAMES,
    "signer": SIGNER_NAMES,
    "time": ("time", "times", "seconds", "timeseconds"),
    "hand": ("hand", "handid"),
}
_MISSING = frozenset({"", "nan", "na", "n/a", "#n/a", "null", "none"})


@dataclass(frozen=True, eq=False)
class TableClip:
    """The rows of a table that share a clip id."""

    name: str
    label: str
    signer: str
    sightings: list[Sighting]


@dataclass(frozen=True)
class _Layout:
    columns: dict[str, int]
    coordinates: list[int]
    has_header: bool = True


def is_table(path: Path) -> bool:
    """Whether a CSV file holds landmarks, rather than a list of files."""
    return any(_layout(row, path) for _, row in itertools.islice(read_rows(path), HEADER_WITHIN))


def read_table(path: Path) -> list[TableClip]:
    """A table's clips, in the order in which they first appear."""
    clips: dict[str, tuple[str, str, dict[float, list[Hand]], dict[str, int]]] = {}
    layout, rows = _find_layout(path)
    for number, (line, row) in enumerate(rows, start=1):
        try:
            if len(row) <= max(layout.coordinates):
                raise ValueError(f"it has {len(row)} cells, where {max(layout.coordinates) + 1} are needed")
            cells = {key: row[index] if index < len(row) else "" for key, index in layout.columns.items()}
            name, label = cells.get("clip", str(number)), clean_label(cells.get("label", ""))
            if not name:
                raise ValueError("its clip is empty; every row needs its clip's id")
            known_label, _, frames, ids = clips.setdefault(name, (label, cells.get("signer", ""), {}, {}))
            if label not in ("", known_label):
                raise ValueError(f"clip {name!r} is labelled both {known_label!r} and {label!r}")
            if frames and "time" not in cells:
                raise ValueError(f"clip {name!r} has several rows, so the table needs a time column, in seconds")
            hands = frames.setdefault(parse_number(cells.get("time", "0")), [])
            if (points := _points([row[index] for index in layout.coordinates])) is not None:
                key = ids.setdefault(cells.get("hand", ""), len(ids))
                if any(hand.id == key for hand in hands):
                    raise ValueError(f"clip {name!r} has two rows for one time; name each hand in a hand column")
                hands.append(Hand(points, id=key))
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    if not clips:
        raise InputError(f"{path}: the table has no rows")
    return [
        TableClip(name, label, signer, sorted(frames.items())) for name, (label, signer, frames, _) in clips.items()
    ]


def _find_layout(path: Path) -> tuple[_Layout, Iterator[tuple[int, list[str]]]]:
    rows = read_rows(path)
    for line, row in itertools.islice(rows, HEADER_WITHIN):
        if layout := _layout(row, path):
            # Joined files repeat their header.
            body = (
                (each for each in rows if each[1] != row) if layout.has_header else itertools.chain([(line, row)], rows)
            )
            return layout, body
    raise InputError(
        f"{path}: not a landmark table: expected columns x0, y0 to x20, y20, or a label and 42 or 63 numbers"
    )


def _layout(row: list[str], path: Path) -> _Layout | None:
    """How to read a table that starts with this row, if one can."""
    named = {}
    for index, cell in enumerate(row):
        if match := re.fullmatch(r"([xyz])(\d{1,2})|(?:lm|landmark|point|p)?(\d{1,2})([xyz])", column_name(cell)):
            named[match[1] or match[4], int(match[2] or match[3])] = index
    for first, axes in itertools.product((0, 1), ("xyz", "xy")):
        wanted = [(axis, joint) for joint in range(first, first + COUNT) for axis in axes]
        if all(key in named for key in wanted):
            return _Layout(find_columns(row, _NAMES), [named[key] for key in wanted])
    if len(named) > COUNT:
        absent = [f"{axis}{joint}" for joint in range(COUNT) for axis in "xy" if (axis, joint) not in named]
        raise InputError(f"{path}: the landmark table has no column {', '.join(absent)}")
    while row and not row[-1]:
        row = row[:-1]
    if len(row) in (2 * COUNT + 1, 3 * COUNT + 1) and sum(map(_is_number, row)) >= len(row) - 1:
        if row[1:] == [str(number) for number in range(len(row) - 1)]:  # pandas numbers its columns.
            return _Layout({"label": 0}, list(range(1, len(row))))
        if row[:-1] == [str(number) for number in range(len(row) - 1)]:
            return _Layout({"label": len(row) - 1}, list(range(len(row) - 1)))
        label = 0 if _is_number(row[-1]) else len(row) - 1
        return _Layout({"label": label}, [index for index in range(len(row)) if index != label], has_header=False)
    return None


def _points(cells: list[str]) -> Floats | None:
    """One hand's (21, 3) landmarks, or None for a row that records no hand."""
    if all(cell.casefold() in _MISSING for cell in cells):
        return None
    points = np.zeros((COUNT, 3))
    points[:, : len(cells) // COUNT] = np.reshape([parse_number(cell) for cell in cells], (COUNT, -1))
    return None if (points[:, :2] == points[0, :2]).all() else points  # Tutorials write zeros where there was no hand.


def _is_number(cell: str) -> bool:
    try:
        parse_number(cell)
    except ValueError:
        return False
    return True
