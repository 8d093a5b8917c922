"""What stands behind the hand."""

import cv2
import numpy as np

from handspell.core import Image

PAPER = (222, 230, 238)


def plain(size: tuple[int, int], colour: tuple[int, int, int] = PAPER) -> Image:
    """One colour."""
    return np.full((size[1], size[0], 3), colour, np.uint8)


def cluttered(size: tuple[int, int], rng: np.random.Generator) -> Image:
    """Anything from a bare wall to a crowded room, out of focus."""
    base, contrast = rng.uniform(20, 235) + rng.normal(0, 18, 3), rng.uniform(5, 60)
    colours = (base + contrast * (rng.normal(size=(25, 1)) + rng.normal(0, 0.45, (25, 3)))).clip(0, 255)
    image = cv2.resize(colours[:9].reshape(3, 3, 3).astype(np.uint8), size, interpolation=cv2.INTER_CUBIC)
    shapes = (rng.uniform(-0.2, 1.2, (rng.integers(16), 2, 2)) * size).astype(int).tolist()
    for number, ((start, end), colour) in enumerate(zip(shapes, colours[9:].tolist(), strict=False)):
        if number % 3 == 2:
            cv2.line(image, start, end, colour, 1 + number * size[0] // 300)
        elif number % 5 == 4:
            cv2.circle(image, start, abs(end[0] - start[0]) // 4, colour, -1)
        else:
            cv2.rectangle(image, start, end, colour, -1)
    blur = 1 + 2 * int(rng.uniform(0.5, 2.5) * size[0] / 128)
    return cv2.blur(image, (blur, blur))  # type: ignore[return-value]
