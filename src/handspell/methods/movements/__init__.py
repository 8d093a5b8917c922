"""Recognising movements from how a hand changes around each moment, whatever its shape.

Stored models depend on these features and their order.
"""

import numpy as np

from handspell.core import Floats
from handspell.core.landmarks import PALM, normalised, palm_length, spread

CONTEXT = 14
"""Frames on each side of a moment that its features draw on."""

_OFFSETS = np.array([-14, -10, -7, -4, -2, -1, 1, 2, 4, 7, 10, 14])
_DRAWING_TIPS = [4, 8, 20]


def movement_features(points: Floats) -> Floats:
    """One row for each frame of an evenly timed right hand, comparing it with earlier and later frames."""
    count = len(points)
    wanted = np.arange(count)[:, None] + _OFFSETS
    other = wanted.clip(0, count - 1)
    flat = normalised(points).astype(np.float32)
    shape = flat[..., 0] + 1j * flat[..., 1]
    size, palm = spread(points) + 1e-12, palm_length(points) + 1e-12
    centre = points[:, PALM, :2].mean(axis=1)
    unit = np.maximum(palm[:, None], palm[other])

    travel = (centre[other] - centre[:, None]) / unit[..., None]
    # As complex numbers, the best turn from one shape to another is one product, whose length is their likeness.
    fit = (shape[other] * shape[:, None].conj()).mean(axis=-1)
    change = np.sqrt(np.maximum(1 - np.abs(fit) ** 2, 0))
    tips = points[:, _DRAWING_TIPS, :2] - centre[:, None]
    drawn = ((tips[other] - tips[:, None]) / unit[..., None, None]).reshape(count, len(_OFFSETS), -1)
    pinch = np.linalg.norm(tips[:, 0] - tips[:, 1], axis=1) / palm
    width = (points[:, 5, 0] - points[:, 17, 0]) / palm  # Changes as the wrist twists.
    singles = [
        8 * np.log(size[other] / size[:, None]),
        8 * np.log(palm[other] / palm[:, None]),
        3 * np.angle(fit),
        5 * change,
        3 * (pinch[other] - pinch[:, None]),
        3 * (width[other] - width[:, None]),
        wanted != other,
    ]
    features = np.concatenate([2 * travel, 2 * drawn, np.stack(singles, axis=-1)], axis=-1)
    squashed: Floats = np.arcsinh(features.reshape(count, -1), dtype=np.float32)
    return squashed
