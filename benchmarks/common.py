"""What the benchmarks share: where the recordings are, timing a process, and running the parts that were asked for."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

DATA = Path(os.environ.get("HANDSPELL_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
HANDSPELL = (sys.executable, "-m", "handspell")


def measure(*command: object, **environment: str) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(list(map(str, command)), stdout=quiet, stderr=quiet, env=os.environ | environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command[:6]))} ...")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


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
