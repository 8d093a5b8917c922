"""Scoring again with every picture changed by one augmentation."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from handspell.core import InputError
from handspell.datasets import Sample
from handspell.datasets.sightings import box_in_pixels, within_box
from handspell.hands.optics import Optics
from handspell.hands.sighting import Sight
from handspell.runtime.engine import cores
from handspell.runtime.parallel import in_order
from handspell.training.augmentation import NAMES, RESERVED, Change

CONDITIONS = (*NAMES, "reserved")
"""Under "reserved", each file gets one of the augmentations that training leaves out."""


def changed(samples: Sequence[Sample], condition: str, optics: Optics, seed: int) -> list[Sample]:
    """The samples, with the hands that are found once their pictures are changed. A clip's frames change alike."""
    files: dict[Path, list[Sample]] = defaultdict(list)
    for sample in samples:
        if sample.path is None:
            raise InputError("robustness is measured by changing pictures, and a landmark table has none")
        files[sample.path].append(sample)

    def look(numbered: tuple[int, Path]) -> dict[Sample, Sample]:
        number, path = numbered
        rng = np.random.default_rng([seed, number])
        change = Change.of([RESERVED[rng.integers(len(RESERVED))] if condition == "reserved" else condition], rng)
        sightings = Sight(cores(), optics, expected=True, distort=change).in_file(path)
        moved = {each: _with_moved_box(each, change) for each in files[path]}
        return {each: replace(now, sightings=within_box(now, sightings)) for each, now in moved.items()}

    # A file that cannot be read has been named already, and counts as one without a hand.
    results = (each for each in in_order(look, enumerate(files), cores()) if not isinstance(each, InputError))
    found = {before: after for each in results for before, after in each.items()}
    return [found.get(sample) or replace(sample, sightings=[]) for sample in samples]


def _with_moved_box(sample: Sample, change: Change) -> Sample:
    if not sample.box:
        return sample
    box, shape = box_in_pixels(sample)
    return replace(sample, box=tuple(change.boxes(box.reshape(1, 4), shape)[0]), relative=False)
