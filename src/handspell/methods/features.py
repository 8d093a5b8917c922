"""What the landmark methods see of a hand. Depth is left out: it is unreliable, and many tables have none.

Stored models depend on these numbers and their order. New features belong in a new method.
"""

from itertools import combinations

import numpy as np

from handspell.core import Floats, Track
from handspell.core.landmarks import BONES, COUNT, TIPS, normalised, spread

_THUMB_TO = (5, 6, 7, 9, 10, 11, 13, 14, 15, 17, 18)
_GAPS = (*combinations(TIPS, 2), *((4, joint) for joint in _THUMB_TO), (7, 11), (6, 10), (5, 8), (9, 12), (13, 16))
_PAIRS = np.zeros((COUNT, len(BONES) + len(_GAPS)), dtype=np.float32)
for _column, _joints in enumerate((*BONES, *_GAPS)):
    _PAIRS[_joints, _column] = (-1, 1)

ONE_HAND = 2 * COUNT + 2 * len(BONES) + len(_GAPS) + 2
"""How many features one hand has."""


def hand_features(points: Floats) -> Floats:
    """(n, ONE_HAND): the landmarks' places, the bones' directions, and the gaps between fingers."""
    flat = normalised(points).astype(np.float32)
    x, y = np.ascontiguousarray(flat[..., 0]), np.ascontiguousarray(flat[..., 1])
    across, down = x @ _PAIRS, y @ _PAIRS
    lengths = np.sqrt(across * across + down * down)
    bones = len(BONES)
    # A bone that points at the camera has no direction to speak of, so short ones are damped.
    damped = lengths[:, :bones] + 0.08
    # Which side of the middle finger the index is on tells crossed fingers from parallel ones.
    finger_x, finger_y = x[:, 12:13] - x[:, 9:10], y[:, 12:13] - y[:, 9:10]
    sides = (x[:, 7:9] - x[:, 11:13]) * finger_y - (y[:, 7:9] - y[:, 11:13]) * finger_x
    return np.hstack(
        [x, y, across[:, :bones] / damped, down[:, :bones] / damped, lengths[:, bones:], np.tanh(2 * sides)]
    )


def track_features(track: Track, two_handed: bool) -> Floats:
    """Each frame's features; if `two_handed`, followed by the partner's and its place, or zeros where it is absent."""
    own = hand_features(track.points)
    if not two_handed:
        return own
    other = np.zeros((len(track), ONE_HAND + 4), dtype=np.float32)
    if track.partner is not None:
        present = ~np.isnan(track.partner[:, 0, 0])
        points, partner = track.points[present], track.partner[present]
        size = spread(points)[:, None] + 1e-12
        offset = np.tanh((partner - points)[..., :2].mean(axis=1) / size / 4)
        ratio = np.log(spread(partner)[:, None] / size + 1e-6)
        other[present] = np.hstack([hand_features(partner), offset, ratio, np.full_like(ratio, 3)])
    return np.hstack([own, other])
