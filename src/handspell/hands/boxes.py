"""Hands that were found by their pixels alone, and so have a box but no landmarks."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from handspell.core import Box, Floats, Hand, Image
from handspell.hands.tracker import DROPOUT

# Such a hand gets these in place of landmarks, stretched over its box.
_STAND_INS = np.array([(0.5, 1, 0), *((digit / 4, 0.6 - joint / 5, 0) for digit in range(5) for joint in range(4))])


def boxed_hand(box: Box) -> Hand:
    """A hand that spans a box."""
    x1, y1, x2, y2 = box
    return Hand((x1, y1, 0) + _STAND_INS * (x2 - x1, y2 - y1, 0), 1.0, jointed=False)


def whole_picture(image: Image, expected: bool) -> list[Hand]:
    """An `optics.PixelFinder` that takes the whole picture for the hand."""
    return [boxed_hand((0, 0, image.shape[1], image.shape[0]))]


def areas(boxes: Floats) -> Floats:
    """The area of each of (..., 4) boxes; 0 where one is inside out."""
    found: Floats = (boxes[..., 2:] - boxes[..., :2]).clip(min=0).prod(axis=-1)
    return found


def shared_areas(boxes: Floats, box: Floats) -> Floats:
    """The area that each of (n, 4) boxes has in common with one."""
    return areas(np.hstack([np.maximum(boxes[:, :2], box[:2]), np.minimum(boxes[:, 2:], box[2:])]))


def overlaps(boxes: Floats, box: Box | Floats) -> Floats:
    """The intersection over union of each of (n, 4) boxes with one."""
    one = np.asarray(box, dtype=float)
    shared = shared_areas(boxes, one)
    found: Floats = shared / (areas(boxes) + areas(one) - shared + 1e-9)
    return found


class BoxTracker:
    """Gives each box of a stream the id of the nearest box seen lately, or else a new id."""

    def __init__(self) -> None:
        self._last: dict[int, tuple[float, Hand]] = {}
        self._ids = itertools.count()

    def identify(self, time: float, hands: Sequence[Hand]) -> list[Hand]:
        """The hands of the next frame, with their ids."""
        self._last = {key: each for key, each in self._last.items() if time - each[0] <= DROPOUT}
        pairs = [
            (_apart(hand, old), index, key) for index, hand in enumerate(hands) for key, (_, old) in self._last.items()
        ]
        ids: dict[int, int] = {}
        for distance, index, key in sorted(pairs):
            if distance < 1.5 and index not in ids and key not in ids.values():
                ids[index] = key
        named = [replace(hand, id=ids[index] if index in ids else next(self._ids)) for index, hand in enumerate(hands)]
        self._last |= {hand.id: (time, hand) for hand in named}
        return named


def _apart(one: Hand, other: Hand) -> float:
    """In the lengths of the first."""
    return float(np.linalg.norm(one.points - other.points, axis=1).mean() / (np.ptp(one.points, axis=0).max() + 1e-9))
