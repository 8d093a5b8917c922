"""A hand and its animation, in the form that both export formats need."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from handspell.core import Floats, Image, Ints
from handspell.mesh.bones import PARENTS
from handspell.mesh.figure import PALM_METRES, PosedHand
from handspell.mesh.raster import vertex_normals
from handspell.mesh.rig import Rig


@dataclass(frozen=True, eq=False)
class Puppet:
    """In metres, with y up and z towards the viewer. A vertex on a seam of the texture is there once for each side."""

    vertices: Floats
    normals: Floats
    uv: Floats
    bones: Ints
    weights: Floats
    triangles: Ints
    """Anticlockwise from outside."""
    texture: Image
    bind: Floats
    """(bones, 4, 4)."""
    frames: Floats
    """(frames, bones, 4, 4)."""
    bounds: Floats
    """(frames, 2, 3): the corners of a box around the mesh."""
    rate: int

    @classmethod
    def of(cls, rig: Rig, hands: Sequence[PosedHand], rate: int) -> "Puppet":
        """One figure's poses, `rate` of them a second."""
        figure = hands[0].figure
        vertices, bind = figure.at_rest(rig)
        order = slice(None, None, -1 if figure.left else 1)
        triangles = np.ascontiguousarray(rig.triangles[:, order])
        corners = np.column_stack([triangles.ravel(), rig.uv[:, order].reshape(-1, 2)])
        distinct, split = np.unique(corners, axis=0, return_inverse=True)
        rows = distinct[:, 0].astype(int)
        matrices = np.stack([bind, *(hand.bones for hand in hands)])
        matrices[..., :3, 3] *= PALM_METRES
        bounds = [(each.min(axis=0), each.max(axis=0)) for each in (hand.vertices(rig) for hand in hands)]
        return cls(
            vertices=PALM_METRES * vertices[rows],
            normals=vertex_normals(vertices, triangles)[rows],
            uv=distinct[:, 1:].astype(float),
            bones=rig.bones[rows] * (rig.weights[rows] > 0),
            weights=rig.weights[rows],
            triangles=split.reshape(-1, 3),
            texture=figure.texture(rig),
            bind=matrices[0],
            frames=matrices[1:],
            bounds=PALM_METRES * np.array(bounds),
            rate=rate,
        )


def relative(frames: Floats) -> Floats:
    """(..., bones, 4, 4) matrices, each in its parent's space."""
    parents = np.concatenate([frames, np.broadcast_to(np.eye(4), (*frames.shape[:-3], 1, 4, 4))], axis=-3)
    local: Floats = np.linalg.inv(parents[..., PARENTS, :, :]) @ frames
    return local


def quaternions(matrices: Floats) -> Floats:
    """(..., 4) as x, y, z and a positive w."""
    turns: Floats = Rotation.from_matrix(matrices[..., :3, :3].reshape(-1, 3, 3)).as_quat(canonical=True)
    return turns.reshape(*matrices.shape[:-2], 4)
