"""Finding the part of a recorded clip that is the sign, as against the hand's coming and going."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import binary_closing, find_objects, label, median_filter

from handspell.core import Floats, Ints, Track
from handspell.core.landmarks import normalised, palm_length, spread
from handspell.core.pace import LOOKS_PER_SECOND

_MOVING = 0.9  # Palms a second, for the faster landmarks.
_LEAST_EXTENT = 0.55  # Palms that a movement must cover to be part of a sign.
_TURNING = 2  # Frames for which a hand that turns back may seem to rest.
_AGREEMENT = 0.5  # How alike, as a cosine, the clips' movements must be to be the same one.


def held_frames(track: Track) -> Ints:
    """The frames in which a clip of a still sign shows the shape that it holds for longest."""
    shapes = normalised(track.points).reshape(len(track), -1)
    calm = 1 / (1 + _speeds(track) ** 2)
    probes = shapes[:: len(shapes) // 100 + 1]
    alike = np.sqrt(((probes[:, None] - shapes) ** 2).mean(axis=2)) < 0.16
    return np.flatnonzero(alike[(alike @ calm).argmax()])


def signing_span(track: Track) -> tuple[int, int]:
    """The frames between a hand's coming and its going: from its first rest to its last, if those are far apart."""
    calm = np.flatnonzero(_speeds(track) < _MOVING if len(track) > 1 else [])
    clear = len(calm) and calm[-1] - calm[0] >= 0.35 * len(track)
    return (int(calm[0]), int(calm[-1])) if clear else (0, len(track) - 1)


def find_strokes(clips: Sequence[Track], moves: bool | None) -> list[tuple[int, int]] | None:
    """The first and last frame of the movement in each clip of one sign, or None if the sign is a still one.

    Where `moves` does not settle it, a sign moves if most of its clips show much the same movement.
    """
    if moves is False:
        return None
    candidates = [_bursts(clip) for clip in clips]
    paths = [[_path(clip, *burst) for burst in bursts] for clip, bursts in zip(clips, candidates, strict=True)]
    chosen, convincing = [], 0
    for number, (clip, bursts) in enumerate(zip(clips, candidates, strict=True)):
        others = [np.array(each) for other, each in enumerate(paths) if other != number and each][:20]
        agreement = [np.mean([(each @ path).max() for each in others]) if others else 1.0 for path in paths[number]]
        extents = [_extent(clip, *burst) for burst in bursts]
        if bursts:
            best = int(np.argmax(np.array(agreement) * np.sqrt(extents)))
            # Movements that come and go, such as waving, start at different points of their cycle and agree less.
            lasting = bursts[best][1] - bursts[best][0] > 0.6 * len(clip)
            convincing += extents[best] >= _LEAST_EXTENT and (agreement[best] >= _AGREEMENT or lasting)
        chosen.append(bursts[best] if bursts else (0, len(clip) - 1))
    return chosen if moves or convincing > len(clips) / 2 else None


def _smoothed(track: Track) -> Floats:
    """Landmarks in palms, with a change of size counted as travel in depth."""
    points = median_filter(track.points[..., :2], size=(3, 1, 1), mode="nearest") / np.median(palm_length(track.points))
    depth = np.broadcast_to(3 * np.log(spread(points) + 1e-9)[:, None, None], (*points.shape[:2], 1))
    return np.concatenate([points, depth], axis=2)


def _speeds(track: Track) -> Floats:
    speeds: Floats = np.percentile(np.linalg.norm(np.gradient(_smoothed(track), axis=0), axis=2), 85, axis=1)
    return speeds * LOOKS_PER_SECOND


def _bursts(track: Track) -> list[tuple[int, int]]:
    """Runs of movement, less those that only bring the hand in or take it away."""
    speeds = _speeds(track)
    moving = speeds > max(_MOVING, 0.2 * float(np.percentile(speeds, 90)))
    moving |= binary_closing(moving, np.ones(2))
    runs = [(max(run.start - 1, 0), min(run.stop, len(track) - 1)) for (run,) in find_objects(label(moving)[0])]
    inside: list[tuple[int, int]] = []
    for first, last in runs:
        if first > 1 and last < len(track) - 2:
            goes_on = inside and first - inside[-1][1] <= _TURNING
            inside.append((inside.pop()[0] if goes_on else first, last))
    return inside + [(first, last) for first, last in runs if last - first > 0.6 * len(track)]


def _path(track: Track, first: int, last: int) -> Floats:
    """A movement as a unit vector, whatever its size and speed."""
    points = _smoothed(track)[np.linspace(first, last, 8).round().astype(int)]
    path = (points - points.mean(axis=0)).ravel()
    unit: Floats = path / (np.linalg.norm(path) + 1e-9)
    return unit


def _extent(track: Track, first: int, last: int) -> float:
    return float(np.percentile(np.linalg.norm(np.ptp(_smoothed(track)[first : last + 1], axis=0), axis=1), 85))
