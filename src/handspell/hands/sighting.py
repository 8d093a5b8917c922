"""The hands in a picture, a stream or a file, as some optics show them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from handspell.core import Frame, Hand, Image, InputError, Sighting
from handspell.core.landmarks import palm_length
from handspell.core.pace import LOOKS_PER_SECOND, Pace
from handspell.hands import masks
from handspell.hands.boxes import BoxTracker, boxed_hand
from handspell.hands.cutouts import cut_out, nearness
from handspell.hands.finder import shared_finder
from handspell.hands.optics import LANDMARKS, Optics
from handspell.hands.tracker import Tracker
from handspell.media.folders import is_photo
from handspell.media.photos import read_mask, read_photo

_ENOUGH_PIXELS = 900  # On the short side: a far hand still gets more than the networks can use.
_BY_NAME = {"skin": masks.skin_mask, "backdrop": masks.backdrop_mask, "depth": masks.depth_mask}


@dataclass(frozen=True)
class Sight:
    """Threads may share one. `workers` is how many will."""

    workers: int = 1
    optics: Optics = LANDMARKS
    expected: bool = False
    """Each photo is known to hold a hand, so a detector gives its best guess."""
    distort: Callable[[Image], Image] | None = None
    """Applied to each picture of a file before anything looks at it."""

    def find(self, image: Image) -> list[Hand]:
        """The hands in a picture."""
        return self._exposer()(Frame(image), self._search(image))

    def tracker(self) -> Callable[[Frame], list[Hand] | None]:
        """A function from each frame of one stream to its hands, or to None for a frame that is passed over."""
        pace, boxes, trackers, expose = Pace(LOOKS_PER_SECOND), BoxTracker(), list[Tracker](), self._exposer()

        def follow(frame: Frame) -> list[Hand]:
            if self.optics.finder:
                return boxes.identify(frame.time, self.optics.finder(frame.image, False))
            if (mask := self.mask(frame.image)) is not None:
                return self._outlined(frame.image, mask)
            if not trackers:  # Only now, so that silhouettes never need the networks.
                trackers.append(Tracker(shared_finder(self.workers)))
            return self._with_cutouts(frame.image, trackers[0].track(frame))

        return lambda frame: expose(frame, follow(frame)) if pace.due(frame.time) else None

    def in_photo(self, path: Path, mask: Path | None = None, found: Sequence[Hand] | None = None) -> list[Hand]:
        """The hands in a photo, in the pixels of the upright photo at full size.

        A `mask` replaces the segmenter. Hands that were `found` earlier are not sought again.
        """
        photo = read_photo(path, _ENOUGH_PIXELS)
        image = self.distort(photo.image) if self.distort else photo.image
        given = read_mask(mask, image) if mask and self.optics.pixels else None
        if found is not None:
            hands = [replace(hand, points=hand.points / photo.shrink) for hand in found]
        elif given is not None and self.optics.segmenter and not self.optics.jointed:
            hands = self._outlined(image, given)
        else:
            hands = self._search(image)
        hands = self._exposer()(Frame(image if given is None else np.dstack([image, given])), hands)
        return [replace(hand, points=hand.points * photo.shrink) for hand in hands]

    def in_file(self, path: Path, mask: Path | None = None, found: Sequence[Sighting] | None = None) -> list[Sighting]:
        """Every sighting in a photo or a clip."""
        if is_photo(path):
            return [(0.0, self.in_photo(path, mask, found[0][1] if found else None))]
        if found:
            expose, earlier = self._exposer(), dict(found)
            return [(frame.time, expose(frame, earlier.get(frame.time, []))) for frame in self._looks(path)]
        track = self.tracker()
        return [(frame.time, track(frame) or []) for frame in self._looks(path)]

    def mask(self, image: Image) -> np.ndarray | None:
        """The segmenter's mask, or None where the hands are to be found by their landmarks."""
        if callable(segmenter := self.optics.segmenter):
            if (mask := np.asarray(segmenter(image))).shape != image.shape[:2]:
                raise InputError(f"the segmenter gave a mask of {mask.shape} for a picture of {image.shape[:2]}")
            return mask
        name = "backdrop" if segmenter == "auto" and masks.is_cut_out(image) else segmenter
        return _BY_NAME[name](image) if name in _BY_NAME else None

    def _looks(self, path: Path) -> Iterator[Frame]:
        from handspell.media.videos import Video  # Late, so that photos never wait for FFmpeg to load.

        with Video(path, threads=1) as video:
            for frame in video.frames(LOOKS_PER_SECOND):
                yield Frame(self.distort(frame.image), frame.time) if self.distort else frame

    def _search(self, image: Image) -> list[Hand]:
        if self.optics.finder:
            return self.optics.finder(image, self.expected)
        if (mask := self.mask(image)) is not None:
            return self._outlined(image, mask)
        return self._with_cutouts(image, shared_finder(self.workers).find(image))

    def _exposer(self) -> Callable[[Frame, Sequence[Hand]], list[Hand]]:
        shutters = {lens: lens.open() for lens in self.optics.lenses}

        def expose(frame: Frame, hands: Sequence[Hand]) -> list[Hand]:
            for lens, take in shutters.items():
                taken = zip(hands, take(frame, hands), strict=True)
                hands = [replace(hand, exposures={**hand.exposures, lens: each}) for hand, each in taken]
            return list(hands)

        return expose

    def _outlined(self, image: Image, mask: np.ndarray) -> list[Hand]:
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        found = cut_out(mask, nearness(grey, mask) if self.optics.segmenter == "depth" else grey)  # type: ignore[arg-type]
        return [replace(boxed_hand(found[1]), cutout=found[0])] if found else []

    def _with_cutouts(self, image: Image, hands: list[Hand]) -> list[Hand]:
        if not self.optics.segmenter:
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
