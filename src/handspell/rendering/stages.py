"""A picture of each stage of the contour methods, for people who are learning them."""

import os
from pathlib import Path

import cv2
import numpy as np

from handspell.core import Cutout, Floats, HandspellError, Image, InputError
from handspell.core.cutout import SIDE
from handspell.hands.cutouts import filled
from handspell.hands.masks import landmark_mask
from handspell.hands.optics import Optics, Segmenter
from handspell.hands.sighting import Sight
from handspell.media.photos import read_photo
from handspell.methods.contour_dtw.key_points import KeyPoints
from handspell.methods.contours.outlines import distance_vector, palm_circle
from handspell.methods.wedges import LENGTH
from handspell.outputs.lettering import lettering
from handspell.outputs.overlay import PICTURE_SUFFIXES, paste, save_picture

_BLUE, _RED, _GREEN, _GREY = (86, 180, 233), (240, 90, 60), (0, 200, 140), (110, 110, 110)


def draw_stages(photo: str | os.PathLike[str], path: str | os.PathLike[str], segmenter: Segmenter = "auto") -> None:
    """Write one picture that follows a photo through `contour-dtw`, `wedges` and `template`."""
    if Path(path).suffix.lower() not in PICTURE_SUFFIXES:
        raise HandspellError(f"{path}: the name must end in one of {', '.join(PICTURE_SUFFIXES)}")
    image, sight = read_photo(Path(photo), 900).image, Sight(1, Optics(segmenter))
    if not (hands := sight.find(image)) or not (cutout := hands[0].cutout):
        raise InputError(f"{photo}: no hand was found in it")
    mask = sight.mask(image)
    mask = 255 * (landmark_mask(image, hands[0].points) if mask is None else mask).astype(bool).view(np.uint8)
    tiles = {"Photo": _fitted(image), "Mask": _fitted(mask), "Cleaned, filtered, scaled": _fitted(filled(cutout))}
    tiles |= _contour_stages(cutout)
    centre, radius = palm_circle(cutout)
    depths = cv2.distanceTransform(filled(cutout), cv2.DIST_L2, 5)
    tiles["wedges: distance transform"] = _marked(
        _fitted(cv2.convertScaleAbs(depths, alpha=250 / radius)), centre[None], _RED
    )
    tiles["wedges: distance vector"] = _plot(distance_vector(cutout, LENGTH))
    tiles["template: the patch"] = _fitted(cutout.patch)
    cells = []
    for number, (title, tile) in enumerate(tiles.items(), start=1):
        cells.append(np.pad(tile, ((28, 4), (4, 4), (0, 0)), constant_values=255))
        paste(cells[-1], lettering(f"{number}. {title}", 15, (255, 255, 255), "black"), 0, 5)
    save_picture(np.vstack([np.hstack(cells[:5]), np.hstack(cells[5:])]), Path(path))


def _contour_stages(cutout: Cutout) -> dict[str, Image]:
    keys, hand = KeyPoints.of(cutout), _fitted(filled(cutout) // 3)
    centre = keys.centre.round().astype(int).tolist()
    circled = cv2.circle(hand.copy(), centre, round(keys.radius), _RED, 2, cv2.LINE_AA)
    removed = cv2.circle(_fitted(filled(cutout)), centre, round(keys.enlarged), (0, 0, 0), cv2.FILLED)
    pointed = _marked(hand.copy(), keys.outline[keys.chosen], _GREEN)
    return {
        "Roots and fitted circle": _marked(circled, keys.outline[keys.roots], _BLUE),
        f"Palm removed: {len(keys.fingers)} left": cv2.circle(removed, centre, round(keys.enlarged), _GREY, 1),  # type: ignore[dict-item]
        "40 key points": _marked(pointed, keys.outline[keys.fingers[:, 1]], _RED),
        "Their distances, for DTW": _plot(keys.distances()),
    }


def _fitted(picture: np.ndarray) -> Image:
    scale, tile = SIDE / max(picture.shape[:2]), np.zeros((SIDE, SIDE, 3), np.uint8)
    height, width = (max(round(side * scale), 1) for side in picture.shape[:2])
    tile[:height, :width] = np.atleast_3d(cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA))
    return tile


def _marked(tile: np.ndarray, points: Floats, colour: tuple[int, int, int]) -> Image:
    for point in points.round().astype(int).tolist():
        cv2.circle(tile, point, 4, colour, cv2.FILLED, cv2.LINE_AA)
    return tile


def _plot(values: Floats) -> Image:
    line = np.column_stack([np.linspace(8, SIDE - 8, len(values)), SIDE - 8 - values / values.max() * (SIDE - 24)])
    return cv2.polylines(np.zeros((SIDE, SIDE, 3), np.uint8), [line.astype(np.int32)], False, _BLUE, 2, cv2.LINE_AA)  # type: ignore[return-value]
