"""An outline's centre, and its distances from that."""

import cv2
import numpy as np

from handspell.core import Cutout, Floats
from handspell.core.cutout import SIDE


def palm_circle(cutout: Cutout) -> tuple[Floats, float]:
    """The centre and radius of the largest circle in a hand, by the distance transform."""
    mask = cv2.fillPoly(np.zeros((SIDE // 2, SIDE // 2), np.uint8), [(cutout.outline / 2).astype(np.int32)], 1)
    depths = cv2.distanceTransform(mask, cv2.DIST_L2, 5)
    # The deepest point jumps about along a ridge; the middle of all that are nearly as deep does not.
    middle = cv2.moments((depths >= 0.9 * depths.max()).view(np.uint8), binaryImage=True)
    return 2 * np.array([middle["m10"], middle["m01"]]) / middle["m00"], max(2 * float(depths.max()), 1.0)


def from_below(outline: Floats, centre: Floats) -> Floats:
    """The outline, starting at its point straight below `centre`."""
    across, down = (outline - centre).T
    return np.roll(outline, -int((np.abs(across).clip(min=1) * SIDE - down).argmin()), axis=0)


def distance_vector(cutout: Cutout, length: int) -> Floats:
    """The distance from the palm's centre to `length` points evenly along the outline, in the palm's radii."""
    centre, radius = palm_circle(cutout)
    outline = from_below(cutout.outline, centre)
    along = np.linalg.norm(np.diff(outline, axis=0, prepend=outline[:1]), axis=1).cumsum()
    distances = np.linalg.norm(outline - centre, axis=1) / radius
    vector: Floats = np.interp(np.linspace(0, along[-1], length, endpoint=False), along, distances)
    return vector.astype(np.float32)
