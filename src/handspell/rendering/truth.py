"""What is really in a rendered picture, whichever renderer drew it."""

from dataclasses import dataclass

import cv2
import numpy as np

from handspell.core import Floats, Image
from handspell.mesh.figure import PALM_METRES
from handspell.mesh.raster import rasterise
from handspell.mesh.rig import HAND, SLEEVE, Rig
from handspell.rendering.fast import facing_of
from handspell.rendering.scene import Scene

_BURIED = 0.22  # Palms behind the nearest surface beyond which a joint is hidden by something other than its own flesh.


@dataclass(frozen=True, eq=False)
class Truth:
    """Each pixel is judged at its centre."""

    skin: Image
    """255 on hands and bare forearms."""
    owners: Image
    """1 on the first hand, 2 on the second and so on, without their forearms; 0 elsewhere."""
    nearness: Floats
    landmarks: Floats
    """(hands, 21, 3): x and y in pixels, and nearness."""

    @classmethod
    def of(cls, rig: Rig, scene: Scene, vertices: Floats) -> "Truth":
        """Measure a scene whose meshes are `vertices`."""
        camera = scene.camera
        seen, nearness = rasterise(
            camera.project(vertices), rig.triangles, facing_of(scene), camera.width, camera.height
        )
        numbers = np.arange(1, len(vertices) + 1, dtype=np.uint8)[:, None]
        # The last entry of each table is for -1, where nothing is seen.
        owner = np.append(numbers * (rig.parts == HAND), np.uint8(0))
        bare = np.append(np.tile(rig.parts != SLEEVE, len(vertices)), False) * np.uint8(255)
        landmarks = camera.project(np.stack([hand.joints for hand in scene.hands]))
        return cls(bare.take(seen), owner.take(seen), nearness, landmarks)

    def depth(self) -> np.ndarray:
        """Millimetres from the camera's plane, in 16 bits; 0 on the background."""
        return (
            np.where(self.nearness > 0, 1000 * PALM_METRES / self.nearness.clip(min=0.01), 0).round().astype(np.uint16)
        )

    def coco(self, hand: int) -> dict[str, object]:
        """One hand's box, area, run-length mask and key points, as COCO has them."""
        mask = self.owners == hand + 1
        height, width = mask.shape
        pixels = mask.ravel("F")
        edges = np.flatnonzero(pixels[1:] != pixels[:-1]) + 1
        counts = np.diff(np.concatenate([[0, 0] if pixels[0] else [0], edges, [pixels.size]]))
        x, y, near = self.landmarks[hand].T
        inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        surface = self.nearness[y.astype(int) * inside, x.astype(int) * inside]
        states = inside * (1 + (surface * (1 / near - _BURIED) < 1))
        points = zip((x * inside).round(2).tolist(), (y * inside).round(2).tolist(), states.tolist(), strict=True)
        return {
            "bbox": list(cv2.boundingRect(mask.view(np.uint8))),
            "area": int(counts[1::2].sum()),
            "iscrowd": 0,
            "segmentation": {"size": [height, width], "counts": counts.tolist()},
            "keypoints": [number for point in points for number in point],
            "num_keypoints": int(inside.sum()),
        }
