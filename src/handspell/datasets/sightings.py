"""Finding the hands of a dataset's samples, once: the results are cached by each file's content."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from handspell.core import Floats, Hand, InputError, Sighting
from handspell.core.files import replacing
from handspell.core.landmarks import COUNT, spread
from handspell.datasets.samples import Dataset, Sample
from handspell.hands.boxes import overlaps
from handspell.hands.optics import LANDMARKS, Optics
from handspell.hands.sighting import Sight
from handspell.media.photos import read_photo
from handspell.runtime.downloads import cache_folder
from handspell.runtime.engine import cores
from handspell.runtime.parallel import in_order

# Raise this when the hands that are found change, so that older results are not used.
_VERSION = 2


def with_hands(
    dataset: Dataset, progress: Callable[[float], None] | None = None, optics: Optics = LANDMARKS
) -> Dataset:
    """The dataset with every sample's sightings. A file that cannot be read has none, and adds a problem."""
    if optics.pixels and not all(sample.path for sample in dataset.samples):
        raise InputError(f"{dataset.name}: this method looks at pixels, and a landmark table has none")
    wanted = {s for s in dataset.samples if s.path and (s.sightings is None or not s.optics.covers(optics))}
    masks = {sample.path: sample.mask for sample in dataset.samples if sample.path and sample in wanted}
    sight = Sight(min(cores(), len(masks)) or 1, optics, expected=True)

    def look(path: Path) -> list[Sighting]:
        known = _cached(path, Sight(sight.workers)) if optics.by_landmarks else None
        return known if known and not optics.pixels else sight.in_file(path, masks[path], known)

    found: dict[Path | None, Sequence[Sighting]] = {}
    problems = list(dataset.problems)
    for path, result in zip(masks, in_order(look, masks, sight.workers), strict=True):
        if isinstance(result, InputError):
            problems.append(str(result))
        found[path] = [] if isinstance(result, InputError) else result
        if progress:
            progress(len(found) / len(masks))
    samples = [
        replace(each, sightings=within_box(each, found[each.path]), optics=optics) if each in wanted else each
        for each in dataset.samples
    ]
    return replace(dataset, samples=samples, problems=list(dict.fromkeys(problems)))


def within_box(sample: Sample, sightings: Sequence[Sighting]) -> Sequence[Sighting]:
    """Of the hands found in the whole photo, those in the sample's box. The box never helps to find them."""
    if not (sample.box and sample.path and sightings):
        return sightings
    box = np.sort(box_in_pixels(sample)[0] if sample.relative else np.reshape(sample.box, (2, 2)), axis=0)

    def inside(hand: Hand) -> float:
        if not hand.jointed:
            return 0.2 + float(overlaps(box.reshape(1, 4), hand.box)[0])
        slack = 0.2 * spread(hand.points)
        return float(((hand.points[:, :2] > box[0] - slack) & (hand.points[:, :2] < box[1] + slack)).all(axis=1).mean())

    time, hands = sightings[0]
    best = max(map(inside, hands), default=0)
    return [(time, [hand for hand in hands if inside(hand) >= max(0.5, best - 0.1)])]


def box_in_pixels(sample: Sample) -> tuple[Floats, tuple[int, ...]]:
    """The corners, (2, 2), of a sample's box, and its photo's height and width."""
    assert sample.path
    photo = read_photo(sample.path, enough=1)
    shape = tuple(round(side * photo.shrink) for side in photo.image.shape[:2])
    return np.reshape(sample.box or (), (2, 2)) * np.array(shape[::-1] if sample.relative else 1.0), shape


def _cached(path: Path, sight: Sight) -> list[Sighting]:
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    stored = cache_folder() / f"landmarks-{_VERSION}" / digest[:2] / f"{digest[2:32]}.npy"
    with suppress(OSError, ValueError, EOFError, IndexError):
        return _from_rows(np.load(stored, allow_pickle=False))
    rows = _to_rows(sight.in_file(path))
    with suppress(OSError), replacing(stored) as temporary:  # A cache that cannot be written costs only time.
        np.save(temporary, rows, allow_pickle=False)
    return _from_rows(rows)


def _to_rows(sightings: Sequence[Sighting]) -> np.ndarray:
    """A row for each hand; a frame without any gets a row with the id -1."""
    nobody = [Hand(np.zeros((COUNT, 3)), id=-1)]
    return np.array(
        [(time, h.id, h.rightness, h.presence, *h.points.ravel()) for time, hands in sightings for h in hands or nobody]
    )


def _from_rows(rows: np.ndarray) -> list[Sighting]:
    frames: dict[float, list[Hand]] = {}
    for row in rows:
        hands = frames.setdefault(float(row[0]), [])
        if row[1] >= 0:
            hands.append(Hand(row[4:].reshape(COUNT, 3), float(row[2]), float(row[3]), int(row[1])))
    return list(frames.items())
