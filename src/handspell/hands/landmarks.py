"""Reading the landmarks of one hand with Google's landmark network."""

import numpy as np

from handspell.core import Hand, Image
from handspell.hands.regions import Region, relit
from handspell.runtime.engine import Network

_SIDE = 224
# MediaPipe divides the network's depths by this to bring them to the scale of x (its `normalize_z`).
_DEPTH_SCALE = 0.4


def read_landmarks(network: Network, image: Image, region: Region) -> Hand:
    """What the network sees in a region. Its `presence` says whether that is a hand at all."""
    raw, presence, rightness, _ = network(relit(region.cut(image, _SIDE)))
    points = raw.reshape(-1, 3).astype(np.float64)
    to_picture = region.to_picture(_SIDE)
    points[:, :2] = points[:, :2] @ to_picture[:, :2].T + to_picture[:, 2]
    points[:, 2] *= region.size / _SIDE / _DEPTH_SCALE
    return Hand(points, float(rightness[0]), float(presence[0]))
