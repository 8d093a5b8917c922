"""Boxed pictures, as batches."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from handspell.core import Floats, Image, Ints, ModelError
from handspell.hands.boxes import areas
from handspell.hands.masks import backdrop_mask, is_cut_out
from handspell.hands.regions import fitted, letterboxed
from handspell.methods.interface import Lesson
from handspell.methods.retinanet_dsc import WHITE
from handspell.methods.retinanet_dsc.settings import Settings
from handspell.training.augmentation import Backgrounds, Change, blend
from handspell.training.examples import Batch
from handspell.training.settings import listed

_SIZES = (160, 300)  # The paper's two.
_SMALL_HAND = 32 / 160  # Of the picture's side: the smallest anchor, at the smaller size.
_TOGETHER = 0.2  # How often four pictures are put together, so that single hands teach finding several.


@dataclass(frozen=True, eq=False)
class BoxedExamples:
    """See `training.examples.Examples`."""

    pictures: list[Image]
    """Each has a longer side of `size`."""
    boxes: list[Floats]
    """(n, 5) for each: the corners, and the sign's index."""
    signers: list[str]
    recordings: list[int]
    size: int
    augmentations: list[str]
    backgrounds: Backgrounds

    @classmethod
    def of(cls, lesson: Lesson, settings: Settings) -> BoxedExamples:
        """Read the lesson's scenes."""
        signs, side = {shape.name: index for index, shape in enumerate(lesson.shapes)}, settings.size or _SIZES[1]
        if side < 96:
            raise ModelError(f"the size must be 96 or more, not {side}")
        pictures, boxes, signers, paths = [], [], [], []
        for boxed in (boxed for scene in lesson.scenes for boxed in scene.pictures(side)):
            picture, scale = fitted(boxed.photo.image, side)
            pictures.append(picture)
            boxes.append(np.column_stack([boxed.boxes * scale / boxed.photo.shrink, [signs[n] for n in boxed.labels]]))
            signers.append(boxed.signer)
            paths.append(str(boxed.path))
        if not sum(map(len, boxes)):
            problems = [problem for scene in lesson.scenes for problem in scene.problems]
            raise ModelError(f"there is no box to learn from. {' '.join(problems[:1])}")
        if not settings.size and np.percentile(np.sqrt(areas(np.vstack(boxes)[:, :4])), 25) >= _SMALL_HAND * side:
            scales = [_SIZES[0] / side] * 4 + [1]
            side, boxes = _SIZES[0], [each * scales for each in boxes]
            pictures = [fitted(each, side)[0] for each in pictures]
        recordings = np.unique(paths, return_inverse=True)[1].tolist()
        augmentations, backgrounds = listed(settings.augmentations), Backgrounds.load(settings.backgrounds)
        return cls(pictures, boxes, signers, recordings, side, augmentations, backgrounds)

    @property
    def signs(self) -> list[list[float]]:
        return [each[:, 4].tolist() for each in self.boxes]

    def batch(self, indices: Ints, rng: np.random.Generator | None) -> Batch:
        scenes = [
            self._varied(index, indices, rng) if rng else (self._square(index, None), self.boxes[index])
            for index in indices
        ]
        owners = np.repeat(np.arange(len(scenes)), [len(boxes) for _, boxes in scenes])
        boxes = np.vstack([boxes for _, boxes in scenes]).astype(np.float32)
        return {"pixels": np.stack([picture for picture, _ in scenes]), "boxes": boxes, "owners": owners}

    def _square(self, index: int, rng: np.random.Generator | None) -> Image:
        picture = self.pictures[index]
        if rng and rng.random() < 0.8 and is_cut_out(picture):
            behind = self.backgrounds.draw(self.size, rng)[: picture.shape[0], : picture.shape[1]].copy()
            picture = blend(picture, behind, backdrop_mask(picture))
        return letterboxed(picture, self.size, WHITE)

    def _varied(self, index: int, others: Ints, rng: np.random.Generator) -> tuple[Image, Floats]:
        change = Change.some_of(self.augmentations, rng)
        picture, boxes = self._square(index, rng), self.boxes[index]
        if "crop" in self.augmentations and rng.random() < _TOGETHER:
            tiles = rng.permutation([index, *rng.choice(others, 3)])
            squares = [self._square(each, rng) for each in tiles]
            picture = np.vstack([np.hstack(squares[:2]), np.hstack(squares[2:])])
            corners = self.size * np.array([(x, y, x, y, 0) for y in (0, 1) for x in (0, 1)])
            boxes = np.vstack([self.boxes[each] + corner for each, corner in zip(tiles, corners, strict=True)])
            change = change.zoomed(rng.uniform(1.0, 1.5))
        elif "crop" in self.augmentations:
            change = change.zoomed(np.exp(rng.uniform(-0.15, 0.15)), rng.uniform(-0.08, 0.08, 2))
        whole = change.boxes(boxes[:, :4], picture.shape, self.size)
        seen = whole.clip(0, self.size)
        kept = areas(seen) > 0.4 * areas(whole)
        return change.filtered(change.moved(picture, self.size, WHITE)), np.column_stack([seen, boxes[:, 4]])[kept]
