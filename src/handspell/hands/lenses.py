"""Crops and spatio-temporal frames: what the image networks are shown of a hand."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from handspell.core import Exposure, Floats, Frame, Hand, Image
from handspell.core.landmarks import palm_length
from handspell.core.pace import LOOKS_PER_SECOND
from handspell.hands.optics import Shutter
from handspell.hands.regions import Region, warp
from handspell.hands.tracker import DROPOUT

_ROOM = 0.35  # Palms around the landmarks: their flesh, and room for the crop to be shifted in training.


def reach_of(hand: Hand) -> Floats:
    """The corners, (2, 2), of the box that a crop of a hand must hold."""
    room = _ROOM * float(palm_length(hand.points)) if hand.jointed else 0.0
    corners: Floats = np.reshape(hand.box, (2, 2)) + np.array([[-room], [room]])
    return corners


def square_around(corners: Floats) -> Region:
    """The smallest upright square around some (..., 2) points."""
    low, high = corners.reshape(-1, 2).min(axis=0), corners.reshape(-1, 2).max(axis=0)
    x, y = (low + high) / 2
    return Region(float(x), float(y), max(float((high - low).max()), 1.0))


@dataclass(frozen=True)
class CropLens:
    """An upright square around the hand: (size, size, 3), with a fourth channel where the picture has a mask."""

    size: int

    def open(self) -> Shutter:
        """See `optics.Lens`."""
        last: dict[int, tuple[Floats, Exposure]] = {}

        def take(frame: Frame, hands: Sequence[Hand]) -> list[Exposure]:
            nonlocal last
            # The tracker hands back the same landmarks while the pixels stay the same, and so the network is spared.
            kept = {hand.id: last[hand.id] for hand in hands if hand.id in last and last[hand.id][0] is hand.points}
            last = {hand.id: kept.get(hand.id) or (hand.points, self._cut(frame.image, hand)) for hand in hands}
            return [last[hand.id][1] for hand in hands]

        return take

    def _cut(self, image: Image, hand: Hand) -> Exposure:
        to_picture = square_around(reach_of(hand)).to_picture(self.size)
        return Exposure(warp(image, to_picture, (self.size, self.size), cv2.BORDER_CONSTANT))


@dataclass
class _Film:
    looks: deque[tuple[Image, int, Floats]]
    """Each look's denoised picture, by how much that was reduced, and the hand's reach."""
    seen: float
    waiting: int = 0
    exposure: Exposure = field(init=False)


@dataclass(frozen=True)
class WindowLens:
    """The last `window` looks at a hand, (window, size, size, 3), all cut from one place so that travel shows.

    Successive windows share `overlap` looks. Until there are enough, the first look is repeated.
    """

    size: int
    window: int
    overlap: int

    def open(self) -> Shutter:
        """See `optics.Lens`."""
        films: dict[int, _Film] = {}

        def take(frame: Frame, hands: Sequence[Hand]) -> list[Exposure]:
            for key in [key for key, film in films.items() if frame.time - film.seen > DROPOUT]:
                del films[key]
            for hand in hands:
                look = self._denoised(frame.image, reach_of(hand))
                film = films.setdefault(hand.id, _Film(deque([look] * self.window, self.window), frame.time))
                # A slow camera's frames are repeated, so that a window always spans the same time.
                slots = max(round((frame.time - film.seen) * LOOKS_PER_SECOND), 1)
                film.looks.extend([look] * slots)
                film.seen, film.waiting = frame.time, film.waiting - slots
                if film.waiting <= 0:
                    film.exposure, film.waiting = self._cut(film), self.window - self.overlap
            return [films[hand.id].exposure for hand in hands]

        return take

    def _denoised(self, image: Image, reach: Floats) -> tuple[Image, int, Floats]:
        step = int(min(max(square_around(reach).size / (1.5 * self.size), 1), *image.shape[:2]))
        height, width = (side // step for side in image.shape[:2])
        reduced = cv2.resize(image[: height * step, : width * step, :3], (width, height), interpolation=cv2.INTER_AREA)
        return cv2.medianBlur(reduced, 3), step, reach  # type: ignore[return-value]

    def _cut(self, film: _Film) -> Exposure:
        to_picture = square_around(np.stack([reach for _, _, reach in film.looks])).to_picture(self.size)
        size = (self.size, self.size)
        return Exposure(
            np.stack([warp(image, to_picture / step, size, cv2.BORDER_CONSTANT) for image, step, _ in film.looks])
        )
