"""Telling left hands from right ones where the landmark network has not said, as in a landmark table."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from handspell.core import Floats, Sighting, Track
from handspell.core.landmarks import PALM, spread

_BATCH = 256  # Hands that are judged together, since one costs nearly as much as many.


def rightness_from_depth(points: Floats) -> Floats:
    """For (n, 21, 3) landmarks: the thumb and bent fingers lie on the palm's side. Without depth this gives 0.5."""
    hand = (points - points[:, PALM].mean(axis=1, keepdims=True)) / (spread(points)[:, None, None] + 1e-12)
    normal = np.cross(hand[:, 5] - hand[:, 17], hand[:, 9] - hand[:, 0])
    normal /= np.linalg.norm(normal, axis=1, keepdims=True) + 1e-12
    side = (hand[:, [1, 2, 3, 6, 7, 10, 11, 14, 15, 18, 19]].mean(axis=1) * normal).sum(axis=1)
    rightness: Floats = 0.5 + 0.49 * np.tanh(8 * side)
    return rightness


def pooled_rightness(odds: Sequence[float]) -> Floats:
    """The probability of a right hand for each of one signer's clips, given each clip's own log odds.

    Many a shape fits either hand, but people mostly keep to one, so the clips that are clear settle the rest.
    """
    ratios = np.exp(np.clip(odds, -20, 20))
    share = 0.5
    for _ in range(50):
        rightness: Floats = share * ratios / (share * ratios + 1 - share)
        share = (rightness.sum() + 0.5) / (len(ratios) + 1)
    return rightness


def _odds(hands: list[list[Floats]], odds_from_shape: Callable[[Track], Floats] | None) -> Floats:
    """The log odds of a right hand, for each hand's poses."""
    points, counts = np.stack([pose for poses in hands for pose in poses]), np.array(list(map(len, hands)))
    by_frame = (
        rightness_from_depth(points),
        odds_from_shape(Track.of_poses(points)) if odds_from_shape else 0 * points[:, 0, 0],
    )
    depth, shape = (np.add.reduceat(each, counts.cumsum() - counts) / counts for each in by_frame)
    odds: Floats = np.log(depth / (1 - depth)) + shape
    return odds


def settle_handedness(
    clips: Sequence[tuple[str, Sequence[Sighting]]], odds_from_shape: Callable[[Track], Floats] | None = None
) -> list[Sequence[Sighting]]:
    """The sightings of each (signer, sightings) clip, with a side given to every hand that had none."""
    hands_seen: list[tuple[str, tuple[int, int], list[Floats]]] = []
    for number, (signer, sightings) in enumerate(clips):
        unsided: dict[int, list[Floats]] = defaultdict(list)
        for _, hands in sightings:
            for hand in hands:
                if hand.rightness == 0.5:
                    unsided[hand.id].append(hand.points)
        for key, frames in unsided.items():
            # The two hands of one clip are on different sides, so neither says anything of the signer's habit.
            group = signer if len(unsided) == 1 else f"{number}/{key}"
            hands_seen.append((group, (number, key), frames[:: len(frames) // 12 + 1]))
    odds: dict[str, dict[tuple[int, int], float]] = defaultdict(dict)
    for first in range(0, len(hands_seen), _BATCH):
        batch = hands_seen[first : first + _BATCH]
        for (group, hand_key, _), each in zip(
            batch, _odds([poses for _, _, poses in batch], odds_from_shape), strict=True
        ):
            odds[group][hand_key] = float(each)
    sides = {
        hand: float(rightness)
        for group in odds.values()
        for hand, rightness in zip(group, pooled_rightness(list(group.values())), strict=True)
    }
    changed = {number for number, _ in sides}
    return [
        [
            (time, [replace(h, rightness=sides.get((number, h.id), h.rightness)) for h in hands])
            for time, hands in sightings
        ]
        if number in changed
        else sightings
        for number, (_, sightings) in enumerate(clips)
    ]
