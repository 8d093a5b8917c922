"""From a mask to a `Cutout`: the largest region, cleaned, scaled, and given a smooth edge."""

import cv2
import numpy as np

from handspell.core import Box, Cutout, Image
from handspell.core.cutout import PATCH, SIDE

_MARGIN = 8
_SMALLEST = 80  # Pixels of a region that could be a hand.
_SQUARE = np.ones((3, 3), np.uint8)


def cut_out(mask: Image, shades: Image) -> tuple[Cutout, Box] | None:
    """The hand in a mask, and where it is; None if there is nothing. `shades` is the picture in grey."""
    cleaned = cv2.morphologyEx((mask > 0).view(np.uint8), cv2.MORPH_CLOSE, _SQUARE, borderValue=0)
    if (outline := _largest(cv2.morphologyEx(cleaned, cv2.MORPH_OPEN, _SQUARE))) is None:
        return None
    x, y, width, height = cv2.boundingRect(outline)
    region = cv2.drawContours(np.zeros((height, width), np.uint8), [outline], 0, 255, cv2.FILLED, offset=(-x, -y))
    region, shades = (_squared(each) for each in (region, shades[y : y + height, x : x + width] * (region > 0)))
    if (outline := _largest((_guided(region, shades) > 0.5).view(np.uint8))) is None:
        return None
    patch = cv2.resize(shades, (PATCH, PATCH), interpolation=cv2.INTER_AREA)
    return Cutout(outline[::-1, 0].astype(np.float32), patch), (x, y, x + width, y + height)  # type: ignore[arg-type]


def filled(cutout: Cutout) -> Image:
    """A cutout's mask."""
    return cv2.fillPoly(np.zeros((SIDE, SIDE), np.uint8), [cutout.outline.astype(np.int32)], 255)  # type: ignore[return-value]


def nearness(depths: np.ndarray, mask: Image) -> Image:
    """The shades of a hand in a depth picture: light where it is near, whatever its distance."""
    near, far = np.percentile(depths[mask > 0], [1, 99]) if mask.any() else (0, 1)
    shades: Image = (255 - 155 * ((depths - near) / max(far - near, 1)).clip(0, 1)).astype(np.uint8)
    return shades


def _largest(mask: np.ndarray) -> np.ndarray | None:
    outline = max(
        cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=cv2.contourArea, default=None
    )
    return outline if outline is not None and cv2.contourArea(outline) >= _SMALLEST else None


def _squared(picture: np.ndarray) -> np.ndarray:
    scale = (SIDE - 2 * _MARGIN) / max(picture.shape)
    height, width = (max(round(side * scale), 1) for side in picture.shape)
    square, top, left = np.zeros((SIDE, SIDE), np.uint8), (SIDE - height) // 2, (SIDE - width) // 2
    how = cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR
    square[top : top + height, left : left + width] = cv2.resize(picture, (width, height), interpolation=how)
    return square


def _guided(mask: np.ndarray, guide: np.ndarray) -> np.ndarray:
    """He, Sun and Tang's guided filter: the mask, smoothed except across the guide's edges."""

    def mean(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values, (5, 5))

    mask, guide = mask * np.float32(1 / 255), guide * np.float32(1 / 255)
    of_mask, of_guide = mean(mask), mean(guide)
    slope = (mean(guide * mask) - of_guide * of_mask) / (mean(guide * guide) - of_guide * of_guide + np.float32(0.02))
    smoothed: np.ndarray = mean(slope) * guide + mean(of_mask - slope * of_guide)
    return smoothed
