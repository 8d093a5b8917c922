"""`handspell synth`."""

import argparse
from functools import partial
from pathlib import Path

import handspell
from handspell.cli.arguments import add_cluster, add_rendering, add_seed, check_output
from handspell.cli.terminal import progress_bars


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("alphabet", metavar="ALPHABET", help="a bundled name or a description")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder to fill")
    add("--count", type=int, required=True, metavar="N", help="how many pictures or clips in all")
    add("--clips", action="store_true", help="render clips, which also show the signs that move")
    add("--hands", type=int, default=1, metavar="N", help="signs in each picture")
    add("--steps", type=int, metavar="N", help="pictures of each realisation (default: 1, or 10 with cycles)")
    add("--depth", action="store_true", help="also write 16-bit depth pictures")
    add("--back-light", action=argparse.BooleanOptionalAction, help="always or never (default: sometimes)")
    add("--overwrite", action="store_true", help="replace a dataset that synth made earlier")
    add("--refine", metavar="MODEL", help="pass each picture through a model from `teach --method cyclegan`")
    add_cluster(parser)
    add_seed(parser)
    add_rendering(parser)


def run(arguments: argparse.Namespace) -> int:
    """Render a labelled dataset from a description."""
    check_output(arguments.output, [], folder=True)
    names = ("seed", "size", "clips", "hands", "steps", "renderer", "depth", "back_light", "tone", "overwrite")
    options = {name: getattr(arguments, name) for name in (*names, "refine", "cluster")}
    with progress_bars() as show:
        progress = partial(show, "Rendering")
        handspell.synthesise(arguments.alphabet, arguments.output, arguments.count, progress=progress, **options)
    return 0
