"""Finding the hands in one picture."""

import math
import threading
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from handspell.core import Hand, Image
from handspell.core.landmarks import spread
from handspell.hands.landmarks import read_landmarks
from handspell.hands.palms import View, find_palms
from handspell.hands.regions import Region
from handspell.runtime.engine import Network
from handspell.runtime.networks import network_path

MOST_HANDS = 4
PRESENT = 0.5
"""The presence below which a hand that was already found counts as gone."""

CLOSE, NEAR, MIDDLE, FAR = View(64, margin=16), View(128), View(176), View(288)
_SMALL = View(104)  # For a picture too small to hold a far hand.
FARTHEST = View(416)  # For a hand three metres from a webcam.
_PADDED = View(96, margin=16)
_RETRIES = (_PADDED, MIDDLE, View(112, quarter_turns=1), View(112, quarter_turns=2))
# Every further try is a further chance to see a hand that is not there, so weak evidence needs a surer landmark net.
_SURE, _CERTAIN = 0.9, 0.98
_LIKELY_PALM, _POSSIBLE_PALM = 0.55, 0.3
_RECUT_BEYOND = 0.4


class Finder:
    """The two networks, and the ways of using them. It keeps no state, so threads may share one."""

    def __init__(self, workers: int = 1) -> None:
        """`workers` is how many threads will use it at once."""
        self._palms = Network(network_path("palm_detection_lite"), workers, any_size=True)
        self._landmarks = Network(network_path("hand_landmark_full"), workers)

    def find(self, image: Image) -> list[Hand]:
        """The hands in a photo, largest first. Cheap looks come first, and dearer ones only where they are needed."""
        side = math.sqrt(image.shape[0] * image.shape[1])
        hands = self.search(image, CLOSE if side < 112 else _SMALL if side < 240 else NEAR)
        for view in _RETRIES:
            hands = hands or self.search(image, view, sure=True)
        hands = hands or self._fill_frame(image)
        # Where the hands are small, or none was seen, smaller ones may have been missed.
        if side > FAR.side and all(spread(hand.points) < 0.04 * side for hand in hands):
            hands += self.search(image, FAR, hands, sure=True)
        elif side > FAR.side and len(hands) > 1:
            hands += self.search(image, MIDDLE, hands, sure=True)
        if side > FARTHEST.side and not hands:
            hands = self.search(image, FARTHEST, sure=True)
        hands.sort(key=lambda hand: -float(spread(hand.points)))
        return [replace(hand, id=index) for index, hand in enumerate(hands)]

    def search(self, image: Image, view: View, known: Sequence[Hand] = (), sure: bool = False) -> list[Hand]:
        """Hands other than the `known` ones, from one look for palms."""
        hands = list(known)
        for score, region in find_palms(self._palms, image, view, _POSSIBLE_PALM):
            likely = score >= _LIKELY_PALM
            if len(hands) >= MOST_HANDS or (hands and not likely):
                break
            if any(_covers(region, hand) for hand in hands):
                continue
            hand = self.follow(image, region)
            needed = PRESENT if likely and not sure else _SURE
            if hand.presence >= needed and not any(same_hand(hand, other) for other in hands):
                hands.append(hand)
        return hands[len(known) :]

    def follow(self, image: Image, region: Region) -> Hand:
        """The hand in a region, cut out afresh around its own landmarks if the region fitted it badly."""
        hand = read_landmarks(self._landmarks, image, region)
        fitted = Region.around_landmarks(hand.points)
        if hand.presence > 0.1 and (hand.presence < _SURE or fitted.differs_from(region) > _RECUT_BEYOND):
            again = read_landmarks(self._landmarks, image, fitted)
            if again.presence > hand.presence - 0.1:
                return again
        return hand

    def search_close(self, image: Image) -> list[Hand]:
        """A hand that fills the picture."""
        return self.search(image, _PADDED, sure=True) or self._fill_frame(image)

    def _fill_frame(self, image: Image) -> list[Hand]:
        """A tight crop can hold a hand in which the palm network sees nothing."""
        height, width = image.shape[:2]
        for angle, needed in ((0.0, _SURE), (2.2, _CERTAIN), (-2.2, _CERTAIN)):
            hand = self.follow(image, Region(width / 2, height / 2, 1.3 * max(width, height), angle))
            if hand.presence >= needed and spread(hand.points) > 0.15 * min(width, height):
                return [hand]
        return []


def same_hand(one: Hand, other: Hand) -> bool:
    """Whether two sets of landmarks lie on the same hand."""
    apart = np.linalg.norm(one.points[:, :2] - other.points[:, :2], axis=1).mean()
    return bool(apart < 0.8 * max(spread(one.points), spread(other.points)))


def _covers(region: Region, hand: Hand) -> bool:
    fitted = Region.around_landmarks(hand.points)
    return math.hypot(region.x - fitted.x, region.y - fitted.y) < 0.2 * max(region.size, fitted.size)


_sharing = threading.Lock()
_finders: dict[int, Finder] = {}


def shared_finder(workers: int) -> Finder:
    """The process's one finder for that many threads, so that the networks are compiled once."""
    with _sharing:
        if workers not in _finders:
            _finders[workers] = Finder(workers)
        return _finders[workers]
