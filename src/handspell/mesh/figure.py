"""One person's hand, and posing it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from handspell.core import Floats, Image
from handspell.mesh.bones import heads_of, matrices, pose_bones
from handspell.mesh.contacts import untangle
from handspell.mesh.raster import skin
from handspell.mesh.rig import TRAITS, Rig, rest_joints, skeleton_of
from handspell.mesh.skin import palette
from handspell.synth.postures import Poses

PALM_METRES = 0.09
"""An adult's palm, which is the unit of all lengths here."""

_MIRROR = np.diag([-1.0, 1, 1, 1])


@dataclass(frozen=True, eq=False)
class Figure:
    """What one person's hand looks like."""

    tone: float = 0.3
    """From very light (0) to very dark (1)."""
    age: float = 0.4
    """From a child (0) to an old person (1)."""
    size: float = 1.0
    left: bool = False
    traits: Floats = field(default_factory=lambda: np.zeros(len(TRAITS)))
    cloth: Floats = field(default_factory=lambda: np.array([0.03, 0.09, 0.2]))

    @classmethod
    def random(cls, rng: np.random.Generator, tone: float | None = None) -> Figure:
        """Anyone. Tones are drawn evenly, and one hand in four is a left one."""
        any_tone, age, male, heavy, side = rng.uniform(size=5)
        child, old = max(1 - age / 0.3, 0), max(age / 0.4 - 1.5, 0)
        adult = 1 - child - old
        traits = np.array([adult * (1 - male), adult * male, child, old, 1.2 * heavy - 0.4, *rng.uniform(-0.7, 0.7, 2)])
        size = (0.93 + 0.14 * male) * (1 - 0.3 * child)
        return cls(any_tone if tone is None else tone, age, size, side < 0.25, traits, rng.uniform(0.1, 0.8, 3) ** 3)

    def other_hand(self) -> Figure:
        """The same person's other hand."""
        return replace(self, left=not self.left)

    def colours(self) -> Floats:
        """The linear colours of the texture's layers."""
        return palette(self.tone, self.age, self.cloth)

    def texture(self, rig: Rig) -> Image:
        """The finished texture in sRGB, for other programs."""
        texture: Image = (255 * (rig.layers @ self.colours()).clip(0, 1) ** (1 / 2.2)).round().astype(np.uint8)
        return texture

    def at_rest(self, rig: Rig) -> tuple[Floats, Floats]:
        """The unposed vertices and (bones, 4, 4) matrices."""
        blend = np.float32(self.size) * np.append(1, self.traits).astype(np.float32)
        vertices = (blend @ rig.vertices.reshape(len(blend), -1)).reshape(-1, 3)
        vertices[:, 0] *= -1 if self.left else 1
        main = matrices(rig.frames, self.size * heads_of(rest_joints(rig.frames, skeleton_of(self.traits))))
        bones = np.concatenate([main, main[1:]])
        return vertices, _MIRROR @ bones @ _MIRROR if self.left else bones


@dataclass(frozen=True, eq=False)
class PosedHand:
    """A hand in the signer's space: x to their left, y up, and z out towards the viewer."""

    figure: Figure
    bones: Floats
    """(bones, 4, 4)."""
    joints: Floats
    """(21, 3)."""

    def moved(self, shift: Floats) -> PosedHand:
        """The same hand somewhere else."""
        bones = self.bones.copy()
        bones[:, :3, 3] += shift
        return PosedHand(self.figure, bones, self.joints + shift)

    def vertices(self, rig: Rig) -> Floats:
        """The mesh in this pose."""
        vertices, bind = self.figure.at_rest(rig)
        moves = self.bones.copy()  # The bones are rigid, so transposing undoes their turns.
        moves[:, :3, :3] = self.bones[:, :3, :3] @ bind[:, :3, :3].transpose(0, 2, 1)
        moves[:, :3, 3:] -= moves[:, :3, :3] @ bind[:, :3, 3:]
        return skin(vertices, rig.bones, rig.weights, moves.astype(np.float32))


def pose_hands(rig: Rig, figures: Sequence[Figure], poses: Poses, places: Floats | None = None) -> list[PosedHand]:
    """Each figure in its pose, with its wrist at its place. A left hand does it all in mirror image."""
    traits = np.stack([figure.traits for figure in figures])
    skeleton = skeleton_of(traits)
    angles = untangle(poses.angles, skeleton, rig.radii[0] + np.tensordot(traits, rig.radii[1:], 1))
    bones = pose_bones(rig.frames, skeleton, angles, poses.turns)
    joints = skeleton.joints(angles) @ poses.turns.transpose(0, 2, 1)
    sizes = np.array([figure.size for figure in figures])[:, None, None]
    shifts = 0 if places is None else places[:, None]
    bones[..., :3, 3], joints = sizes * (bones[..., :3, 3] + shifts), sizes * (joints + shifts)
    left = np.array([figure.left for figure in figures])
    bones[left], joints[left, :, 0] = _MIRROR @ bones[left] @ _MIRROR, -joints[left, :, 0]
    return [PosedHand(*each) for each in zip(figures, bones, joints, strict=True)]
