"""Every command at two sizes, and the cost of a cluster: `python benchmarks/scale.py [PART]...`, on a quiet machine."""

import itertools
import shutil
import sys
import time
from pathlib import Path

from common import DATA, HANDSPELL, measure, row, run_parts, work
from words import load

import handspell
from handspell.media.folders import files_in

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from cluster_helpers import ADDRESS, two_nodes
from test_words import write_pose

_names = (work() / f"output-{number}" for number in itertools.count())


def copies(name: str, count: int) -> Path:
    """Some of a set's files, evenly picked, in their subfolders."""
    files, folder = files_in(DATA / name), work() / f"{name}-{count}"
    for path in files[:: len(files) // count][:count]:
        (target := folder / path.relative_to(DATA / name)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target)
    return folder


def table(count: int) -> Path:
    header, *rows = (DATA / "jsl-stills.csv").read_text("utf-8").splitlines()
    lines = [f"{number}-{line}" for number, line in zip(range(count), itertools.cycle(rows))]
    (path := next(_names).with_suffix(".csv")).write_text("\n".join([header, *lines]), "utf-8")
    return path


def poses(count: int) -> list[Path]:
    clips = [clip for clip in load(DATA / "asl-words", count + 20) if clip["signing"]][:count]
    return [write_pose(next(_names).with_suffix(".pose"), clip) for clip in clips]


def jobs(times: int):
    """Each job's name, its command, and the same in Python."""
    photos, clips, landmarks = (
        copies("hagrid-crops", 150 * times),
        copies("jsl-letter-clips", 2 * times),
        table(1000 * times),
    )
    frames, words, text = copies("asl-boxes-yolo", 15 * times), poses(10 * times), "hello" * times

    def reading(source: Path, model: str):
        return ("read", source, "-m", model), lambda: list(handspell.Reader(model).read_all(source))

    def new(suffix: str = "") -> Path:
        return next(_names).with_suffix(suffix)

    yield "`read`, 150 photos", *reading(photos, "gestures")
    yield "`read`, 2 clips", *reading(clips, "jsl")
    yield "`read`, 1,000 table rows", *reading(landmarks, "jsl")
    yield (
        "`lookup`, 10 .pose files",
        ("lookup", *words),
        lambda: list(map(handspell.Lexicon("asl-starter").lookup, words)),
    )
    handspell.datasets.with_hands(
        handspell.load_dataset(photos)
    )  # So that the command and the call find the same cache.
    yield "`teach`, 150 photos", ("teach", photos, "-o", new()), lambda: handspell.teach(photos)
    yield (
        "`evaluate -m`, 150 photos",
        ("evaluate", photos, "-m", "gestures"),
        lambda: handspell.evaluate(photos, model="gestures").summary(),
    )
    yield (
        "`tune linear`, 150 photos",
        ("tune", photos, "--method", "linear", "-o", new()),
        lambda: handspell.tune(photos, "linear"),
    )
    yield "`boxes`, 150 photos", ("boxes", photos, "-o", new()), lambda: handspell.export_boxes(photos, new())
    yield (
        "`segment`, 15 photos",
        ("segment", frames, "-o", new()),
        lambda: list(handspell.Segmenter().write_all([frames], new())),
    )
    count = 200 * times
    yield (
        "`synth`, 200 stills",
        ("synth", "asl", "-o", new(), "--count", count),
        lambda: handspell.synthesise("asl", new(), count),
    )
    yield "`spell`, 5 letters", ("spell", text, "-o", new(".mp4")), lambda: handspell.spell(text, "asl", new(".mp4"))


def commands() -> None:
    """seconds by the command and in a running Python, and the command's memory; then all at ten times the input"""
    cells: dict[str, list[str]] = {}
    for times in (1, 10):
        for name, command, call in jobs(times):
            if times == 1:
                call()  # Imports and compiling.
            start = time.perf_counter()
            call()
            own, (seconds, peak) = time.perf_counter() - start, measure(*HANDSPELL, *command)
            cells.setdefault(name, []).extend([f"{seconds:.1f} s", f"{own:.2f} s", f"{peak:.0f} MB"])
    for name, each in cells.items():
        row(name, *each)


def cluster() -> None:
    """`read` on two local cores, and on two one-core Ray nodes; what the cluster adds for each further file"""
    with two_nodes() as (inside, _):
        for name, model, counts in (("nus2", "gestures", (100, 1500)), ("jsl-letter-clips", "jsl", (4, 49))):
            extra = []
            for count in counts:
                command = (*inside, *HANDSPELL, "read", copies(name, count), "-m", model)
                near, far = (measure(*command, *more)[0] for more in ((), ("--cluster", ADDRESS)))
                extra.append(far - near)
                each = f"{1000 * (extra[-1] - extra[0]) / (count - counts[0]):.1f} ms" if len(extra) > 1 else ""
                row(f"{count:,} of {name}", f"{near:.1f} s", f"{far:.1f} s", each)


if __name__ == "__main__":
    run_parts(commands, cluster)
