"""The accuracy figures of docs/results.md: `python benchmarks/accuracy.py [PART]...`."""

import os
import string
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import DATA, row, run_parts, work

import handspell
from handspell.datasets import Dataset, with_hands
from handspell.hands.sighting import Sight
from handspell.media.videos import Video
from handspell.runtime.parallel import in_order
from handspell.spelling.stills import still_signs

sys.path.append(str(Path(__file__).resolve().parents[1] / "tools"))
from build_models import build

STILL_LETTERS = sorted(set(string.ascii_uppercase) - set("JZ"))


def load(name: str) -> Dataset:
    return with_hands(handspell.load_dataset(DATA / name))


def report(title: str, result: handspell.Evaluation) -> None:
    summary = result.summary()
    low, high = summary["accuracy_interval"]
    row(title, summary["samples"], f"{result.accuracy:.1%}", f"{low:.1%} to {high:.1%}", summary["misses"])


def hands() -> None:
    """photos with a hand found, and backgrounds that give text"""
    for name in ("nus2", "asl-digits", "hagrid-crops", "asl-boxes-yolo", "gesture-boxes-voc", "egohands-coco"):
        row(name, f"{np.mean([sample.has_hand for sample in load(name).samples]):.1%}")
    readers = map(handspell.Reader, handspell.bundled_names())
    shares = [np.mean([bool(reading.text) for reading in each.read_all(DATA / "backgrounds")]) for each in readers]
    row("backgrounds that give text, by model", f"{min(shares):.2%} to {max(shares):.2%}")


def signs() -> None:
    """bundled models on single signs (samples, accuracy, 95% interval, hands not found)"""
    for model, *datasets in (
        ("jsl", "jsl-stills.csv", "jsl-tracks.csv", "jsl-photos", "jsl-letter-clips"),
        ("asl", "asl-letter-clips"),
        ("asl-digits", "massey"),
        ("gestures", "hagrid-crops"),
        ("csl-numbers", "chinese-numbers"),
        ("ukrainian", "cyrillic-photos"),
    ):
        for dataset in datasets:
            report(f"`{model}` on {dataset}", handspell.evaluate(DATA / dataset, model=model))


def spelling() -> None:
    """character error rate (default, stabiliser, default with every second frame dropped)"""

    def halved(sample):
        track = Sight(2).tracker()
        with Video(sample.path, threads=1) as video:
            seen = [(frame.time, track(frame)) for n, frame in enumerate(video.frames()) if n % 2]
        return replace(sample, sightings=[each for each in seen if each[1] is not None])

    for model in ("jsl", "asl"):
        dataset = load(f"{model}-spelling")
        thinned = Dataset(dataset.name, list(in_order(halved, dataset.samples, 2)))
        runs = ((dataset, "viterbi"), (dataset, "stabiliser"), (thinned, "viterbi"))
        row(dataset.name, *(f"{handspell.evaluate(d, model=model, decoder=each).cer:.1%}" for d, each in runs))


def sources() -> None:
    """`asl` rebuilt without one of its sources, on that source's still letters"""
    for source in ("asl-boxes-yolo", "asl-stills.csv"):
        report(source, handspell.evaluate(DATA / source, model=build("asl", without=source), labels=STILL_LETTERS))


def taught() -> None:
    """the default method, cross-validated by signer"""
    for title, dataset, options in (
        ("nus2", "nus2", {}),
        ("nus2, `--shots 5`", "nus2", {"shots": 5}),
        ("asl-digits", "asl-digits", {}),
        ("massey, 24 still letters", "massey", {"labels": STILL_LETTERS}),
    ):
        report(title, handspell.evaluate(DATA / dataset, method="landmarks", **options))


def peer() -> None:
    """against MediaPipe with a small MLP, on a fifth of the signers (samples, theirs, ours)"""
    for name in ("nus2", "asl-digits", "massey"):
        dataset = handspell.load_dataset(DATA / name)
        tested, folders = sorted({sample.signer for sample in dataset.samples})[::-5], []
        for side in (False, True):
            folders.append(work() / f"peer-{name}-{side}")
            rows = [f"{s.path},{s.label}\n" for s in dataset.samples if (s.signer in tested) == side]
            folders[-1].mkdir(exist_ok=True)
            (folders[-1] / "labels.csv").write_text("".join(["file,label\n", *rows]), "utf-8")
        said = subprocess.run(
            [os.environ["PEER_PYTHON"], DATA.parent / "peer.py", "teach", *folders], capture_output=True
        )
        ours = handspell.evaluate(folders[1], model=handspell.teach(folders[0]).model)
        row(name, len(ours.outcomes), f"{float(said.stdout.split()[-1]):.1%}", f"{ours.accuracy:.1%}")


def unknown() -> None:
    """three labels left out of teaching, three times, on unseen signers (known accepted, unknown refused)"""
    for name, shots in (("nus2", None), ("asl-digits", None), ("nus2", 5)):
        samples = load(name).samples
        labels, signers = (sorted({getattr(sample, key) for sample in samples}) for key in ("label", "signer"))
        accepted = {True: [], False: []}
        for turn in range(3):
            left_out, tested = labels[turn::3][:3], signers[turn::3]
            training = [sample for sample in samples if sample.label not in left_out and sample.signer not in tested]
            model = handspell.teach(Dataset(name, training), shots=shots).model
            for sample in (sample for sample in samples if sample.signer in tested):
                found, known = still_signs(model, sample.sightings[0][1]), sample.label not in left_out
                # A hand that was not found is an error on either side.
                accepted[known].append(found[0].label is not None if found else not known)
        title = f"{name}, {shots} examples a sign" if shots else name
        row(title, f"{np.mean(accepted[True]):.1%}", f"{1 - np.mean(accepted[False]):.1%}")


if __name__ == "__main__":
    run_parts(hands, signs, spelling, sources, taught, peer, unknown)
