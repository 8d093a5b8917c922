"""Turned squares in a picture, and cutting them out for a network."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from handspell.core import Floats, Image

# The wrist and the two lowest points of each finger: they stay put while the fingers move.
_STEADY = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
_DIM, _LIT = 150, 210
_GREY, _SKIN = 4, np.diag([1, 0.8, 0.7])


@dataclass(frozen=True)
class Region:
    """A square, turned so that the hand in it points up."""

    x: float
    y: float
    size: float
    angle: float = 0.0
    """Clockwise on screen, in radians."""

    @classmethod
    def around_palm(cls, centre: Floats, size: float, pointing: Floats) -> Region:
        """Where the whole hand lies, given its palm. On average this is what `around_landmarks` will give."""
        angle = math.atan2(pointing[0], -pointing[1])
        x, y = centre[0] + 0.36 * size * math.sin(angle), centre[1] - 0.36 * size * math.cos(angle)
        return cls(float(x), float(y), 2.72 * size, angle)

    @classmethod
    def around_landmarks(cls, points: Floats) -> Region:
        """Where to look for a hand that was last seen at `points`."""
        pointing = (points[5, :2] + points[13, :2]) / 4 + points[9, :2] / 2 - points[0, :2]
        angle = math.atan2(pointing[0], -pointing[1])
        turn = _rotation(angle)
        upright = points[_STEADY, :2] @ turn
        low, high = upright.min(axis=0), upright.max(axis=0)
        width, height = high - low
        x, y = turn @ ((low + high) / 2 - (0, 0.1 * height))
        return cls(float(x), float(y), max(2.0 * float(max(width, height)), 8.0), angle)

    def to_picture(self, side: int) -> Floats:
        """The 2x3 map from positions in a cut-out of `side` pixels to positions in the picture."""
        linear = _rotation(self.angle) * (self.size / side)
        return np.column_stack([linear, (self.x, self.y) - linear @ (side / 2, side / 2)])

    def cut(self, image: Image, side: int) -> Image:
        """The region as a picture of `side` pixels."""
        return warp(image, self.to_picture(side), (side, side), cv2.BORDER_REPLICATE)

    def differs_from(self, other: Region) -> float:
        """How far apart two regions are in place, size and angle: about 1 where a cut-out would miss the hand."""
        shift = math.hypot(self.x - other.x, self.y - other.y) / self.size
        turn = abs(math.remainder(self.angle - other.angle, math.tau))
        return max(3 * shift, 1.5 * abs(math.log(self.size / other.size)), turn)


def warp(image: Image, to_picture: Floats, size: tuple[int, int], border: int) -> Image:
    """Resample part of a picture. `to_picture` measures from pixels' corners, as the networks do."""
    linear, offset = to_picture[:, :2], to_picture[:, 2]
    step = int(math.hypot(*linear[:, 0]) / 1.5)
    if step >= 2:
        # Sampling every few pixels would alias, so a large part is averaged down first.
        corners = np.array([(0, 0), (size[0], 0), (0, size[1]), size]) @ linear.T + offset
        limit = np.array(image.shape[1::-1])
        x1, y1 = np.clip(corners.min(axis=0), 0, limit).astype(int)
        width, height = (np.clip(corners.max(axis=0), 0, limit).astype(int) - (x1, y1)) // step
        if width and height:
            part = image[y1 : y1 + height * step, x1 : x1 + width * step]
            image = cv2.resize(part, (width, height), interpolation=cv2.INTER_AREA)  # type: ignore[assignment]
            linear, offset = linear / step, (offset - (x1, y1)) / step
    centred = np.column_stack([linear, offset + linear @ (0.5, 0.5) - 0.5])  # OpenCV measures from pixels' centres.
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, centred, size, flags=flags, borderMode=border)  # type: ignore[return-value]


def fitted(image: Image, side: int) -> tuple[Image, float]:
    """A picture scaled so that its longer side is `side`, and by what factor."""
    scale = side / max(image.shape[:2])
    height, width = (max(round(each * scale), 1) for each in image.shape[:2])
    return warp(image, np.eye(2, 3) / scale, (width, height), cv2.BORDER_REPLICATE), scale


def letterboxed(image: Image, side: int, fill: int) -> Image:
    """A picture in the top left corner of a square that is otherwise one grey."""
    square = np.full((side, side, *image.shape[2:]), fill, np.uint8)
    square[: image.shape[0], : image.shape[1]] = image
    return square


def relit(image: Image) -> Image:
    """A dim picture made lighter, and a grey one tinted like skin. The networks miss hands in either."""
    peak, sampled = int(image.max()), image[4::8, 4::8]
    if sampled.size and cv2.norm(sampled[..., 0], sampled[..., 2], cv2.NORM_INF) <= _GREY:
        image = cv2.transform(image, _SKIN)  # type: ignore[assignment]
    return image if peak >= _DIM else cv2.convertScaleAbs(image, alpha=_LIT / max(peak, 20))  # type: ignore[return-value]


def _rotation(angle: float) -> Floats:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])
