"""One word being signed, whatever it was recorded with."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter
from scipy.signal import find_peaks

from handspell.core import Box, Floats, InputError
from handspell.core.landmarks import COUNT, PALM, mirror, palm_length
from handspell.hands.handedness import rightness_from_depth

if TYPE_CHECKING:
    from handspell.core import Cutout

RATE = 25
MAX_SECONDS = 60
TOO_LONG = f"a clip must hold one word, in at most {MAX_SECONDS} seconds"
_LOW = 1.9  # Face heights below the face, where a hand is on its way from or to rest.
_RIGHT_HANDED = 1.8  # How many times more a left hand must do to be taken as the dominant one.
_GAP = 6  # Frames for which a lost hand is bridged.
_CAMERA = 7.0  # Face heights from a signer to a typical camera, by which a change of size is taken as travel.


@dataclass(frozen=True, eq=False)
class Signing:
    """Evenly timed frames of a right-handed signer. Lengths are in face heights, from the middle of the face.

    x runs to the signer's left, y down and z away from the camera. The second hand is NaN where it is not seen.
    """

    places: Floats
    """(n, 2, 3): the middle of the dominant hand, then of the other."""
    points: Floats | None = None
    """(n, 2, 21, 3): their landmarks, unless the recording has none."""
    cut: Callable[[int], Cutout | None] | None = None
    """Gives the dominant hand's pixels in a frame, if the recording has any."""
    depth: bool = False
    """Whether those pixels are depths."""

    @classmethod
    def of(cls, times: Floats, points: Floats, face: Box) -> Signing:
        """From (n, hands, 21, 3) landmarks, with NaN for a hand that is not seen. The hands may be in any order."""
        return cls.with_sources(times, points, face)[0]

    @classmethod
    def with_sources(cls, times: Floats, points: Floats, face: Box) -> tuple[Signing, Floats, bool]:
        """As `of`, with the time of each frame and whether it was mirrored."""
        points, (x1, y1, x2, y2) = np.asarray(points, dtype=float), face
        if points.ndim != 4 or points.shape[2:] != (COUNT, 3) or len(times) != len(points):
            raise InputError(f"expected a time and (hands, 21, 3) landmarks for each frame, got {points.shape}")
        if not 0 < y2 - y1 < np.inf:
            raise InputError("there is no face to measure places from")
        hands = _follow((points - ((x1 + x2) / 2, (y1 + y2) / 2, 0)) / (y2 - y1))
        times, hands = evenly(np.asarray(times, dtype=float), hands)
        places = hands[:, :, PALM].mean(axis=2)
        order, kept, left = roles(
            places, rightness_from_depth(np.nan_to_num(hands).reshape(-1, COUNT, 3)).reshape(-1, 2)
        )
        hands, places = hands[kept][:, order], places[kept][:, order]
        hands[:, 0], places[:, 0] = bridged(hands[:, 0]), bridged(places[:, 0])
        sizes = gaussian_filter1d(median_filter(palm_length(hands[:, 0]), 5, mode="nearest"), 1.5, mode="nearest")
        places[..., 2] = _CAMERA * (np.median(sizes) / (sizes[:, None] + 1e-9) - 1).clip(-0.4, 0.4)
        signing = cls(places, hands)
        return signing.mirrored() if left else signing, times[kept], left

    def __len__(self) -> int:
        return len(self.places)

    def mirrored(self) -> Signing:
        """The same, made by someone of the other hand."""
        return replace(self, places=mirror(self.places), points=None if self.points is None else mirror(self.points))

    def speeds(self) -> Floats:
        """The dominant hand's speed across the picture, in face heights a second."""
        path = gaussian_filter1d(self.places[:, 0, :2], 1, axis=0, mode="nearest")
        speeds: Floats = RATE * np.linalg.norm(np.gradient(path, axis=0), axis=1)
        return speeds

    def segments(self) -> list[slice]:
        """The movement, split wherever the hand slows down."""
        speeds = self.speeds()
        cuts = [0, *find_peaks(-speeds, prominence=0.15 * speeds.max(), distance=3)[0].tolist(), len(self) - 1]
        return [slice(start, end + 1) for start, end in zip(cuts, cuts[1:], strict=False)]  # noqa: RUF007

    def stroke(self) -> slice:
        """The segments that are the sign itself: without the hand's rising from rest, and its falling back."""
        heights, segments = self.places[:, 0, 1], self.segments()
        first, last = 0, len(self) - 1
        if heights[first] > _LOW and heights[first] - heights[segments[0]].min() > 0.5:
            first += int(heights[segments.pop(0)].argmin())
        if segments and heights[last] > _LOW and heights[last] - heights[segments[-1]].min() > 0.5:
            falling = segments.pop()
            last = falling.start + int(heights[falling].argmin())
        return slice(max(min(first, last, len(self) - 2) - 1, 0), max(first, last, 1) + 2)

    @cached_property
    def span(self) -> tuple[int, int]:
        """The first and last frame of the stroke, with a little of what comes before and after."""
        stroke = self.stroke()
        return max(stroke.start - 2, 0), min(stroke.stop + 2, len(self)) - 1

    def slowest(self) -> int:
        """The frame of the stroke in which the hand is slowest, and so sharpest."""
        stroke = self.stroke()
        return int(stroke.start + self.speeds()[stroke].argmin())


