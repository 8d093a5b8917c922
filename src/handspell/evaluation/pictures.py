"""Small pictures of samples, for the report."""

import base64
from contextlib import suppress

import cv2
import numpy as np

from handspell.core import Image, InputError
from handspell.datasets import Sample
from handspell.hands.regions import Region, warp
from handspell.hands.roles import prominence
from handspell.media.folders import is_photo
from handspell.media.photos import read_photo
from handspell.media.videos import Video
from handspell.outputs.overlay import draw_skeleton

_SIDE = 176


def picture_of(sample: Sample) -> str:
    """A data URI of the sample's hand with its landmarks; of the whole picture, where no hand was found."""
    seen = [sighting for sighting in sample.sightings or () if sighting[1]]
    time, hands = seen[len(seen) // 2] if seen else (0.0, [])
    image = _frame(sample, time)
    if hands:
        hand = hands[int(prominence(hands).argmax())]
        x1, y1, x2, y2 = hand.box
        region = Region((x1 + x2) / 2, (y1 + y2) / 2, 1.5 * max(x2 - x1, y2 - y1))
    else:
        region = Region(image.shape[1] / 2, image.shape[0] / 2, max(image.shape[:2]))
    to_picture = region.to_picture(_SIDE)
    tile = warp(image, to_picture, (_SIDE, _SIDE), cv2.BORDER_CONSTANT)
    if hands and hand.jointed:
        draw_skeleton(tile, (hand.points[:, :2] - to_picture[:, 2]) * _SIDE / region.size)
    return "data:image/jpeg;base64," + base64.b64encode(cv2.imencode(".jpg", tile[..., ::-1])[1].tobytes()).decode()


def _frame(sample: Sample, time: float) -> Image:
    with suppress(InputError, StopIteration):  # The evaluation has already named the files that cannot be read.
        if sample.path and is_photo(sample.path):
            return read_photo(sample.path).image
        if sample.path:
            with Video(sample.path) as video:
                return next(frame.image for frame in video.frames() if frame.time >= time)
    return np.zeros((1, 1, 3), np.uint8)
