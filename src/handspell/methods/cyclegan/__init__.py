"""Making renders look like photos with the CycleGAN of Kwolek et al. Using one needs no torch."""

import cv2
import numpy as np

from handspell.core import Floats, Hand, Image
from handspell.hands.lenses import reach_of, square_around
from handspell.hands.regions import warp
from handspell.methods.picture_networks import PictureNetwork


class Refiner(PictureNetwork):
    """Its network takes and gives a crop of a hand on black."""

    KIND, CHANNELS = "refiner", 3

    def __call__(self, image: Image, mask: Image, hands: Floats) -> Image:
        """A render with its skin refined. `hands` holds each hand's landmarks, and nothing outside `mask` changes.

        What the network changes in a small crop is added to the render, which so keeps its own detail at any size.
        """
        skin = image * (mask > 0)[..., None]
        size, gains, details, weights = (self.size, self.size), [], np.zeros(image.shape, np.float32), []
        for points in hands:
            to_picture = square_around(reach_of(Hand(points))).to_picture(self.size)
            before, covered = (warp(each, to_picture, size, cv2.BORDER_CONSTANT) for each in (skin, mask))
            after, inside = self.network(before)[0], cv2.erode(covered, np.ones((3, 3))) == 255
            # The forearm lies outside the crop, and takes the hand's mean change of colour.
            gains.append((after[inside].sum(axis=0) + 1) / (before[inside].sum(axis=0) + 1))
            faded = cv2.blur(np.pad(inside[2:-2, 2:-2], 2).astype(np.float32), (3, 3))[..., None] * inside[..., None]
            change = ((after - before * gains[-1]) * faded).astype(np.float32)
            centred = np.column_stack([to_picture[:, :2], to_picture @ (0.5, 0.5, 1) - 0.5])
            details += cv2.warpAffine(change, centred, image.shape[1::-1])
            rows, columns = np.indices(mask.shape)
            weights.append(1 / (1 + (columns - points[9, 0]) ** 2 + (rows - points[9, 1]) ** 2) ** 2)
        gain = (np.stack(weights, axis=2) / np.sum(weights, axis=0)[..., None]) @ np.array(gains)
        refined = (image * gain + details).clip(0, 255).round().astype(np.uint8)
        return np.where(mask[..., None] > 0, refined, image)
