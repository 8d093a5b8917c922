"""The hands in a picture, a stream or a file: by their landmarks or, for methods that want pixels, by a segmenter."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypeAlias

import cv2
import numpy as np

from handspell.core import Box, Floats, Frame, Hand, Image, InputError, Sighting
from handspell.core.landmarks import palm_length
from handspell.core.pace import LOOKS_PER_SECOND, Pace
from handspell.hands import masks
from handspell.hands.cutouts import cut_out, nearness
from handspell.hands.finder import shared_finder
from handspell.hands.tracker import Tracker
from handspell.media.folders import is_photo
from handspell.media.photos import read_photo

SegmenterName: TypeAlias = Literal["auto", "skin", "backdrop", "depth", "landmarks"]
Segmenter: TypeAlias = SegmenterName | Callable[[Image], np.ndarray]
"""A name, or a function from an RGB picture to a mask of the same size."""

_ENOUGH_PIXELS = 900  # On the short side: a far hand still gets more than the networks can use.
_BY_NAME = {"skin": masks.skin_mask, "backdrop": masks.backdrop_mask, "depth": masks.depth_mask}
# A hand that was found by its pixels gets these in place of landmarks, stretched over its box.
_STAND_INS = np.array([(0.5, 1, 0), *((digit / 4, 0.6 - joint / 5, 0) for digit in range(5) for joint in range(4))])


@dataclass(frozen=True)
class Sight:
    """Threads may share one. `workers` is how many will. With a `segmenter`, every hand has a cutout."""

    workers: int = 1
    segmenter: Segmenter | None = None

    def find(self, image: Image) -> list[Hand]:
        """The hands in a picture."""
        if (mask := self.mask(image)) is not None:
            return self._outlined(image, mask)
        return self._with_cutouts(image, shared_finder(self.workers).find(image))

    def tracker(self) -> Callable[[Frame], list[Hand] | None]:
        """A function from each frame of one stream to its hands, or to None for a frame that is passed over."""
        pace, trackers = Pace(LOOKS_PER_SECOND), list[Tracker]()

        def track(frame: Frame) -> list[Hand] | None:
            if not pace.due(frame.time):
                return None
            if (mask := self.mask(frame.image)) is not None:
                return self._outlined(frame.image, mask)
            if not trackers:  # Only now, so that silhouettes never need the networks.
                trackers.append(Tracker(shared_finder(self.workers)))
            return self._with_cutouts(frame.image, trackers[0].track(frame))

        return track

    def in_photo(self, path: Path, mask: Path | None = None) -> list[Hand]:
        """The hands in a photo, in the pixels of the upright photo at full size. A `mask` replaces the segmenter."""
        photo = read_photo(path, _ENOUGH_PIXELS)
        if mask and self.segmenter:
            given = cv2.resize(read_photo(mask).image.max(axis=2), photo.image.shape[1::-1])
            hands = self._outlined(photo.image, given > given.max() / 2)
        else:
            hands = self.find(photo.image)
        return [replace(hand, points=hand.points * photo.shrink) for hand in hands]

    def in_file(self, path: Path, mask: Path | None = None) -> list[Sighting]:
        """Every sighting in a photo or a clip."""
        if is_photo(path):
            return [(0.0, self.in_photo(path, mask))]
        from handspell.media.videos import Video  # Late, so that photos never wait for FFmpeg to load.

        track = self.tracker()
        with Video(path, threads=1) as video:
            return [(frame.time, track(frame) or []) for frame in video.frames(LOOKS_PER_SECOND)]

    def mask(self, image: Image) -> np.ndarray | None:
        """The segmenter's mask, or None where the hands are to be found by their landmarks."""
        if callable(self.segmenter):
            if (mask := np.asarray(self.segmenter(image))).shape != image.shape[:2]:
                raise InputError(f"the segmenter gave a mask of {mask.shape} for a picture of {image.shape[:2]}")
            return mask
        name = "backdrop" if self.segmenter == "auto" and masks.is_cut_out(image) else self.segmenter
        return _BY_NAME[name](image) if name in _BY_NAME else None

    def _outlined(self, image: Image, mask: np.ndarray) -> list[Hand]:
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        found = cut_out(mask, nearness(grey, mask) if self.segmenter == "depth" else grey)  # type: ignore[arg-type]
        return [Hand(_stand_ins(found[1]), 1.0, cutout=found[0], jointed=False)] if found else []

    def _with_cutouts(self, image: Image, hands: list[Hand]) -> list[Hand]:
        if not self.segmenter:
            return hands
        return [cut for hand in hands if (cut := with_cutout(image, hand)).cutout]


def with_cutout(image: Image, hand: Hand) -> Hand:
    """A hand that was found by its landmarks, with its pixels."""
    room = 0.7 * float(palm_length(hand.points))
    x1, y1, x2, y2 = (np.array(hand.box) + (-room, -room, room, room)).clip(min=0).astype(int)
    if not (part := image[y1:y2, x1:x2]).size:
        return hand
    found = cut_out(masks.landmark_mask(part, hand.points - (x1, y1, 0)), cv2.cvtColor(part, cv2.COLOR_RGB2GRAY))  # type: ignore[arg-type]
    return replace(hand, cutout=found[0] if found else None)


def _stand_ins(box: Box) -> Floats:
    x1, y1, x2, y2 = box
    points: Floats = (x1, y1, 0) + _STAND_INS * (x2 - x1, y2 - y1, 0)
    return points
