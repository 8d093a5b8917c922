"""Rows from CSV files as people and spreadsheets save them."""

import csv
import itertools
import math
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import TextIO

from handspell.core import InputError
from handspell.core.labels import from_cell

MAX_BYTES = 1_000_000_000
MAX_LINE = 1_000_000
_LARGEST = 1e10  # Room for times since 1970, in seconds.
HEADER_WITHIN = 30
"""Rows that may stand above the header, such as a title."""


def read_rows(path: Path, errors: str = "strict") -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with its line number. Commas, semicolons, tabs or bars may separate the cells."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: over the limit of {MAX_BYTES:,} bytes for a table")
        with path.open(encoding="utf-8-sig", errors=errors, newline="") as file:
            lines = _lines(file, path)
            head = list(itertools.islice(lines, 2 * HEADER_WITHIN))
            rows = csv.reader(itertools.chain(head, lines), delimiter=_separator(head), skipinitialspace=True)
            for row in rows:
                cells = [from_cell(cell.strip()) for cell in row]
                if any(cells):
                    yield rows.line_num, cells
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it again as 'CSV UTF-8'") from error
    except csv.Error as error:
        raise InputError(f"{path}: not a CSV table ({error})") from error


def _lines(file: TextIO, path: Path) -> Iterator[str]:
    while line := file.readline(MAX_LINE + 1):
        if len(line) > MAX_LINE:
            raise InputError(f"{path}: a line is over the limit of {MAX_LINE:,} characters")
        yield line


def read_columns(
    path: Path, names: Mapping[str, Collection[str]], needed: Collection[str], expected: str
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row below the header that has the `needed` columns, by the keys of `names`; not a repeated header."""
    rows = read_rows(path)
    for _, header in itertools.islice(rows, HEADER_WITHIN):
        if set(needed) <= (columns := find_columns(header, names)).keys():
            break
    else:
        raise InputError(f"{path}: expected a header with the columns {expected}")
    for line, row in rows:
        if row != header:
            yield line, {key: row[index] if index < len(row) else "" for key, index in columns.items()}


def _separator(lines: list[str]) -> str:
    """The separator that most lines have. The comma comes last, since it may also be a decimal mark."""
    bare = [re.sub(r'"[^"]*"', "", line) for line in lines if line.strip()]
    counts = {separator: sum(separator in line for line in bare) for separator in "\t;|,"}
    return next(separator for separator, count in counts.items() if count >= 0.8 * max(counts.values()))


def parse_number(cell: str) -> float:
    """A cell's number, with either decimal mark. Anything else raises ValueError."""
    try:
        number = float(unicodedata.normalize("NFKC", cell).replace(",", ".").replace("−", "-"))
    except ValueError:
        number = math.nan
    if not abs(number) < _LARGEST:
        raise ValueError(f"{cell!r} is not a usable number" if cell else "a number is missing")
    return number


def column_name(cell: str) -> str:
    """A header cell without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", cell.casefold())


def find_columns(header: list[str], names: Mapping[str, Collection[str]]) -> dict[str, int]:
    """Where each column is, given the names that it may go by, best first. Columns that are not there are left out."""
    cells = [column_name(cell) for cell in header]
    found = {key: next((cells.index(name) for name in known if name in cells), None) for key, known in names.items()}
    return {key: index for key, index in found.items() if index is not None}


LABEL_NAMES = ("label", "labels", "class", "classname", "sign", "gesture", "letter", "transcript", "text")
SIGNER_NAMES = (
    "signer",
    "signerid",
    "subject",
    "subjectid",
    "person",
    "participant",
    "participantid",
    "user",
    "userid",
)
