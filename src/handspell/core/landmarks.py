"""The 21 landmarks of a hand, in MediaPipe's order: the wrist, then four points a digit from base to tip."""

import numpy as np

from handspell.core.arrays import Floats

COUNT = 21
WRIST = 0
KNUCKLES = (5, 9, 13, 17)
PALM = (WRIST, *KNUCKLES)
TIPS = (4, 8, 12, 16, 20)
PARENTS = (0, 0, 1, 2, 3, 0, 5, 6, 7, 0, 9, 10, 11, 0, 13, 14, 15, 0, 17, 18, 19)
BONES = tuple((parent, joint) for joint, parent in enumerate(PARENTS) if joint != WRIST)


def mirror(points: Floats) -> Floats:
    """Turn a left hand into a right one, or the reverse."""
    mirrored = points.copy()
    mirrored[..., 0] *= -1
    return mirrored


def spread(points: Floats) -> Floats:
    """The size of each hand in the picture: the root mean square distance of its landmarks from their centre."""
    flat = points[..., :2]
    offsets = flat - flat.mean(axis=-2, keepdims=True)
    size: Floats = np.sqrt((offsets * offsets).sum(axis=(-1, -2)) / points.shape[-2])
    return size


def palm_length(points: Floats) -> Floats:
    """Each hand's length from wrist to middle knuckle, judged from the palm's least foreshortened edge."""
    edges = points[..., [9, 5, 17, 5], :2] - points[..., [0, 0, 0, 17], :2]
    length: Floats = (np.sqrt((edges * edges).sum(axis=-1)) / (1.0, 1.02, 0.9, 0.68)).max(axis=-1)
    return length


def bounding_box(points: Floats) -> tuple[float, float, float, float]:
    """x1, y1, x2, y2 of the smallest upright box around one hand's landmarks."""
    (x1, y1), (x2, y2) = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
    return float(x1), float(y1), float(x2), float(y2)


def normalised(points: Floats) -> Floats:
    """Each hand's x and y, with its place and size in the picture taken out."""
    flat = points[..., :2]
    centred: Floats = (flat - flat.mean(axis=-2, keepdims=True)) / (spread(points)[..., None, None] + 1e-12)
    return centred
