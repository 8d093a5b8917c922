"""Every way in which training varies a picture: the eleven of Kondratiuk et al., and another background."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np

from handspell.core import Floats, Image, InputError
from handspell.hands.regions import fitted
from handspell.media.folders import files_in
from handspell.media.photos import PHOTO_SUFFIXES, read_photo
from handspell.synth.backgrounds import cluttered

Rng: TypeAlias = np.random.Generator
Filter: TypeAlias = Callable[[np.ndarray], np.ndarray]

_MOST_BACKGROUNDS = 1000
_LEVELS = np.arange(256) / 255


# Each of these draws a 2x3 map about the picture's centre, with its longer side as the unit.
def _rotation(rng: Rng) -> Floats:
    return cv2.getRotationMatrix2D((0, 0), rng.uniform(-15, 15), 1)  # type: ignore[return-value]


def _crop(rng: Rng) -> Floats:
    return np.column_stack([np.eye(2) * np.exp(rng.uniform(-0.16, 0.16)), rng.uniform(-0.06, 0.06, 2)])


def _flip(rng: Rng) -> Floats:
    return np.eye(2, 3) * (-1, 1, 0)


def _affine(rng: Rng) -> Floats:
    return np.eye(2, 3) + rng.uniform(-0.12, 0.12, (2, 3)) * (1, 1, 0)


# Each of these draws its strength once, so that all frames of a clip are changed alike.
def _brightness(rng: Rng) -> Filter:
    gains = np.exp(rng.uniform(-0.45, 0.25) + rng.uniform(-0.13, 0.13, 3))
    colourful = rng.uniform(0.4, 1.2)
    mixing = gains[:, None] * (colourful * np.eye(3) + (1 - colourful) / 3)
    offset = np.full(3, rng.uniform(-12, 25))
    return lambda picture: cv2.transform(picture, np.column_stack([mixing, offset]))


def _gamma(rng: Rng) -> Filter:
    table = (255 * _LEVELS ** np.exp(rng.uniform(-0.45, 0.45))).round().astype(np.uint8)
    return lambda picture: cv2.LUT(picture, table)


def _blur(rng: Rng) -> Filter:
    width = rng.uniform(0.003, 0.01)
    return lambda picture: cv2.GaussianBlur(picture, (0, 0), width * max(picture.shape))


def _noise(rng: Rng) -> Filter:
    most = int(rng.integers(4, 20))
    return lambda picture: cv2.add(picture, rng.integers(-most, most + 1, picture.shape, np.int16), dtype=cv2.CV_8U)


def _salt_and_pepper(rng: Rng) -> Filter:
    share = rng.uniform(0.01, 0.05)

    def sprinkle(picture: np.ndarray) -> np.ndarray:
        pixels = picture.reshape(-1, 3).copy()
        count = round(share * len(pixels))
        pixels[rng.integers(len(pixels), size=count)] = 255 * rng.integers(2, size=(count, 1))
        return pixels.reshape(picture.shape)

    return sprinkle


def _dropout(rng: Rng) -> Filter:
    kept = np.ones(256, np.uint8)
    kept[rng.choice(256, rng.integers(5, 14), replace=False)] = 0
    cells = kept.reshape(16, 16)
    return lambda picture: picture * cv2.resize(cells, picture.shape[1::-1], interpolation=cv2.INTER_NEAREST)[..., None]


def _emboss(rng: Rng) -> Filter:
    relief = rng.uniform(0.2, 0.7) * np.array([[-1.5, -0.5, 0], [-0.5, 0, 0.5], [0, 0.5, 1.5]])
    relief[1, 1] = 1
    return lambda picture: cv2.filter2D(picture, -1, relief)


_MOVES = {"rotation": _rotation, "crop": _crop, "flip": _flip, "affine": _affine}
_FILTERS = {
    "brightness": _brightness,
    "gamma": _gamma,
    "blur": _blur,
    "emboss": _emboss,
    "noise": _noise,
    "salt-and-pepper": _salt_and_pepper,
    "dropout": _dropout,
}
NAMES = (*_MOVES, *_FILTERS)
RESERVED = ("salt-and-pepper", "dropout", "emboss")
"""Left out of training by default, so that they can test a model on conditions that it never met."""
_CHANCES = {"rotation": 0.8, "crop": 0.9, "affine": 0.5, "brightness": 0.8, "gamma": 0.5}
_OTHER_CHANCE = 0.2


@dataclass(frozen=True, eq=False)
class Change:
    """One draw of some augmentations, to be applied alike to a picture, its mask, its boxes, or a clip's frames."""

    move: Floats = field(default_factory=lambda: np.eye(3))
    filters: tuple[Filter, ...] = ()

    @classmethod
    def of(cls, names: Collection[str], rng: Rng) -> Change:
        """All of the named augmentations, each at a random strength."""
        move: Floats = np.eye(3)
        for name in (name for name in _MOVES if name in names):
            move = np.vstack([_MOVES[name](rng), (0, 0, 1)]) @ move
        return cls(move, tuple(make(rng) for name, make in _FILTERS.items() if name in names))

    @classmethod
    def some_of(cls, names: Iterable[str], rng: Rng, flips: float = 0.5) -> Change:
        """Each of the named augmentations by its own chance, which for "flip" is `flips`."""
        chances = _CHANCES | {"flip": flips}
        return cls.of([name for name in names if rng.random() < chances.get(name, _OTHER_CHANCE)], rng)

    def zoomed(self, factor: float, shift: Floats | tuple[float, float] = (0, 0)) -> Change:
        """The same, and then enlarged and shifted."""
        return Change(np.array([[factor, 0, shift[0]], [0, factor, shift[1]], [0, 0, 1]]) @ self.move, self.filters)

    def __call__(self, picture: Image) -> Image:
        """The changed picture, at the same size."""
        return self.filtered(self.moved(picture))

    def moved(self, picture: Image, side: int | None = None, fill: int | None = None) -> Image:
        """The geometric part, onto a square if `side` is given. What comes into view is `fill`, or else the edge."""
        size = (side, side) if side else picture.shape[1::-1]
        matrix = self._in_pixels(picture.shape, size)
        matrix[:, 2] += matrix[:, :2] @ (0.5, 0.5) - 0.5  # OpenCV measures from pixels' centres.
        border = cv2.BORDER_REPLICATE if fill is None else cv2.BORDER_CONSTANT
        return cv2.warpAffine(picture, matrix, size, borderMode=border, borderValue=(fill or 0,) * 4)  # type: ignore[return-value]

    def filtered(self, picture: Image) -> Image:
        """The part that changes colours."""
        for each in self.filters:
            picture = each(picture)
        return picture

    def boxes(self, boxes: Floats, shape: tuple[int, ...], side: int | None = None) -> Floats:
        """Where (n, 4) boxes in a picture of `shape` go. Each is moved as an ellipse, which hardly swells."""
        matrix = self._in_pixels(shape, (side, side) if side else shape[1::-1])
        centres = (boxes[:, :2] + boxes[:, 2:]) / 2 @ matrix[:, :2].T + matrix[:, 2]
        halves = np.sqrt(((boxes[:, 2:] - boxes[:, :2]) / 2) ** 2 @ matrix[:, :2].T ** 2)
        return np.hstack([centres - halves, centres + halves])

    def _in_pixels(self, shape: tuple[int, ...], size: tuple[int, ...]) -> Floats:
        linear = self.move[:2, :2] * (max(size) / max(shape[:2]))
        offset = np.divide(size, 2) + self.move[:2, 2] * max(size) - linear @ np.divide(shape[1::-1], 2)
        return np.column_stack([linear, offset])