def evenly(times: Floats, hands: Floats) -> tuple[Floats, Floats]:
    """(n, 2, ...) values at RATE frames a second, from when a hand is first seen until it is last."""
    seen = np.asarray(np.isfinite(hands).all(axis=tuple(range(2, hands.ndim))))
    if seen.any(axis=1).sum() < 3:
        raise InputError("no hand was found in it")
    start, end = times[seen.any(axis=1)][[0, -1]]
    if not (np.diff(times) > 0).all():
        raise InputError("its times must rise from frame to frame")
    if not end - start <= MAX_SECONDS:
        raise InputError(TOO_LONG)
    even = np.linspace(start, end, max(round((end - start) * RATE) + 1, 3))
    result = np.full((len(even), *hands.shape[1:]), np.nan)
    for slot in np.flatnonzero(seen.any(axis=0)):
        known = times[seen[:, slot]]
        near = np.abs(even[:, None] - known).min(axis=1) <= _GAP / 2 / RATE
        result[near, slot] = sampled(hands[seen[:, slot], slot], np.interp(even[near], known, np.arange(len(known))))
    return even, result


def sampled(values: Floats, positions: Floats) -> Floats:
    """Values between frames."""
    before = positions.astype(int)
    share = (positions - before).reshape(-1, *[1] * (values.ndim - 1))
    between: Floats = values[before] * (1 - share) + values[np.ceil(positions).astype(int)] * share
    return between


def bridged(values: Floats) -> Floats:
    """One hand's values with its gaps filled."""
    seen = np.flatnonzero(np.isfinite(values.reshape(len(values), -1)[:, 0]))
    return sampled(values[seen], np.interp(np.arange(len(values)), seen, np.arange(len(seen))))


def roles(places: Floats, rightness: Floats) -> tuple[list[int], slice, bool]:
    """The two hands with the dominant one first, the frames that show it, and whether it is a left hand.

    The dominant hand moves more, and higher. Where that leaves it open, it is the right one, as for most people.
    """
    seen = np.isfinite(places[..., 0])
    counts, both = seen.sum(axis=0), seen.all(axis=1)
    if counts.max() < 3:
        raise InputError("no hand was found in it")
    # A hand is known as the right one by its own shape, by its side of the face, and by its side of the other hand.
    right = np.where(seen, 4 * (rightness - 0.5) - np.tanh(places[..., 0]), 0).sum(axis=0) / counts.clip(min=1)
    right += np.array([-2, 2]) * np.tanh(2 * (places[both, 0, 0] - places[both, 1, 0])).sum() / counts.clip(min=1)
    steps = np.nan_to_num(np.linalg.norm(np.diff(places[..., :2], axis=0), axis=2)).clip(max=0.25)
    raised = np.nan_to_num(1 / (1 + np.exp((2 * (places[..., 1] - _LOW)).clip(-30, 30))))
    work = (steps * raised[1:]).sum(axis=0) + 0.07 * raised.sum(axis=0) + 0.001 * counts
    dominant = int((work * np.where(right == right.max(), _RIGHT_HANDED, 1) * (counts >= 3)).argmax())
    frames = np.flatnonzero(seen[:, dominant])
    return [dominant, 1 - dominant], slice(frames[0], frames[-1] + 1), bool(right[dominant] < -0.5)


def _follow(points: Floats) -> Floats:
    """(n, 2, 21, 3): each frame's two highest hands, in the slots whose last hands they are nearest to."""
    followed = np.full((len(points), 2, COUNT, 3), np.nan)
    last = np.array(
        [[-1.0, 2.5, 1], [1.0, 2.5, -1]]
    )  # Until seen, a right hand is expected on one side, a left opposite.
    found = np.asarray(np.isfinite(points).all(axis=(2, 3)))
    sides = 2 * rightness_from_depth(np.nan_to_num(points).reshape(-1, COUNT, 3)).reshape(found.shape) - 1
    marks = np.concatenate([points[:, :, PALM, :2].mean(axis=2), sides[..., None]], axis=2)
    for frame, (present, mark) in enumerate(zip(found, marks, strict=True)):
        hands = np.flatnonzero(present)[np.argsort(mark[present, 1])][:2]
        if len(hands) == 2 and np.abs(points[frame, hands[0]] - points[frame, hands[1]])[:, :2].mean() < 0.06:
            hands = hands[:1]  # One hand, found twice.
        if len(hands):
            apart = np.linalg.norm((mark[hands, None] - last) * (1, 1, 0.3), axis=2)
            slots = [0, 1] if apart.trace() <= apart[:, ::-1].trace() else [1, 0]
            for hand, slot in zip(hands, slots, strict=False):
                followed[frame, slot] = points[frame, hand]
                last[slot] += (1, 1, 0.2) * (mark[hand] - last[slot])
    return followed
