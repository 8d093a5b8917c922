"""`handspell boxes`."""

import argparse
from functools import partial
from pathlib import Path

import handspell
from handspell.cli.arguments import check_output
from handspell.cli.terminal import progress_bars, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("dataset", metavar="DATASET", help="labelled photos or clips")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="an empty folder to fill")


def run(arguments: argparse.Namespace) -> int:
    """Write a dataset as Pascal VOC, with boxes from the hand tracker where it has none."""
    check_output(arguments.output, [], folder=True)
    with progress_bars() as show:
        problems = handspell.export_boxes(arguments.dataset, arguments.output, partial(show, "Finding hands"))
    for problem in problems:
        say(problem)
    return int(bool(problems))
