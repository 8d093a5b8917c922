"""A right hand as 21 joints. Lengths are in palms: from the wrist to the middle knuckle is 1.

The hand's own axes are x towards the thumb, y from the wrist to the knuckles, and z out of the palm.
A pose is a (5, 5) array of degrees: a row for each digit from the thumb, and the columns named below.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from handspell.core import Floats

SWING, LIFT, ROLL, BEND, TIP_BEND = range(5)
"""Sideways at the base, towards the thumb; out of the palm's plane at the base; the plane in which the digit curls
(90 is straight at the palm, 0 across it); and the bends at the two outer joints."""

LOWER = np.array([[-30, -10, -90, -25, -35], *[[-45, -20, 65, -10, -15]] * 4], dtype=float)
UPPER = np.array([[80, 75, 40, 75, 90], *[[35, 100, 115, 145, 90]] * 4], dtype=float)

# Where the landmark network puts the joints: medians over the massey and asl-digits photos.
_BASES = np.array([(0.28, 0.22, 0.14), (0.24, 0.99, 0.02), (0, 1, 0), (-0.21, 0.93, 0.01), (-0.41, 0.8, 0.04)])
_LENGTHS = np.array([(0.41, 0.35, 0.27), (0.4, 0.25, 0.21), (0.43, 0.28, 0.22), (0.4, 0.26, 0.2), (0.31, 0.2, 0.18)])


@dataclass(frozen=True, eq=False)
class Skeleton:
    """The proportions of one hand or, with a leading axis, of many."""

    bases: Floats
    """(..., 5, 3): where each digit starts."""
    lengths: Floats
    """(..., 5, 3): each digit's three bones."""

    @classmethod
    def average(cls) -> Skeleton:
        """The hand that the others vary around."""
        return cls(_BASES, _LENGTHS)

    @classmethod
    def varied(cls, count: int, rng: np.random.Generator) -> Skeleton:
        """Hands that differ in width, in finger length, and a little in every bone."""
        bases = _BASES + rng.normal(0, 0.018, (count, 5, 3))
        bases[:, 0] += rng.normal(0, 0.035, (count, 3))
        bases += rng.normal(0, 0.04, (count, 1, 3))  # The network is least sure of the wrist.
        bases[..., 0] *= rng.normal(1.04, 0.13, (count, 1))
        return cls(bases, _LENGTHS * rng.normal(1.06, 0.1, (count, 1, 1)) * rng.normal(1, 0.05, (count, 5, 3)))

    def joints(self, poses: Floats) -> Floats:
        """(..., 21, 3) joints for (..., 5, 5) poses."""
        digits = digit_joints(poses, self.bases, self.lengths)
        flat = digits.reshape(*digits.shape[:-3], 20, 3)
        return np.concatenate([np.zeros_like(flat[..., :1, :]), flat], axis=-2)


def digit_joints(angles: Floats, bases: Floats, lengths: Floats) -> Floats:
    """(..., 4, 3) joints, base to tip, for the (..., 5) angles of a digit."""
    directions, _ = _directions(angles)
    bones = np.stack([np.zeros_like(directions[0]), *directions], axis=-2)
    bones[..., 1:, :] *= lengths[..., None]
    joints: Floats = bases[..., None, :] + bones.cumsum(axis=-2)
    return joints


def digit_frames(angles: Floats) -> Floats:
    """(..., 3, 3, 3): each bone's rotation. Its columns are the hinge, the bone, and the way the bone curls."""
    directions, curl = _directions(angles)
    hinge = np.cross(directions[0], curl)
    return np.stack([np.stack([hinge, each, np.cross(hinge, each)], axis=-1) for each in directions], axis=-3)


def _directions(angles: Floats) -> tuple[list[Floats], Floats]:
    """The way each of a digit's bones points, and the way the first would curl."""
    radians = np.radians(angles, dtype=np.float32)
    radians[..., TIP_BEND] += radians[..., BEND]
    sin, cos = np.moveaxis(np.sin(radians), -1, 0), np.moveaxis(np.cos(radians), -1, 0)
    along = np.stack([sin[SWING] * cos[LIFT], cos[SWING] * cos[LIFT], sin[LIFT]], axis=-1)
    across = np.stack([-cos[SWING], sin[SWING], np.zeros_like(sin[SWING])], axis=-1)
    palmward = np.stack([-sin[SWING] * sin[LIFT], -cos[SWING] * sin[LIFT], cos[LIFT]], axis=-1)
    curl = cos[ROLL][..., None] * across + sin[ROLL][..., None] * palmward
    outer = [cos[joint][..., None] * along + sin[joint][..., None] * curl for joint in (BEND, TIP_BEND)]
    return [along, *outer], curl


def reach(poses: Floats, digit: int, targets: Floats) -> Floats:
    """Poses in which one digit has moved its tip towards `targets`, as little as it can and within its limits."""
    angles = poses[:, digit].copy()
    # A finger hardly swings or rolls to make a contact; a thumb uses every joint.
    freedom = np.array([1, 1, 0.7, 0.7, 0.7] if digit == 0 else [0.25, 1, 0.1, 1, 0.6])
    nudges = np.vstack([np.zeros(5), np.diag(freedom)])
    for _ in range(5):
        tips = digit_joints(angles[:, None] + nudges, _BASES[digit], _LENGTHS[digit])[:, :, -1]
        slopes = tips[:, 1:] - tips[:, :1]
        damped = slopes.transpose(0, 2, 1) @ slopes + 6e-6 * np.eye(3)
        step = (slopes @ np.linalg.solve(damped, (targets - tips[:, 0])[..., None]))[..., 0]
        angles = np.clip(angles + step.clip(-20, 20) * freedom, LOWER[digit], UPPER[digit])
    moved = poses.copy()
    moved[:, digit] = angles
    return moved
