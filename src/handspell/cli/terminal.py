"""Messages and progress bars, which go to stderr."""

import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_PATIENCE = 0.7  # Seconds before a bar appears: quick work shows none, and does not wait for the library that draws it.


class UsageError(Exception):
    """The arguments do not go together."""


def say(message: str) -> None:
    """One line on stderr."""
    print(printable(message), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Text whose control characters, as a file name may have, can neither break the line nor steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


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
