"""`handspell demo`."""

import argparse
from contextlib import nullcontext
from pathlib import Path

import handspell
from handspell.cli.terminal import say

CLIP = Path(__file__).with_suffix(".mp4")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "--overlay", type=Path, metavar="OUT", help="a video or GIF to write, with the results drawn on"
    )


def run(arguments: argparse.Namespace) -> int:
    """Read a short rendered clip that comes with handspell."""
    say(f"Reading a rendered hand that spells in ASL: handspell read {CLIP} -m asl")
    with handspell.Overlay(arguments.overlay) if arguments.overlay else nullcontext() as overlay:
        reading = handspell.Reader("asl").read(CLIP, overlay.draw if overlay else None)
    for sign in (sign for sign in reading.signs if sign.label):
        say(f"  {sign.start:4.1f} to {sign.end:4.1f} s  {sign.label}  {sign.score:4.0%}")
    print(reading.text)
    return 0
