"""Messages and progress bars, which go to stderr, and options that several commands share."""

import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_PATIENCE = 0.7  # Seconds before a bar appears: quick work shows none, and does not wait for the library that draws it.


class Decoder(StrEnum):
    """How scores over time become text."""

    viterbi = "viterbi"
    stabiliser = "stabiliser"


Shots = Annotated[int | None, typer.Option(min=1, help="Use only this many examples of each sign.")]
Seed = Annotated[int, typer.Option(min=0, help="The seed of every random choice.")]
Settings = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting of the method.")]


def say(message: str) -> None:
    """One line on stderr."""
    print(printable(message), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Text whose control characters, as a file name may have, can neither break the line nor steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def parse_settings(pairs: list[str] | None) -> dict[str, object]:
    """The values of --set."""
    for pair in pairs or ():
        if "=" not in pair:
            raise typer.BadParameter(f"expected KEY=VALUE, got {pair!r}", param_hint="--set")
    return {key.strip().lower(): value.strip() for key, _, value in (pair.partition("=") for pair in pairs or ())}


def check_output(path: Path, inputs: list[str], hint: str, folder: bool = False) -> None:
    """Refuse, before any work is done, an output that would destroy an input or cannot be written."""
    if path.exists() and any(Path(each).exists() and path.samefile(each) for each in inputs if not Path(each).is_dir()):
        raise typer.BadParameter(f"{path} is also an input, and would be overwritten", param_hint=hint)
    if path.exists() and path.is_dir() != folder:
        raise typer.BadParameter(f"{path} must be a {'folder' if folder else 'file, not a folder'}", param_hint=hint)


@contextmanager
def progress_bars() -> Iterator[Callable[[str, float], None]]:
    """Yield a function that shows how far each named stage has come, if stderr is a terminal."""
    bars: Progress | None = None
    tasks: dict[str, TaskID] = {}
    drawing, due = threading.Lock(), monotonic() + _PATIENCE if sys.stderr.isatty() else float("inf")

    def show(stage: str, share: float) -> None:
        nonlocal bars
        with drawing:
            if monotonic() < due:
                return
            if bars is None:
                from rich.console import Console
                from rich.progress import Progress

                # Results that go to the terminal are printed above the bars; those that go elsewhere are left alone.
                console = Console(stderr=True, soft_wrap=True)
                bars = Progress(
                    console=console, transient=True, redirect_stdout=sys.stdout.isatty(), refresh_per_second=4
                )
                bars.start()
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage, total=1.0)
            bars.update(tasks[stage], completed=share)

    try:
        yield show
    finally:
        with drawing:
            due = float("inf")
            if bars:
                bars.stop()
