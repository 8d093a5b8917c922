"""`handspell spell`."""

import argparse
from pathlib import Path

import handspell
from handspell.cli.arguments import add_rendering, check_output
from handspell.cli.terminal import progress_bars


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("text", nargs="*", metavar="TEXT", help="what to spell (default: the whole alphabet)")
    add("-m", "--model", default="asl", metavar="ALPHABET", help="a bundled name or a description (default: asl)")
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT",
        help=".mp4, .webm, .gif, .png, .glb, .gltf or .md5mesh",
    )
    add("--speed", type=float, default=1.0, help="1 is about a letter a second")
    add("--left", action="store_true", help="use the left hand")
    add("--no-captions", dest="captions", action="store_false", help="leave the text out of a video")
    add_rendering(parser)


def run(arguments: argparse.Namespace) -> int:
    """Show a 3D hand spelling a text, or chart an alphabet."""
    check_output(arguments.output, [arguments.model])
    names = ("size", "speed", "tone", "left", "captions", "renderer")
    options = {name: getattr(arguments, name) for name in names if getattr(arguments, name) is not None}
    with progress_bars() as show:
        text = " ".join(arguments.text) or None
        handspell.spell(
            text, arguments.model, arguments.output, progress=lambda share: show("Rendering", share), **options
        )
    return 0
