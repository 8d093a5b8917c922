"""A lesson's crops or windows, as batches."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from handspell.core import Image, Ints, ModelError
from handspell.hands.masks import backdrop_mask, is_cut_out
from handspell.hands.optics import Optics
from handspell.methods.crops.base import pixels_of
from handspell.methods.interface import NEEDS_PICTURES, Lesson
from handspell.training.augmentation import Backgrounds, Change, blend
from handspell.training.examples import Batch
from handspell.training.settings import TrainingSettings, listed

_FROM_A_CLIP = 8  # Crops of one held shape; more would only repeat it.
_NO_HAND = 0.04  # The share of a batch that teaches what no hand looks like.
_REPLACED = 0.7  # How often a hand with a mask gets another background.


@dataclass(frozen=True, eq=False)
class CropExamples:
    """See `training.examples.Examples`. Each picture is a crop, perhaps with its mask, or a window of crops."""

    pictures: list[Image]
    targets: Ints
    none: int
    """The target for no sign."""
    signers: list[str]
    recordings: list[int]
    augmentations: list[str]
    flips: float
    backgrounds: Backgrounds

    @classmethod
    def of(cls, lesson: Lesson, optics: Optics, settings: TrainingSettings) -> CropExamples:
        """Every distinct exposure of the lesson's examples."""
        rows = []
        tracks = [(target, track) for target, shape in enumerate(lesson.shapes) for track in shape.examples]
        none = len(lesson.shapes)
        tracks += [(none, track) for track in lesson.others]
        for target, track in tracks:
            taken = list(dict.fromkeys(each[optics.lenses[0]] for each in track.exposures or ()))
            for exposure in taken if optics.sees_movement else taken[:: len(taken) // _FROM_A_CLIP + 1]:
                rows.append((_with_mask(pixels_of(exposure, track.flipped)), target, track.signer, track.recording))
        if not 2 <= len({row[1] for row in rows} - {none}) == len(lesson.shapes):
            raise ModelError(NEEDS_PICTURES)
        pictures, targets, signers, recordings = (list(column) for column in zip(*rows, strict=True))
        # Landmarks tell left hands from right ones, so a network behind them need only allow for their slips.
        flips = 0.1 if optics.by_landmarks else 0.5
        backgrounds = Backgrounds.load(settings.backgrounds)
        return cls(
            pictures, np.array(targets), none, signers, recordings, listed(settings.augmentations), flips, backgrounds
        )

    @property
    def signs(self) -> list[tuple[int]]:
        return [(target,) for target in self.targets.tolist()]

    def batch(self, indices: Ints, rng: np.random.Generator | None) -> Batch:
        pictures, targets = [self.pictures[index] for index in indices], self.targets[indices]
        if rng is None:
            return {"pixels": np.stack([picture[..., :3] for picture in pictures]), "targets": targets}
        empty = rng.random(len(indices)) < _NO_HAND
        varied = [self._varied(picture, none, rng) for picture, none in zip(pictures, empty, strict=True)]
        return {"pixels": np.stack(varied), "targets": np.where(empty, self.none, targets)}

    def _varied(self, picture: Image, without_hand: bool, rng: np.random.Generator) -> Image:
        change, side = Change.some_of(self.augmentations, rng, self.flips), picture.shape[-2]
        frames = picture.reshape(-1, *picture.shape[-3:])
        if without_hand:  # A corner of the picture, much enlarged, or a background.
            corner = change.zoomed(5, rng.choice([-1.8, 1.8], 2)).moved(frames[0])[..., :3].copy()
            frames = np.stack([corner if rng.random() < 0.5 else self.backgrounds.draw(side, rng)] * len(frames))
        moved = [change.moved(frame, fill=0 if frame.shape[-1] == 4 else None) for frame in frames]
        if moved[0].shape[-1] == 4:
            hand, replaced = moved[0][..., :3].copy(), rng.random() < _REPLACED
            moved = [blend(hand, self.backgrounds.draw(side, rng), moved[0][..., 3]) if replaced else hand]
        return np.stack([change.filtered(frame) for frame in moved]).reshape(*picture.shape[:-1], 3)


def _with_mask(crop: Image) -> Image:
    """A hand on black is its own mask."""
    crop = np.ascontiguousarray(crop)
    if crop.shape[2:] == (3,) and is_cut_out(crop):
        return np.dstack([crop, cv2.medianBlur(backdrop_mask(crop), 3)])
    return crop
