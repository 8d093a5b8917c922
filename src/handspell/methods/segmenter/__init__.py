"""Hand segmentation by a network, after Kwolek et al. Using one needs no torch."""

import functools
from pathlib import Path
from typing import cast, get_args

import cv2
import numpy as np

from handspell.core import Image, ModelError
from handspell.hands.optics import Segmenter, SegmenterName
from handspell.hands.regions import fitted, letterboxed
from handspell.methods.picture_networks import PictureNetwork

SEGMENTER_NAMES: tuple[str, ...] = get_args(SegmenterName)


class Segmentation(PictureNetwork):
    """A function from an RGB picture to its mask: 255 on the hand, and 0 elsewhere."""

    KIND, CHANNELS = "segmenter", 1

    def __call__(self, image: Image) -> Image:
        small, scale = fitted(image, self.size)
        logits = self.network(letterboxed(small, self.size, 0))[0]
        # The logits are enlarged, and not the mask, so that its edge is placed more finely than the network's pixels.
        to_small = np.array([[scale, 0, scale / 2 - 0.5], [0, scale, scale / 2 - 0.5]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        inside = logits[: small.shape[0], : small.shape[1]]
        large = cv2.warpAffine(inside, to_small, image.shape[1::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
        mask: Image = (large > 0) * np.uint8(255)
        return mask


def find_segmenter(name: str) -> Segmenter:
    """A built-in segmenter by its name, or a network by its file."""
    if name in SEGMENTER_NAMES:
        return cast("SegmenterName", name)
    if not Path(name).is_file():
        raise ModelError(f"the segmenter {name!r} is neither a model file nor one of {', '.join(SEGMENTER_NAMES)}")
    return _loaded(Path(name).resolve(), Path(name).stat().st_mtime_ns)


@functools.lru_cache(maxsize=1)
def _loaded(path: Path, changed: int) -> Segmentation:
    """The same object for the same file, so that hands which it has cut out are not cut out again."""
    return Segmentation.load(path)
