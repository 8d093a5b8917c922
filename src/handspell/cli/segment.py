"""`handspell segment`."""

import argparse
from functools import partial
from pathlib import Path

import handspell
from handspell.cli.arguments import check_output
from handspell.cli.terminal import progress_bars, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("paths", nargs="+", metavar="PATH", help="photos, videos, or folders of them")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder for the masks")
    parser.add_argument("-m", "--model", help="a model from `teach --method segmenter` (default: go by the landmarks)")


def run(arguments: argparse.Namespace) -> int:
    """Write a mask of the hands in each picture."""
    check_output(arguments.output, [], folder=True)
    segmenter, failed = handspell.Segmenter(arguments.model), False
    with progress_bars() as show:
        for result in segmenter.write_all(arguments.paths, arguments.output, partial(show, "Segmenting")):
            if isinstance(result, handspell.InputError):
                failed = True
                say(str(result))
    return int(failed)
