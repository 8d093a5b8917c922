"""What the benchmarks share: where the recordings are, timing a process, and running the parts that were asked for."""

import atexit
import functools
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import handspell
from handspell.core.files import replacing

if TYPE_CHECKING:
    from handspell.datasets import Dataset, Sample

DATA = Path(os.environ.get("HANDSPELL_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
HANDSPELL = (sys.executable, "-m", "handspell")
PAGE = Path(__file__).resolve().parents[1] / "docs" / "results.md"
_rows: list[str] = []
_TIMER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(status, time.perf_counter() - start, usage.ru_maxrss)
"""


def measure(*command: object, **environment: str) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    # Linux counts a parent's peak memory towards its child's, so a small process stands between.
    timer = [sys.executable, "-S", "-c", _TIMER, *map(str, command)]
    status, seconds, peak = subprocess.run(timer, capture_output=True, env=os.environ | environment).stdout.split()
    if int(status):
        sys.exit(f"failed: {' '.join(map(str, command[:6]))} ...")
    return float(seconds), int(peak) / 1024


def row(*cells: object) -> str:
    """Print one row of a Markdown table."""
    _rows.append(f"| {' | '.join(map(str, cells))} |\n")
    print(_rows[-1], end="", flush=True)
    return _rows[-1]


def run_parts(*parts: Callable[[], None]) -> None:
    """Run the parts named on the command line, or all of them. With --write, their rows go into the results page."""
    by_name, names = {part.__name__: part for part in parts}, [name for name in sys.argv[1:] if name != "--write"]
    if set(names) - set(by_name):
        sys.exit(f"The parts are: {' '.join(by_name)}")
    for name in names or by_name:
        print(f"\n{name}: {by_name[name].__doc__}\n", flush=True)
        _rows.clear()
        by_name[name]()
        if "--write" in sys.argv:
            write_table(f"{Path(sys.argv[0]).name} {name}", _rows)


def write_table(part: str, rows: list[str]) -> None:
    """Replace the body of the table that follows the part's name in the results page."""
    heading = rf"(`{re.escape(part)}`(?:(?!\n\|).)*\n\|[^\n]*\n\|[^\n]*\n)(?:\|[^\n]*\n)*"
    page, count = re.subn(heading, lambda found: found[1] + "".join(rows), PAGE.read_text("utf-8"), count=1, flags=re.S)
    if not count:
        sys.exit(f"{PAGE.name} has no table after `{part}`")
    with replacing(PAGE) as temporary:
        temporary.write_text(page, "utf-8")


@functools.cache
def work() -> Path:
    """A folder for renders and trained models. Name one in HANDSPELL_WORK to keep them from part to part."""
    if chosen := os.environ.get("HANDSPELL_WORK"):
        Path(chosen).mkdir(parents=True, exist_ok=True)
        return Path(chosen)
    atexit.register(shutil.rmtree, folder := Path(tempfile.mkdtemp()))
    return folder


def rendered(name: str, alphabet: str, count: int, **options: object) -> "Dataset":
    """A synthetic dataset."""
    handspell.synthesise(alphabet, work() / name, count, **options)
    return handspell.load_dataset(work() / name)


def trained(name: str, teach: Callable[[], object]) -> Path:
    """The file of a model, which is taught unless an earlier part has done so."""
    if not (path := work() / f"{name}.handspell").is_file():
        start, taught = time.perf_counter(), teach()
        taught.model.save(path)
        epochs = [epoch for curves in taught.curves for epoch in curves.epochs]
        waited = sum(each["waited"] for each in epochs) / (sum(each["seconds"] for each in epochs) or 1)
        print(f"({name}: taught in {time.perf_counter() - start:.0f} s; waited for data {waited:.1%})", flush=True)
    return path


def part_of(dataset: "Dataset", keep: Callable[["Sample"], bool]) -> "Dataset":
    """Some of a dataset's samples."""
    return replace(dataset, samples=[sample for sample in dataset.samples if keep(sample)])
