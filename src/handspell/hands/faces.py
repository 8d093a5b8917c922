"""Finding the signer's face with Google's face network, to measure places from."""

import functools

import cv2
import numpy as np

from handspell.core import Box, Image
from handspell.hands.palms import anchors
from handspell.hands.regions import Region, relit, warp
from handspell.runtime.engine import Network
from handspell.runtime.networks import network_path

_SIDE = 128
_SURE = 1.0  # As a logit.
_WITH_FOREHEAD = 1.15  # The network's box ends just above the eyebrows.


@functools.cache
def _network() -> Network:
    return Network(network_path("face_detection_short_range"), signed=True)


def find_face(image: Image) -> Box | None:
    """The clearest face, from the hairline to the chin."""
    height, width = image.shape[:2]
    whole, near = Region(width / 2, height / 2, max(width, height)), 0.65 * min(width, height)
    # The network needs a large face, so a far one is looked for again in parts of the picture's upper half.
    for region in (whole, *(Region(width * across, max(0.3 * height, near / 2), near) for across in (0.5, 0.3, 0.7))):
        to_picture = region.to_picture(_SIDE)
        boxes, logits = _network()(relit(warp(image, to_picture, (_SIDE, _SIDE), cv2.BORDER_CONSTANT)))
        if logits[best := logits.argmax(), 0] > _SURE:
            x, y = to_picture @ np.append(boxes[best, :2] + anchors(_SIDE, _SIDE)[best], 1)
            half = boxes[best, 3] * region.size / _SIDE / 2
            return float(x - half), float(y + half - 2 * half * _WITH_FOREHEAD), float(x + half), float(y + half)
    return None
