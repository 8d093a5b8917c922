"""The segmenter that needs no training: a graph cut on colours, started from the landmarks."""

from collections.abc import Sequence

import cv2
import numpy as np

from handspell.core import Hand, Image
from handspell.core.landmarks import palm_length
from handspell.hands.masks import around_bones, landmark_mask

_PALM_PIXELS = 56  # The picture is reduced until the largest palm is no longer than this.
_MOST_PIXELS = 250_000


def cut_hands(image: Image, hands: Sequence[Hand]) -> Image:
    """A mask that is 255 on the hands and on the bare arms that they are joined to."""
    if not hands:
        return np.zeros(image.shape[:2], np.uint8)
    palm = max(float(palm_length(hand.points)) for hand in hands)
    scale = min(1, _PALM_PIXELS / palm, (3 * _MOST_PIXELS / image.size) ** 0.5)
    size = [max(round(side * scale), 1) for side in image.shape[1::-1]]
    small: Image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)  # type: ignore[assignment]
    # Between a hand's fingers and around it lies background for certain, and its arm may lie anywhere behind the wrist.
    states = np.full(small.shape[:2], cv2.GC_BGD, np.uint8)
    landmarks = [hand.points * scale for hand in hands]
    for points in landmarks:
        rows, columns = np.indices(states.shape)
        wrist, pointing = points[0, :2], points[9, :2] - points[0, :2]
        along = (columns - wrist[0]) * pointing[0] + (rows - wrist[1]) * pointing[1]
        states[(along < 0.3 * pointing @ pointing) | (around_bones(points, states.shape, 0.7) > 0)] = cv2.GC_PR_BGD
    for points in landmarks:
        states[landmark_mask(small, points) > 0] = cv2.GC_PR_FGD
        start, end = (np.array([[1, 0], [1.4, -0.4]]) @ points[[0, 9], :2]).round().astype(int).tolist()  # The arm.
        cv2.line(states, start, end, cv2.GC_PR_FGD, max(round(0.4 * float(palm_length(points))), 1))
    bones = np.max([around_bones(points, states.shape, 0.04) for points in landmarks], axis=0) > 0
    states[bones] = cv2.GC_FGD
    if min(np.count_nonzero(states % 2), np.count_nonzero(states % 2 == 0)) > 20:  # Each side needs colours to learn.
        cv2.setRNGSeed(0)
        cv2.grabCut(small, states, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 3, cv2.GC_INIT_WITH_MASK)
    regions = cv2.connectedComponents(states % 2)[1]
    joined = (np.isin(regions, regions[bones]) * 255).astype(np.uint8)
    mask: Image = (cv2.resize(joined, image.shape[1::-1], interpolation=cv2.INTER_CUBIC) > 127) * np.uint8(255)
    return mask
