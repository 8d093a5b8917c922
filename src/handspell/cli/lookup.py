"""`handspell lookup`."""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import handspell
from handspell.cli.terminal import UsageError, printable, progress_bars, say

if TYPE_CHECKING:
    from handspell.words.lexicon import Lookup


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="videos, .pose files, depth recordings, or folders of them")
    add("--dictionary", default="asl-starter", metavar="FILE", help="CSV, TOML or ASL-LEX (default: asl-starter)")
    add("--elements", metavar="MODEL", help="element models from `handspell teach --dictionary`")
    add("--examples", metavar="DIR", help="example clips of some or all of the words")
    add("--shapes", choices=("landmarks", "wedges", "template"), default="landmarks", help="how shapes are recognised")
    add("--top", type=int, default=10, metavar="N", help="how many words to list")
    add("--json", action="store_true", help="print a line of JSON for each input")


def run(arguments: argparse.Namespace) -> int:
    """Look word signs up in a dictionary."""
    from handspell.core import InputError

    if arguments.top < 1:
        raise UsageError("--top must be 1 or more")
    dictionary = handspell.load_dictionary(arguments.dictionary)
    with progress_bars() as show:
        reading = partial(show, "Reading examples")
        examples, problems = handspell.read_recordings(arguments.examples, reading) if arguments.examples else ([], [])
    for problem in problems:
        say(problem)
    lexicon = handspell.Lexicon(dictionary, elements=arguments.elements, examples=examples, shapes=arguments.shapes)
    for source in (each for path in arguments.paths for each in _inputs(Path(path))):
        try:
            found = lexicon.lookup(source, arguments.top)
        except InputError as error:
            problems.append(str(error))
            say(str(error))
            continue
        if arguments.json:
            print(json.dumps({"source": str(source), **asdict(found)}, ensure_ascii=False), flush=True)
        else:
            print(*map(printable, (str(source), *_table(found))), sep="\n", flush=True)
    return int(bool(problems))


def _inputs(path: Path) -> list[Path]:
    from handspell.media.folders import files_in
    from handspell.words.depth import JOINTS
    from handspell.words.inputs import SUFFIXES

    files = files_in(path, SUFFIXES | {".csv"}) if path.is_dir() else []
    return [
        file.parent if file.name == JOINTS else file
        for file in files
        if file.suffix.lower() != ".csv" or file.name == JOINTS
    ] or [path]


def _table(found: Lookup) -> list[str]:
    keys = [
        key for key in ("shape", "palm", "place", "movement", "hands") if any(key in m.entry for m in found.matches)
    ]
    rows = [["", "score", *keys], ["seen", "", *(found.seen.get(key, "?") for key in keys)]]
    for rank, match in enumerate(found.matches, start=1):
        rows.append([f"{rank}. {match.word}", f"{match.score:.1f}", *(match.entry.get(key, "") for key in keys)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows
    ]
