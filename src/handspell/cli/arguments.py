"""Arguments and checks that several commands share."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from handspell.cli.terminal import UsageError


def add_decoder(parser: argparse.ArgumentParser) -> None:
    """--decoder."""
    parser.add_argument(
        "--decoder", choices=("viterbi", "stabiliser"), default="viterbi", help="how scores over time become text"
    )


def add_seed(parser: argparse.ArgumentParser) -> None:
    """--seed."""
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="the seed of every random choice")


def add_cluster(parser: argparse.ArgumentParser) -> None:
    """--cluster."""
    parser.add_argument("--cluster", metavar="ADDRESS", help="work on the Ray cluster at HOST:PORT, or auto")


def add_rendering(parser: argparse.ArgumentParser) -> None:
    """--renderer, --size and --tone."""
    parser.add_argument("--renderer", choices=("fast", "cycles"), default="fast", help="cycles needs Blender")
    parser.add_argument("--size", type=int, metavar="PIXELS", help="the height of each picture")
    parser.add_argument("--tone", type=float, help="the skin, from 0 (very light) to 1 (very dark)")


def add_training(parser: argparse.ArgumentParser) -> None:
    """--shots, --seed and --set."""
    parser.add_argument("--shots", type=int, metavar="N", help="use only this many examples of each sign")
    add_seed(parser)
    add_settings(parser)


def add_settings(parser: argparse.ArgumentParser) -> None:
    """--set."""
    parser.add_argument(
        "--set", type=setting, action="append", default=[], metavar="KEY=VALUE", help="a setting of the method"
    )


def setting(pair: str) -> tuple[str, str]:
    """One KEY=VALUE."""
    key, equals, value = pair.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, got {pair!r}")
    return key.strip().lower(), value.strip()


def check_output(path: Path, inputs: Iterable[str], folder: bool = False) -> None:
    """Refuse, before any work is done, an output that would destroy an input or cannot be written."""
    if path.is_file() and any(Path(each).is_file() and path.samefile(each) for each in inputs):
        raise UsageError(f"{path} is also an input, and would be overwritten")
    if path.exists() and path.is_dir() != folder:
        raise UsageError(f"{path} must be a {'folder' if folder else 'file, not a folder'}")
