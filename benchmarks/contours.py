"""The contour methods' figures in docs/results.md: `python benchmarks/contours.py [PART]...`."""

import functools
import tempfile
import time
from pathlib import Path

import numpy as np
import PIL.Image
from common import DATA, row, run_parts
from scipy.stats import f_oneway

import handspell
from handspell.datasets import Dataset, Sample, with_hands
from handspell.evaluation.two_level import two_level
from handspell.hands.optics import Optics
from handspell.hands.sighting import Sight
from handspell.media.photos import read_photo
from handspell.methods.contour_dtw import Settings

# Massey's shapes with no, one, two, three, four and five fingers out, in the numbers that the paper has of each.
SHAPES = ("S", "1", "I", "X", "V", "L", "Y", "U", "W", "3", "9", "4", "5")
PAPER = {"directions": False, "radius": 1.6, "shrinkage": 0, "copies": 0}
_scratch = tempfile.TemporaryDirectory()


@functools.cache
def turned_massey() -> Dataset:
    """39 classes: each photo of the 13 shapes pointing up, sideways and down."""
    samples = []
    for sample in (each for each in handspell.load_dataset(DATA / "massey").samples if each.label in SHAPES):
        for way, angle in (("U", 0), ("H", -90), ("D", 180)):
            path = Path(_scratch.name, f"{len(samples)}.bmp")
            PIL.Image.open(sample.path).rotate(angle, expand=True).save(path)
            samples.append(Sample(str(path), way + sample.label, sample.signer, path))
    return with_hands(Dataset("39 classes", samples), optics=Optics("auto"))


def accuracy(dataset: Dataset, method: str, **settings: object) -> str:
    return f"{handspell.evaluate(dataset, method=method, settings=settings).accuracy:.1%}"


def massey() -> None:
    """39 classes, leave one signer out (SVM, LDA, KNN)"""
    for title, settings in (("`contour-dtw`", {}), ("With the paper's features and a fixed radius", PAPER)):
        kinds = ("svm", "lda", "knn")
        row(title, *(accuracy(turned_massey(), "contour-dtw", classifier=each, **settings) for each in kinds))


def schemes() -> None:
    """the paper's two-level protocol on the 39 classes (mapping, no mapping, ANOVA's p)"""
    for kind in ("svm", "lda", "knn"):
        runs = [two_level(turned_massey(), Settings(classifier=kind, mapping=each, **PAPER)) for each in (True, False)]
        row(kind, *(f"{run.mean():.1%} ± {run.std(ddof=1):.1%}" for run in runs), f"{f_oneway(*runs).pvalue:.1g}")
    row("DTW matching", f"{two_level(turned_massey(), Settings(classifier='matching', **PAPER)).mean():.1%}")


def others() -> None:
    """contour-dtw, wedges, template"""
    row("39 classes", "above", accuracy(turned_massey(), "wedges"), accuracy(turned_massey(), "template"))
    with tempfile.TemporaryDirectory() as folder:
        handspell.synthesise("csl-coded", folder, 39 * 60, size=160)
        for title, location in (("synthetic csl-coded", folder), ("silhouettes", DATA / "chinese-numbers-silhouettes")):
            dataset = with_hands(handspell.load_dataset(location), optics=Optics("auto"))
            row(title, *(accuracy(dataset, method) for method in ("contour-dtw", "wedges", "template")))


def speed() -> None:
    """ms a hand on one core, among the 39 classes (segmenting, then recognising)"""
    images = [read_photo(sample.path).image for sample in turned_massey().samples[::13]]
    for method in ("contour-dtw", "wedges", "template"):
        classifier = handspell.teach(turned_massey(), method=method).model.classifier
        times = []
        for image in images:
            start = time.perf_counter()
            cutout = Sight(1, Optics("auto")).find(image)[0].cutout
            middle = time.perf_counter()
            classifier.score([cutout])
            times.append((middle - start, time.perf_counter() - middle))
        row(method, *(f"{1000 * each:.1f}" for each in np.median(times, axis=0)))


if __name__ == "__main__":
    run_parts(massey, schemes, others, speed)
