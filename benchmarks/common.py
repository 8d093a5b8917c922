"""What the benchmarks share: where the recordings are, and running the parts that were asked for."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

DATA = Path(os.environ.get("HANDSPELL_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


def row(*cells: object) -> None:
    """Print one row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def run_parts(*parts: Callable[[], None]) -> None:
    """Run the parts named on the command line, or all of them."""
    by_name = {part.__name__: part for part in parts}
    if set(sys.argv[1:]) - set(by_name):
        sys.exit(f"The parts are: {' '.join(by_name)}")
    for name in sys.argv[1:] or by_name:
        print(f"\n{name}: {by_name[name].__doc__}\n", flush=True)
        by_name[name]()
