"""Telling left hands from right ones where the landmark network has not said, as in a landmark table."""

from collections.abc import Sequence

import numpy as np

from handspell.core import Floats
from handspell.core.landmarks import PALM, spread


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
