"""`handspell stages`."""

import argparse
from pathlib import Path

import handspell
from handspell.cli.arguments import check_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("photo", metavar="PHOTO", help="a photo, silhouette or depth picture of a hand")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.png", help="the picture to write")
    parser.add_argument("--segmenter", choices=("auto", "skin", "backdrop", "depth", "landmarks"), default="auto")


def run(arguments: argparse.Namespace) -> int:
    """Draw each stage of the contour methods for one photo."""
    check_output(arguments.output, [arguments.photo])
    handspell.draw_stages(arguments.photo, arguments.output, arguments.segmenter)
    return 0
