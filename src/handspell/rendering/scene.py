"""What a renderer is given: hands, a camera, lights and a background."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from handspell.core import Floats, Image
from handspell.mesh.figure import PosedHand


@dataclass(frozen=True, eq=False)
class Camera:
    """A pinhole that looks at the signer, along their z."""

    place: Floats
    focal: float
    """In pixels."""
    width: int
    height: int

    @classmethod
    def framing(cls, points: Floats, size: tuple[int, int], fill: float, distance: float = 9.0) -> Camera:
        """A camera in whose picture some (..., 3) points are centred, and reach across the share `fill` of it."""
        low, high = points.reshape(-1, 3).min(axis=0), points.reshape(-1, 3).max(axis=0)
        span = np.maximum((high - low)[:2] + 0.25, 1.5)
        return cls((low + high) / 2 + (0, 0, distance), float(fill * distance * (size / span).min()), *size)

    def project(self, points: Floats) -> Floats:
        """x and y in pixels, and the inverse of the distance in front of the camera."""
        offsets = points - self.place.astype(points.dtype)
        projected = np.empty_like(offsets)
        projected[..., 2] = nearness = -1 / np.minimum(offsets[..., 2], -0.2)
        projected[..., 0] = self.width / 2 + self.focal * offsets[..., 0] * nearness
        projected[..., 1] = self.height / 2 - self.focal * offsets[..., 1] * nearness
        return projected


@dataclass(frozen=True, eq=False)
class Lights:
    """A key light, light from all around, and a back light. Colours are linear."""

    direction: Floats = field(default_factory=lambda: np.array([-0.45, 0.5, 0.74]))
    """A unit vector towards the key light."""
    key: Floats = field(default_factory=lambda: np.array([0.72, 0.7, 0.66]))
    ambient: Floats = field(default_factory=lambda: np.array([0.4, 0.41, 0.44]))
    back: float = 0.0

    @classmethod
    def random(cls, rng: np.random.Generator, back: bool | None = None) -> Lights:
        """Warm or cool, dim or bright, from anywhere in front. Unless told, three in ten have a back light."""
        direction = rng.normal((0, 0.35, 0.8), (0.55, 0.35, 0.15))
        warmth, brightness, harshness, behind = rng.uniform((-0.14, 0.7, 0.3, 0), (0.18, 1.35, 0.75, 1))
        colour = brightness * np.array([1 + warmth, 1, 1 - 1.3 * warmth])
        lit_behind = behind < 0.3 if back is None else back
        return cls(
            direction / np.linalg.norm(direction), harshness * colour, (1 - harshness) * colour, 0.8 * lit_behind
        )

    @property
    def back_direction(self) -> Floats:
        """A unit vector towards the back light, which stands on the other side from the key."""
        return np.array([-0.6 if self.direction[0] > 0 else 0.6, 0.3, -0.74])


@dataclass(frozen=True, eq=False)
class Scene:
    """Everything in one picture."""

    hands: Sequence[PosedHand]
    camera: Camera
    background: Image
    lights: Lights = field(default_factory=Lights)


class Renderer(Protocol):
    """Draws a scene. Threads may share one. `vertices` saves posing the hands' meshes again."""

    def __call__(self, scene: Scene, vertices: Floats | None = None) -> Image: ...
