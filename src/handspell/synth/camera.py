"""How a posed hand comes out as landmarks: seen from some angle, in perspective, by an imperfect network."""

import numpy as np
from scipy.spatial.transform import Rotation

from handspell.core import Floats
from handspell.core.landmarks import COUNT, PARENTS

_VIEW_SPREAD = (15.0, 20.0, 13.0)  # Pitch, yaw and roll, in degrees.

# Row j marks the joints from the wrist to j: most of a joint's error carries on to those beyond it.
_CHAINS = np.eye(COUNT, dtype=np.float32)
for _joint in range(1, COUNT):
    _CHAINS[_joint] += _CHAINS[PARENTS[_joint]] * (PARENTS[_joint] != 0) * 0.8


def random_views(count: int, rng: np.random.Generator, width: float = 1.0) -> Floats:
    """(count, 3, 3) turns: nobody faces the camera squarely, or holds a hand quite as described."""
    angles = rng.normal(0, _VIEW_SPREAD, (count, 3)) * rng.uniform(0.6, 1.5, (count, 1))
    views: Floats = Rotation.from_rotvec(width * angles, degrees=True).as_matrix()
    return views


def project(joints: Floats, distance: Floats | float) -> Floats:
    """Landmarks (x right, y down, z away) of (n, 21, 3) joints, from a camera `distance` palms in front of them."""
    depth = np.reshape(distance, (-1, 1, 1))
    points: Floats = joints * (depth / np.maximum(depth - joints[..., 2:], 0.3 * depth)) * (1, -1, -1)
    return points.astype(np.float32)


def misplace(points: Floats, amount: Floats | float, rng: np.random.Generator) -> Floats:
    """Landmarks with a network's errors, of about `amount` a joint."""
    errors = _CHAINS @ rng.standard_normal(points.shape, dtype=np.float32)
    moved: Floats = points + errors * np.reshape(amount, (-1, 1, 1)).astype(np.float32)
    return moved


def stretch(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Landmarks as if the picture's proportions were a little off, in `count` ways (1, or one for each hand)."""
    factors = np.ones((count, 1, 3), dtype=np.float32)
    factors[..., 0] = np.exp(rng.normal(0, 0.08, (count, 1)))
    return points * factors
