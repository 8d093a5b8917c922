"""Pictures with a box around every hand: from a dataset's annotations or, where it has none, from the hand tracker."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from handspell.core import Floats, Hand, InputError
from handspell.core.landmarks import palm_length
from handspell.datasets.samples import Dataset, Sample
from handspell.datasets.sightings import with_hands
from handspell.hands.boxes import areas
from handspell.hands.roles import prominence
from handspell.media.folders import is_photo
from handspell.media.photos import Photo, read_photo
from handspell.runtime.engine import cores
from handspell.runtime.parallel import in_order

_FLESH = 0.15  # Palms by which a hand reaches beyond its landmarks.
_FROM_A_CLIP = 6


@dataclass(frozen=True, eq=False)
class Boxed:
    """One photo, or one frame of a clip."""

    path: Path
    photo: Photo
    boxes: Floats
    """(n, 4), in the pixels of the upright photo at full size."""
    labels: tuple[str, ...]
    signer: str = ""
    time: float | None = None
    """None for a photo."""
    model_labelled: bool = False


@dataclass(frozen=True, eq=False)
class Boxing:
    """Reads a dataset's pictures one by one, and notes what had to be left out."""

    dataset: Dataset
    problems: list[str]
    without_hand: list[str]

    @classmethod
    def of(cls, dataset: Dataset, progress: Callable[[float], None] | None = None) -> "Boxing":
        """Find the hands of the samples that have no box."""
        if not all(sample.path for sample in dataset.samples):
            raise InputError(f"{dataset.name}: boxes need pictures, and a landmark table has none")
        tracked = with_hands(replace(dataset, samples=[each for each in dataset.samples if not each.box]), progress)
        samples = [each for each in dataset.samples if each.box] + [each for each in tracked.samples if each.has_hand]
        missed = [each.name for each in tracked.samples if each.sightings and not each.has_hand]
        return cls(replace(dataset, samples=samples), tracked.problems, missed)

    def pictures(self, enough: int | None = None) -> Iterator[Boxed]:
        """Every picture, the backgrounds last. `enough` is as for `read_photo`."""
        files: dict[Path, list[Sample]] = defaultdict(list)
        for sample in self.dataset.samples:
            assert sample.path
            files[sample.path].append(sample)
        paths = [*files, *(path for path in self.dataset.backgrounds if path not in files)]
        for result in in_order(lambda path: _read(path, files.get(path, []), enough), paths, cores(), ahead=2):
            self.problems.extend([str(result)] if isinstance(result, InputError) else result[1])
            yield from () if isinstance(result, InputError) else result[0]


def _read(path: Path, samples: list[Sample], enough: int | None) -> tuple[list[Boxed], list[str]]:
    signer = samples[0].signer if samples else ""
    if samples and not samples[0].box:
        seen = [(time, hands) for time, hands in samples[0].sightings or () if hands]
        middle = np.linspace(0.25, 0.75, _FROM_A_CLIP) * len(seen)
        hands = {time: each[int(prominence(each).argmax())] for time, each in (seen[int(index)] for index in middle)}
        return [
            Boxed(path, photo, _around(hands[time or 0.0], photo), (samples[0].label,), signer, time, True)
            for time, photo in _frames(path, set(hands), enough)
        ], []
    photo = read_photo(path, enough)
    limits = _limits(photo)
    stated = np.reshape([np.multiply(each.box or 0, limits if each.relative else 1) for each in samples], (-1, 2, 2))
    boxes = np.sort(stated, axis=1).reshape(-1, 4).clip(0, limits)  # A box may have been dragged from any corner.
    usable = areas(boxes) >= 1
    problems = [
        f"{path}: the box of {each.label!r} is empty or lies outside the photo's {limits[0]:.0f}x{limits[1]:.0f} pixels"
        for each, kept in zip(samples, usable, strict=True)
        if not kept
    ]
    # The photo has a hand whose place is not known, so it must not teach that there is none.
    labels = tuple(each.label for each in samples)
    return [] if problems else [Boxed(path, photo, boxes, labels, signer)], problems


def _frames(path: Path, times: set[float], enough: int | None) -> list[tuple[float | None, Photo]]:
    if is_photo(path):
        return [(None, read_photo(path, enough))]
    from handspell.media.videos import Video  # Late, so that photos never wait for FFmpeg to load.

    with Video(path, threads=1) as video:
        return [(frame.time, Photo(frame.image)) for frame in video.frames() if frame.time in times]


def _limits(photo: Photo) -> Floats:
    limits: Floats = np.tile(photo.image.shape[1::-1], 2) * photo.shrink
    return limits


def _around(hand: Hand, photo: Photo) -> Floats:
    box: Floats = np.array([hand.box]) + _FLESH * palm_length(hand.points) * np.array([-1, -1, 1, 1])
    return box.clip(0, _limits(photo))
