"""Segmenters: ways of telling a hand's pixels from the rest. Each gives a mask that is not 0 on the hand."""

import cv2
import numpy as np

from handspell.core import Floats, Image
from handspell.core.landmarks import BONES, palm_length

_HUE, _SATURATION = 0.1, 0.2  # The paper's limits for skin.
_REDDEST = 0.93  # Hue is a circle, and pink skin lies just before its start.
_SHADED = 80
_BEHIND = 1.2  # In a depth picture, the hand ends at this multiple of the nearest distance.


def skin_mask(image: Image) -> Image:
    """Thresholds on hue and saturation, then Otsu's on what is left."""
    hue, saturation, value = cv2.split(cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL))
    skin = ((hue < 256 * _HUE) | (hue > 256 * _REDDEST)) & (saturation > 255 * _SATURATION)
    # Otsu's method on the brightness as it is would part light skin from shaded skin, not skin from the rest.
    mask: Image = cv2.threshold(np.minimum(value, _SHADED) * skin, 0, 255, cv2.THRESH_OTSU)[1]  # type: ignore[assignment]
    return mask


def backdrop_mask(image: Image) -> Image:
    """Whatever differs from the colour around the picture's edge, as a silhouette does."""
    colour = np.median(_edge(image), axis=0)
    mask: Image = 255 - cv2.inRange(image, colour - 28, colour + 28)  # type: ignore[assignment]
    return mask


def cut_out_mask(image: Image) -> Image:
    """`backdrop_mask` for a whole photo, without the specks that compression leaves round the hand."""
    return cv2.medianBlur(backdrop_mask(image), 5)  # type: ignore[return-value]


def is_cut_out(image: Image) -> bool:
    """Whether a picture is a silhouette, or has had its background made black."""
    sampled = image[::4, ::4]
    if ((sampled < 24) | (sampled > 232)).mean() > 0.93:
        return True
    if (_edge(image).max(axis=1) < 6).mean() <= 0.55:
        return False
    # Black bars round an ordinary photo leave a full rectangle, as no hand does.
    lit = (sampled.max(axis=2) >= 6).view(np.uint8)
    return bool(lit.sum() < 0.95 * np.prod(cv2.boundingRect(lit)[2:]))


def depth_mask(image: Image) -> Image:
    """The nearest thing in a picture of distances, where 0 is unknown."""
    depths = cv2.medianBlur(np.ascontiguousarray(image[..., 0]), 3)
    nearest = np.percentile(depths[depths > 0], 0.2) if depths.any() else 0
    mask: Image = ((depths > 0) & (depths <= _BEHIND * nearest)).view(np.uint8) * np.uint8(255)
    return mask


def landmark_mask(image: Image, points: Floats) -> Image:
    """The pixels near a hand's bones whose colour is commoner on those bones than away from them."""
    sure, possible = (around_bones(points, image.shape, width) for width in (0.08, 0.42))
    colours = cv2.cvtColor(image, cv2.COLOR_RGB2Lab)
    ranges = [0, 256] * 3
    inside, outside = (cv2.calcHist([colours], [0, 1, 2], each, [10, 40, 40], ranges) for each in (sure, ~possible))
    likelier = inside / (inside.sum() + 1) > 0.5 * outside / (outside.sum() + 1)
    lightness, red, yellow = ((colours.astype(np.int32) * (10, 40, 40)) >> 8).transpose(2, 0, 1)
    mask: Image = sure | (possible * likelier[lightness, red, yellow])
    return mask


def around_bones(points: Floats, shape: tuple[int, ...], width: float) -> Image:
    """A mask of a hand's palm and bones, drawn `width` palms wide."""
    drawn, joints = np.zeros(shape[:2], np.uint8), points[:, :2].round().astype(np.int32)
    cv2.fillConvexPoly(drawn, cv2.convexHull(joints[[0, 1, 2, 5, 9, 13, 17]]), 255)
    thickness = max(1, round(width * float(palm_length(points))))
    cv2.polylines(drawn, list(joints[np.array([*BONES, (2, 5)])]), False, 255, thickness)
    return drawn


def _edge(image: Image) -> Image:
    inset = min(2, (min(image.shape[:2]) - 1) // 2)  # Cropping often leaves a line along the very edge.
    return np.concatenate([image[inset], image[-1 - inset], image[:, inset], image[:, -1 - inset]])
