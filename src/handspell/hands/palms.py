"""Finding palms with Google's palm network."""

import functools
import math
from dataclasses import dataclass

import cv2
import numpy as np

from handspell.core import Floats, Image
from handspell.hands.regions import Region, relit, warp
from handspell.runtime.engine import Network

_STRIDE = 32
_SAME_PALM = 0.3
_MOST = 8


@dataclass(frozen=True)
class View:
    """How a picture is shown to the network, whose cost grows with the area it is shown."""

    side: int
    """The side, in pixels, of a square with the area that the picture is scaled to."""
    margin: int = 0
    """Empty pixels added all round, which hands that fill the frame need."""
    quarter_turns: int = 0


def find_palms(network: Network, image: Image, view: View, least: float) -> list[tuple[float, Region]]:
    """The score of each palm that scores at least `least`, best first, and the region its hand should fill."""
    height, width = image.shape[:2]
    scale = min(view.side / math.sqrt(width * height), 3 * view.side / max(width, height))
    extent = np.array([height, width] if view.quarter_turns % 2 else [width, height]) * scale + 2 * view.margin
    canvas = np.maximum(np.round(extent / _STRIDE + 0.2), 2).astype(int) * _STRIDE
    scale *= min(1.0, float((canvas / extent).min()))
    cos, sin = [(1, 0), (0, 1), (-1, 0), (0, -1)][view.quarter_turns]
    linear = np.array([[cos, -sin], [sin, cos]]) / scale
    offset = (width / 2, height / 2) - linear @ (canvas / 2)
    size = int(canvas[0]), int(canvas[1])
    boxes, logits = network(relit(warp(image, np.column_stack([linear, offset]), size, cv2.BORDER_CONSTANT)))

    kept = np.flatnonzero(logits[:, 0] > math.log(least / (1 - least)))
    scores = 1 / (1 + np.exp(-logits[kept, 0]))
    # Each row: the palm's centre, its size, and seven key points of which 0 is the wrist and 2 the middle knuckle.
    pairs = boxes[kept].reshape(-1, 9, 2)
    centres, sizes = pairs[:, 0] + anchors(*size)[kept], pairs[:, 1].max(axis=1).clip(min=1)
    pointing = pairs[:, 4] - pairs[:, 2]
    palms: list[tuple[float, Region]] = []
    while scores.any() and len(palms) < _MOST:
        best = scores.argmax()
        weights = scores * (_overlap(centres, sizes, best) > _SAME_PALM)
        share = weights / weights.sum()
        region = Region.around_palm(
            linear @ (share @ centres) + offset, float(share @ sizes) / scale, linear @ (share @ pointing)
        )
        palms.append((float(scores[best]), region))
        scores = scores - weights
    return palms


def _overlap(centres: Floats, sizes: Floats, index: np.intp) -> Floats:
    """Intersection over union of every square with one of them."""
    low, high = centres - sizes[:, None] / 2, centres + sizes[:, None] / 2
    shared = (np.minimum(high, high[index]) - np.maximum(low, low[index])).clip(min=0).prod(axis=1)
    ratio: Floats = shared / (sizes**2 + sizes[index] ** 2 - shared)
    return ratio


@functools.lru_cache(maxsize=64)
def anchors(width: int, height: int) -> Floats:
    """The places that the rows of the palm and face networks' outputs are measured from."""
    layers = []
    for stride, repeats in ((8, 2), (16, 6)):
        rows, columns = np.mgrid[: height // stride, : width // stride]
        layers.append(np.repeat(np.column_stack([columns.ravel(), rows.ravel()]) + 0.5, repeats, axis=0) * stride)
    return np.concatenate(layers)
