"""Keeping the digits out of one another and out of the palm. Each bone is a capsule."""

import math

import numpy as np

from handspell.core import Floats, Ints
from handspell.runtime.kernels import kernel
from handspell.synth.skeleton import BEND, LIFT, LOWER, UPPER, Skeleton, digit_joints

_SQUEEZE = 0.86  # Flesh gives way this far.
_PALM_RADIUS = 0.125
_TIGHTEST = 108  # Degrees at a finger's middle joint. The landmark network sees more in a fist than flesh allows.
_CLENCH = (0, 12, 0, 0, 14)  # A closed finger goes on until it meets the palm.
_FREEDOM = np.array([[1, 1, 0.6, 0.8, 0.8], *[[0.5, 1, 0.3, 1, 0.7]] * 4])
_NUDGES = np.concatenate([np.zeros((5, 1, 5)), np.eye(5) * _FREEDOM[:, None]], axis=1)
_PALM = 5  # The palm's four bones count as a sixth digit, which never moves.
_PAIRS = np.array(
    [
        *((one, a, other, b) for one in range(5) for other in range(one + 1, 5) for a in range(3) for b in range(3)),
        *((digit, bone, _PALM, other) for digit in range(5) for bone in (1, 2) for other in range(4)),
    ]
)
# The ball of the thumb is one flesh with the palm, and the fingers' first bones are joined by their webs.
_PAIRS = _PAIRS[~((_PAIRS[:, 1] == 0) & (_PAIRS[:, 3] == 0))]


def untangle(angles: Floats, skeleton: Skeleton, radii: Floats) -> Floats:
    """The nearest (n, 5, 5) poses in which nothing passes through anything else. `radii` is ([n,] 5, 3)."""
    angles = np.array(angles, dtype=float)
    excess = (angles[:, 1:, BEND] - _TIGHTEST).clip(min=0)
    angles[:, 1:, BEND] -= excess
    angles[:, 1:, LIFT] += excess * (angles[:, 1:, LIFT] / 25).clip(0, 1.6)
    closing = ((angles[:, 1:, LIFT] - 40) / 20).clip(0, 1) * ((angles[:, 1:, BEND] - 80) / 20).clip(0, 1)
    angles[:, 1:] += closing[..., None] * _CLENCH
    tangled = np.arange(len(angles))
    bases, lengths, radii = (np.broadcast_to(each, (len(angles), 5, 3)) for each in (*vars(skeleton).values(), radii))
    for _ in range(30):
        steps, depths = _push(angles[tangled], Skeleton(bases[tangled], lengths[tangled]), radii[tangled])
        angles[tangled] = np.clip(angles[tangled] + steps.clip(-10, 10) * _FREEDOM, LOWER, UPPER)
        if not len(tangled := tangled[depths > 0.01]):
            break
    return angles


def overlap(angles: Floats, skeleton: Skeleton, radii: Floats) -> Floats:
    """For each pose, how deep in palms its worst overlap is."""
    return _push(angles, skeleton, np.broadcast_to(radii, (len(angles), 5, 3)))[1]


def _push(angles: Floats, skeleton: Skeleton, radii: Floats) -> tuple[Floats, Floats]:
    joints = digit_joints(angles[:, :, None] + _NUDGES, skeleton.bases[..., None, :], skeleton.lengths[..., None, :])
    joints = np.ascontiguousarray(joints, dtype=float)
    joints[..., 3, :] -= 0.25 * (joints[..., 3, :] - joints[..., 2, :])  # A capsule reaches on beyond its end.
    return _separate(joints, np.ascontiguousarray(_SQUEEZE * radii, dtype=float), _PAIRS)


@kernel
def _separate(joints: Floats, radii: Floats, pairs: Ints) -> tuple[Floats, Floats]:
    """`joints` is (n, 5, 6, 4, 3): each digit as it is, then with each of its angles nudged by one step."""
    steps, worst = np.zeros((len(joints), 5, 5)), np.zeros(len(joints))
    ends, apart, slopes = np.empty((4, 3)), np.empty(3), np.zeros((2, 5))
    for pose in range(len(joints)):
        now = joints[pose]
        for pair in range(len(pairs)):
            one, a, other, b = pairs[pair, 0], pairs[pair, 1], pairs[pair, 2], pairs[pair, 3]
            for axis in range(3):
                ends[0, axis], ends[1, axis] = now[one, 0, a, axis], now[one, 0, a + 1, axis]
                if other == _PALM:
                    ends[3, axis] = now[b + 1, 0, 0, axis]
                    ends[2, axis] = ends[3, axis] * (0.6, 0.2, 0.0)[axis] + (0.0, 0.0, 0.06)[axis]
                else:
                    ends[2, axis], ends[3, axis] = now[other, 0, b, axis], now[other, 0, b + 1, axis]
            s, t = _closest(ends, apart)
            distance = math.sqrt(apart[0] ** 2 + apart[1] ** 2 + apart[2] ** 2) + 1e-9
            depth = radii[pose, one, a] + (_PALM_RADIUS if other == _PALM else radii[pose, other, b]) - distance
            if depth <= 0 or (other == _PALM and one == 0 and a == 1 and s < 0.5):
                continue
            worst[pose] = max(worst[pose], depth)
            slopes[:] = 0
            sides = ((one, a, s, 1.0), (other, b, t, -1.0))
            for side in range(1 if other == _PALM else 2):
                digit, bone, share, sign = sides[side]
                for angle in range(5):
                    for axis in range(3):
                        head = now[digit, angle + 1, bone, axis] - now[digit, 0, bone, axis]
                        tail = now[digit, angle + 1, bone + 1, axis] - now[digit, 0, bone + 1, axis]
                        slopes[side, angle] += sign * (head + share * (tail - head)) * apart[axis] / distance
                    depth -= slopes[side, angle] * steps[pose, digit, angle]  # What earlier pushes have done.
            push = max(depth + 0.003, 0) / ((slopes * slopes).sum() + 4e-6)
            for side in range(1 if other == _PALM else 2):
                for angle in range(5):
                    steps[pose, sides[side][0], angle] += push * slopes[side, angle]
    return steps, worst


@kernel
def _closest(ends: Floats, apart: Floats) -> tuple[float, float]:
    """How far along each of two segments they are closest. `apart` is set to the way from the second to the first."""
    uu = vv = uv = uw = vw = 0.0
    for axis in range(3):
        u, v, w = ends[1, axis] - ends[0, axis], ends[3, axis] - ends[2, axis], ends[0, axis] - ends[2, axis]
        uu, vv, uv, uw, vw = uu + u * u, vv + v * v, uv + u * v, uw + u * w, vw + v * w
    s = min(max((uv * vw - vv * uw) / (uu * vv - uv * uv + 1e-9), 0.0), 1.0)
    t = min(max((uv * s + vw) / vv, 0.0), 1.0)
    s = min(max((uv * t - uw) / uu, 0.0), 1.0)
    for axis in range(3):
        apart[axis] = ends[0, axis] * (1 - s) + ends[1, axis] * s - ends[2, axis] * (1 - t) - ends[3, axis] * t
    return s, t
