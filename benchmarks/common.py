"""What the benchmarks share: where the recordings are, timing a process, and running the parts that were asked for."""

import atexit
import functools
import os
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

if TYPE_CHECKING:
    from handspell.datasets import Dataset, Sample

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
