"""Following hands through a stream of frames, running the networks only where the picture has changed."""

import itertools
import math
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from handspell.core import Floats, Frame, Hand, Image
from handspell.core.landmarks import spread
from handspell.hands.finder import CLOSE, FAR, FARTHEST, MIDDLE, MOST_HANDS, NEAR, PRESENT, Finder, same_hand
from handspell.hands.palms import View
from handspell.hands.regions import Region
from handspell.hands.roles import hangs

DROPOUT = 0.5
"""Seconds for which a lost hand keeps its id."""

_REFRESH = 0.39  # Seconds after which even an unchanged hand is read again.
_SEARCH_EVERY = (0.12, 0.59, 1.5)  # Seconds between searches, with no hand in view, with one, and with more.
_SEARCH_AGAIN = 3.0  # Seconds after which even an unchanged picture is searched again.
_LONELY = 1.5  # Seconds without a hand after which very small ones are sought too.
_CHANGED = 14  # Grey levels, in a thumbnail whose averaging has removed the sensor's noise.
_VIEWS = (None, FAR, None, CLOSE, None, NEAR, None, MIDDLE)  # In turn; None is whichever suited the last hand found.


@dataclass
class _Followed:
    hand: Hand
    found: float
    seen: float
    read: float
    region: Region
    thumbnail: Image
    velocity: Floats = field(default_factory=lambda: np.zeros(2))


class Tracker:
    """Turns the frames of one stream, in order, into hands with stable ids."""

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._followed: dict[int, _Followed] = {}
        self._ids = itertools.count()
        self._views = itertools.cycle(_VIEWS)
        self._usual_view = NEAR
        self._searched: dict[View, tuple[float, Image]] = {}
        self._last_search = -math.inf
        self._last_time = -math.inf
        self._last_hand = math.inf

    def track(self, frame: Frame) -> list[Hand]:
        """The hands in the next frame."""
        self._followed = {key: each for key, each in self._followed.items() if frame.time - each.seen <= DROPOUT}
        expected = [each for each in self._followed.values() if each.seen == self._last_time]
        signing = any(not hangs(each.hand) for each in expected)
        hands: list[Hand] = []
        for followed in expected:
            # A hand that hangs while another is up is resting, and is visited less often.
            hand = self._follow(followed, frame, idle=signing and hangs(followed.hand))
            if hand and any(same_hand(hand, other) for other in hands):
                del self._followed[hand.id]  # Two tracks have run onto one hand; the older keeps it.
            elif hand:
                hands.append(hand)
        if len(hands) < MOST_HANDS:
            hands += [self._adopt(hand, frame) for hand in self._search(frame, hands)]
        self._last_time, self._last_hand = frame.time, frame.time if hands else min(self._last_hand, frame.time)
        return hands

    def _follow(self, followed: _Followed, frame: Frame, idle: bool) -> Hand | None:
        patience = 3 if idle else 1
        if frame.time - followed.read < _REFRESH * patience and not _changed(
            _thumbnail(frame.image, followed.region), followed.thumbnail, patience
        ):
            followed.seen, followed.velocity = frame.time, np.zeros(2)
            return followed.hand
        region, elapsed = followed.region, max(frame.time - followed.seen, 1e-3)
        x, y = 0.7 * followed.velocity * elapsed
        hand = self._finder.follow(frame.image, replace(region, x=region.x + x, y=region.y + y))
        if hand.presence < PRESENT:
            return None
        now = self._remember(replace(hand, id=followed.hand.id), frame)
        now.velocity = np.array([now.region.x - region.x, now.region.y - region.y]) / elapsed
        return now.hand

    def _search(self, frame: Frame, known: list[Hand]) -> list[Hand]:
        """Look for a hand that was just lost, or, every so often, for a new one."""
        side = math.sqrt(frame.image.shape[0] * frame.image.shape[1])
        lost = [each for each in self._followed.values() if each.seen != frame.time]
        if lost and (not known or lost[0].seen == self._last_time):
            return self._finder.search(frame.image, _view_for(lost[0].region, side), known)
        if frame.time - self._last_search < _SEARCH_EVERY[min(len(known), 2)]:
            return []
        self._last_search = frame.time
        scene = _scene(frame.image)
        # The first frame has no earlier search to lean on, so it gets every view until a hand shows.
        for view in [next(self._views) or self._usual_view] if self._searched else (NEAR, FAR, CLOSE, MIDDLE):
            if view is FAR and side < 0.8 * FAR.side:
                continue  # So small a picture holds no far hand, and enlarging it only invites false ones.
            when, before = self._searched.get(view, (-math.inf, scene))
            if frame.time - when >= _SEARCH_AGAIN or _changed(scene, before):
                self._searched[view] = frame.time, scene
                if hands := self._finder.search(frame.image, view, known, sure=True):
                    self._usual_view = _view_for(Region.around_landmarks(hands[0].points), side)
                    if len(known + hands) > 1 and view is not MIDDLE:  # Where there are two, there may be more.
                        hands += self._finder.search(frame.image, MIDDLE, known + hands, sure=True)
                    return hands
                if view is CLOSE and not known and (hands := self._finder.search_close(frame.image)):
                    return hands
                # The dearest look waits until nothing else has found a hand for a while.
                lonely = view is FAR and side > FARTHEST.side and frame.time - self._last_hand >= _LONELY
                if lonely and (hands := self._finder.search(frame.image, FARTHEST, sure=True)):
                    return hands
        return []

    def _adopt(self, hand: Hand, frame: Frame) -> Hand:
        """Give a newly found hand the id of one lost nearby, or else a new id."""
        distances = {
            key: float(np.linalg.norm((hand.points - each.hand.points)[:, :2].mean(axis=0)))
            for key, each in self._followed.items()
            if each.seen != frame.time
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        if nearest is None or distances[nearest] >= 8 * spread(hand.points):
            nearest = next(self._ids)
        return self._remember(replace(hand, id=nearest), frame).hand

    def _remember(self, hand: Hand, frame: Frame) -> _Followed:
        if before := self._followed.get(hand.id):
            # A hand stays left or right, so the network's slips in single frames are averaged away.
            weight = max(1 / (1 + (frame.time - before.found) * 10), 0.04)
            hand = replace(hand, rightness=before.hand.rightness + weight * (hand.rightness - before.hand.rightness))
        region = Region.around_landmarks(hand.points)
        found = before.found if before else frame.time
        followed = _Followed(hand, found, frame.time, frame.time, region, _thumbnail(frame.image, region))
        self._followed[hand.id] = followed
        return followed


def _view_for(region: Region, side: float) -> View:
    """The cheapest view in which a hand of this size is large enough to be found."""
    share = region.size / side
    return CLOSE if share > 1.0 else NEAR if share > 0.3 else MIDDLE if share > 0.18 else FAR


def _thumbnail(image: Image, region: Region) -> Image:
    inner = replace(region, size=0.75 * region.size).cut(image, 64)
    return cv2.resize(inner, (16, 16), interpolation=cv2.INTER_AREA)  # type: ignore[return-value]


def _scene(image: Image) -> Image:
    """A thumbnail of the whole picture."""
    coarse = cv2.resize(image, (128, 128), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(coarse, (32, 32), interpolation=cv2.INTER_AREA)  # type: ignore[return-value]


def _changed(now: Image, before: Image, patience: int = 1) -> bool:
    # Dim video has less contrast for a movement to show in.
    return bool(cv2.norm(now, before, cv2.NORM_INF) > patience * _CHANGED * min(1.0, int(now.max()) / 160))
