"""The `retinanet-dsc` method: one network that finds and names every hand by its pixels. Reading needs no torch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import cv2
import numpy as np

from handspell.core import Exposure, Floats, Frame, Hand, Image, Track
from handspell.hands.boxes import areas, boxed_hand, overlaps, shared_areas
from handspell.hands.optics import Optics, Shutter
from handspell.hands.regions import fitted, letterboxed
from handspell.methods.interface import Lesson, Progress
from handspell.runtime.engine import Exported

if TYPE_CHECKING:
    from pydantic import BaseModel

WHITE = 255
HAND = 0.65
"""A box holds a hand if its scores for all signs add up to this."""

_FAINTEST = 0.03
_CANDIDATES = 200
_SAME_HAND = 0.5  # The paper's overlap for non-maximum suppression.
_INSIDE = 0.7  # A box with this share of its area inside a better one is a part of that hand.


@dataclass(frozen=True, eq=False)
class Classifier:
    """See `methods.interface.Classifier`. It is its own lens, and a hand's exposure is its box's scores."""

    network: Exported
    anchors: Floats
    """(n, 4): the centre's x and y, the width and the height."""
    signs: int

    @classmethod
    def settings(cls) -> type[BaseModel]:
        from handspell.methods.retinanet_dsc.settings import Settings

        return Settings

    @classmethod
    def fit(cls, lesson: Lesson, settings: BaseModel, progress: Progress) -> Self:
        from handspell.methods.retinanet_dsc.settings import Settings
        from handspell.methods.retinanet_dsc.training import train_detector

        return cls(*train_detector(lesson, Settings.model_validate(settings), progress), len(lesson.shapes))

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        network = Exported(arrays["onnx"])
        (_, signs), offsets = network.outputs
        if offsets != arrays["anchors"].shape:
            raise ValueError("the anchors do not fit the network")
        return cls(network, arrays["anchors"], signs)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"onnx": self.network.onnx, "anchors": self.anchors}

    @property
    def optics(self) -> Optics:
        """Hands are found here, and never by their landmarks."""
        return Optics(lenses=(self,), finder=self.find)

    def detect(self, image: Image) -> tuple[Floats, Floats]:
        """(n, 4) boxes, best first and down to the faintest, and (n, signs) scores from 0 to 1."""
        small, scale = fitted(image, self.network.shape[0])
        logits, offsets = self.network(letterboxed(small, self.network.shape[0], WHITE))
        scores = 1 / (1 + np.exp(-logits.clip(min=-30)))
        totals = scores.sum(axis=1)
        best = np.argsort(-totals)[:_CANDIDATES]
        best = best[totals[best] >= _FAINTEST]
        centres = self.anchors[best, :2] + offsets[best, :2] * self.anchors[best, 2:]
        halves = self.anchors[best, 2:] * np.exp(offsets[best, 2:].clip(max=4)) / 2
        boxes = (np.hstack([centres - halves, centres + halves]) / scale).clip(0, np.tile(image.shape[1::-1], 2))
        sized = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
        kept = cv2.dnn.NMSBoxes(sized.tolist(), (totals[best] * (areas(boxes) >= 1)).tolist(), 0, _SAME_HAND)
        # Neighbouring anchors see the same hand, and their mean is steadier than the best of them.
        votes = np.array([(overlaps(boxes, boxes[index]) > 0.6) * totals[best] ** 4 for index in kept])
        votes = votes.reshape(len(kept), len(best))
        votes /= votes.sum(axis=1, keepdims=True)
        shares = votes @ (scores[best] / totals[best, None])
        return votes @ boxes, (shares * totals[best][list(kept), None]).clip(max=1)

    def find(self, image: Image, expected: bool) -> list[Hand]:
        """An `optics.PixelFinder`."""
        boxes, scores = self.detect(image)
        chosen = self.hands_among(boxes, scores) or [0] * (expected and len(boxes) > 0)
        return [
            replace(boxed_hand(tuple(boxes[index])), id=number, exposures={self: Exposure(scores[index])})
            for number, index in enumerate(chosen)
        ]

    @staticmethod
    def hands_among(boxes: Floats, scores: Floats) -> list[int]:
        """Which of the detections are hands: sure enough, and not a part of a better one or a frame around it."""
        kept: list[int] = []
        for index in np.flatnonzero(scores.sum(axis=1) >= HAND).tolist():
            smaller = np.minimum(areas(boxes[index]), areas(boxes[kept]))
            if not (shared_areas(boxes[kept], boxes[index]) > _INSIDE * smaller).any():
                kept.append(index)
        return kept

    def open(self) -> Shutter:
        """See `optics.Lens`. In an ensemble, hands that were found otherwise get the scores of the box on them."""

        def take(frame: Frame, hands: Sequence[Hand]) -> list[Exposure]:
            if all(self in hand.exposures for hand in hands):
                return [hand.exposures[self] for hand in hands]
            boxes, scores = self.detect(frame.image[..., :3])
            on = [np.flatnonzero(overlaps(boxes, hand.box) > 0.25) for hand in hands]
            return [Exposure(scores[each[0]] if len(each) else np.zeros(self.signs)) for each in on]

        return take

    def log_probabilities(self, track: Track) -> Floats:
        rows = [each[self].values for each in track.exposures or ()] or np.zeros((len(track), self.signs))
        scores = np.asarray(rows, dtype=float) + 1e-6
        # Focal loss keeps scores low, so they are sharpened. A box is named once one sign has half of HAND.
        odds = np.column_stack([scores, np.full(len(scores), HAND / 2)]) ** 3
        result: Floats = np.log(odds / odds.sum(axis=1, keepdims=True))
        return result
