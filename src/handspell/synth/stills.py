"""Landmarks of single poses to train on: of described signs, and of hands that make none."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from handspell.core import Floats
from handspell.core.landmarks import mirror
from handspell.notation import Posture, Thumb
from handspell.notation.description import BENDS, FREE_THUMBS, SPACINGS
from handspell.notation.values import directions
from handspell.synth import camera
from handspell.synth.postures import Poses, sample_poses
from handspell.synth.skeleton import Skeleton

RELAXED = Posture(
    fingers=((("cupped", "curved"), ("straight", "cupped")),) * 4,
    spacing=(("together", "natural"),),
    thumb=((Thumb("beside"), Thumb("parallel")),),
    palm=directions("down to in or left to in"),
    points=directions("out to left-out or left-out to left-down or out-down to down"),
)
_ANY_BEND = tuple((bend, bend) for bend in (*BENDS, *["straight"] * 4, *["closed"] * 3))
_ANY_THUMB = (*map(Thumb, FREE_THUMBS), *(Thumb("touching", (finger,)) for finger in range(4)))
ANYTHING = Posture(
    fingers=(_ANY_BEND,) * 4,
    spacing=tuple((spacing, spacing) for spacing in SPACINGS[:3]),
    thumb=tuple((thumb, thumb) for thumb in _ANY_THUMB),
    palm=directions("out or out to left or left to in or in to down or down to out or in to up"),
    points=directions(
        "up or up or up to out or up to left or out to left or left to down or out to down or up to right"
    ),
)


def joined(pools: Sequence[Poses]) -> Poses:
    """Several sets of poses as one."""
    return Poses(np.concatenate([pool.angles for pool in pools]), np.concatenate([pool.turns for pool in pools]))


def photograph(poses: Poses, rng: np.random.Generator) -> Floats:
    """(n, 21, 3) landmarks: each pose on another hand, from another angle, with other errors."""
    count = len(poses.angles)
    turns = (camera.random_views(count, rng) @ poses.turns).astype(np.float32)
    joints = Skeleton.varied(count, rng).joints(poses.angles) @ turns.transpose(0, 2, 1)
    points = camera.project(joints - joints[:, 9:10], rng.uniform(4, 16, count))
    errors = rng.uniform(0.008, 0.04, count) * np.where(rng.uniform(size=count) < 0.25, 2.2, 1)
    return camera.stretch(camera.misplace(points, errors, rng), count, rng)


class Strangers:
    """Hands that make no known sign, many of them only just.

    A few will happen to match a sign. That does no harm, because there the sign's own examples far outnumber them.
    """

    def __init__(self, known: Poses | None, pool: int, rng: np.random.Generator) -> None:
        self._any = sample_poses(ANYTHING, 6 * pool, rng)
        self._relaxed = sample_poses(RELAXED, pool, rng)
        self._known = known or self._any
        self._rng = rng

    def sample(self, count: int) -> Floats:
        """(count, 21, 3) landmarks."""
        rng, tenth = self._rng, count // 10
        changed, turned, between, other = (self._known.pick(n * tenth, rng) for n in (3, 1, 1, 1))
        donors = self._any.pick(3 * tenth, rng)
        rows, digits = np.arange(3 * tenth), rng.integers(5, size=3 * tenth)
        differs = np.abs(changed.angles[rows, digits] - donors.angles[rows, digits]).sum(axis=1) > 110
        changed.angles[rows, digits] = donors.angles[rows, digits]
        changed.angles[~differs] = donors.angles[~differs]
        pools = [
            changed,
            Poses(turned.angles, Rotation.random(tenth, rng=rng).as_matrix()),
            Poses((between.angles + other.angles) / 2, between.turns),
            self._relaxed.pick(tenth, rng),
            self._known.pick(tenth, rng),
            self._any.pick(count - 7 * tenth, rng),
        ]
        points = photograph(joined(pools), rng)
        # Mirror images of the signs are strangers too, which lets a model tell which hand a table shows.
        points[6 * tenth : 8 * tenth] = mirror(points[6 * tenth : 8 * tenth])
        return points