@dataclass(frozen=True, eq=False)
class Backgrounds:
    """Parts of a folder's photos, and made-up clutter."""

    photos: tuple[Image, ...] = ()

    @classmethod
    def load(cls, folder: str) -> Backgrounds:
        """Those of a folder; for "", clutter alone."""
        paths = files_in(Path(folder), PHOTO_SUFFIXES) if folder else []
        if folder and not paths:
            raise InputError(f"{folder}: no photos in it to use as backgrounds")
        images = (read_photo(path, 256).image for path in paths[:: len(paths) // _MOST_BACKGROUNDS + 1])
        return cls(tuple(fitted(image, min(max(image.shape), 320))[0] for image in images))

    def draw(self, side: int, rng: Rng) -> Image:
        """One square background."""
        if not self.photos or rng.random() < 0.2:
            return cluttered((side, side), rng)
        photo = self.photos[rng.integers(len(self.photos))]
        part = max(int(min(photo.shape[:2]) * rng.uniform(0.5, 1)), 1)
        top, left = rng.integers(np.subtract(photo.shape[:2], part) + 1)
        return cv2.resize(photo[top : top + part, left : left + part], (side, side))  # type: ignore[return-value]


def blend(front: Image, back: Image, mask: Image) -> Image:
    """`front` where the mask is 255, and `back` where it is 0."""
    share = mask * np.float32(1 / 255)
    return cv2.blendLinear(np.ascontiguousarray(front), back, share, 1 - share)  # type: ignore[return-value]
