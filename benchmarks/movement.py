"""The 3D network's figures in docs/results.md: `python benchmarks/movement.py [PART]...`."""

import time

import numpy as np
from common import DATA, part_of, rendered, row, run_parts, trained

import handspell
from handspell.media.videos import Video


def network(name: str, *sources, **settings):
    settings = {"validation": 0} | settings
    return trained(name, lambda: handspell.teach(*sources, method="mobilenet3d", settings=settings))


def ukrainian(dimensions: int):
    clips = rendered("ukrainian-990-clips", "ukrainian", 990, clips=True, size=128)
    more = rendered("ukrainian-990-clips-2", "ukrainian", 990, clips=True, size=128, seed=2)
    return network(f"ukrainian-more-{dimensions}d", clips, more, epochs=4, dimensions=dimensions)


def synthetic() -> None:
    """rendered Ukrainian clips of unseen hands (macro F1; with test-only augmentations; of those, moving letters)"""
    unseen = rendered("ukrainian-198-clips-1", "ukrainian", 198, clips=True, size=128, seed=1)
    moving = {sign.label for sign in handspell.load_model("ukrainian").manifest.signs if sign.movement is not None}
    for name, model in (("3D", ukrainian(3)), ("2D", ukrainian(2)), ("bundled landmarks", "ukrainian")):
        result = handspell.evaluate(unseen, model=model, robustness=["reserved"])
        summary, changed = result.summary(), result.robustness["reserved"]
        on_moving = np.mean([each.right for each in changed if each.expected in moving])
        row(
            name,
            f"{summary['macro_f1']:.3f}",
            f"{summary['robustness']['reserved']['macro_f1']:.3f}",
            f"{on_moving:.1%}",
        )


def robustness() -> None:
    """the 3D network under each augmentation, on two clips of each letter (accuracy, hands not found)"""
    unseen = rendered("ukrainian-198-clips-1", "ukrainian", 198, clips=True, size=128, seed=1)
    some = part_of(unseen, lambda sample: int(sample.path.stem) < 66)
    for name, each in handspell.evaluate(some, model=ukrainian(3), robustness=True).summary()["robustness"].items():
        row(name, f"{each['accuracy']:.1%}", each["misses"])


def real() -> None:
    """asl-letter-clips with each signer left out (macro F1, accuracy)"""
    made = rendered("asl-312-clips", "asl", 312, clips=True, size=128)
    for title, also, epochs in (("real clips alone", [], 4), ("with 312 rendered clips", [made], 10)):
        settings = {"validation": 0, "epochs": epochs, "steps": 30}
        result = handspell.evaluate(DATA / "asl-letter-clips", method="mobilenet3d", also=also, settings=settings)
        row(title, f"{result.summary()['macro_f1']:.3f}", f"{result.accuracy:.1%}")


def speed() -> None:
    """frames a second on the asl-spelling clips, decoding and tracking included, one clip at a time"""
    reader, paths, frames = handspell.Reader(ukrainian(3)), sorted((DATA / "asl-spelling").glob("*.mp4"))[:8], 0
    for path in paths:
        with Video(path) as video:
            frames += sum(1 for _ in video.frames())
    start = time.perf_counter()
    for path in paths:
        reader.read(path)
    row("frames of real video, read from end to end", f"{frames / (time.perf_counter() - start):.0f}")
    exported = reader.model.classifier.network
    start = time.perf_counter()
    for _ in range(200):
        exported(np.zeros(exported.shape, np.uint8))
    row("windows, by the network alone", f"{200 / (time.perf_counter() - start):.0f}")


if __name__ == "__main__":
    run_parts(synthetic, robustness, real, speed)
