"""The mesh fitted to the skeleton, with everything that all hands share. It is built once and cached."""

from __future__ import annotations

import functools
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from handspell.core import Floats, Ints
from handspell.core.files import replacing
from handspell.mesh.bones import FOREARM, MAIN, heads_of, matrices, with_joint_bones
from handspell.mesh.makehuman import BUILDS, Cutout, cut_out
from handspell.mesh.raster import vertex_normals
from handspell.mesh.skin import paint_layers, repack
from handspell.mesh.subdivision import halved, subdivide
from handspell.runtime.downloads import cache_folder
from handspell.synth.skeleton import Skeleton

TRAITS = (*BUILDS[1:], "wide", "long")
"""The ways in which a hand can differ from the plain one."""
HAND, ARM, SLEEVE = range(3)

_VERSION = 1  # Raise this when the rig changes, so that older ones are not used.
_STEP = 0.1  # How much wider a hand is, or how much longer its fingers, at 1 of that trait.
_PAD = 0.045  # Palms by which a fingertip reaches beyond its landmark.
_FLESH = 1.18  # MakeHuman's digits are too slim to lie side by side on this skeleton.
_CUFF = 1.55  # Palms from the wrist to the sleeve.


@dataclass(frozen=True, eq=False)
class Rig:
    """A right hand at rest. Where an array has a row for each trait, the plain hand comes first, then the changes."""

    vertices: Floats
    """(1 + traits, n, 3)."""
    radii: Floats
    """(1 + traits, 5, 3): how thick each digit's bones are."""
    frames: Floats
    """(MAIN, 3, 3)."""
    bones: Ints
    """(n, 4)."""
    weights: Floats
    """(n, 4)."""
    triangles: Ints
    uv: Floats
    """(triangles, 3, 2)."""
    parts: Ints
    """HAND, ARM or SLEEVE for each triangle."""
    layers: Floats
    """The texture, as in `skin`."""


def skeleton_of(traits: Floats) -> Skeleton:
    """The skeleton of each hand with (..., len(TRAITS)) traits."""
    average, (wide, long) = Skeleton.average(), np.moveaxis(1 + _STEP * traits[..., -2:, None, None], -3, 0)
    return Skeleton(average.bases * np.where([True, False, False], wide, 1), average.lengths * long)


def rest_joints(frames: Floats, skeleton: Skeleton) -> Floats:
    """(21, 3): a skeleton's joints in the mesh's own pose."""
    bones = frames[2:, :, 1].reshape(5, 3, 3) * skeleton.lengths[..., None]
    digits = skeleton.bases[:, None] + np.concatenate([np.zeros((5, 1, 3)), bones.cumsum(axis=1)], axis=1)
    return np.vstack([np.zeros(3), digits.reshape(20, 3)])


@functools.cache
def load_rig(smooth: bool) -> Rig:
    """The rig, with four times the triangles if `smooth`."""
    cached = cache_folder() / "rigs" / f"{_VERSION}-{'smooth' if smooth else 'coarse'}.safetensors"
    with suppress(OSError, safetensors.SafetensorError):
        return Rig(**safetensors.numpy.load(cached.read_bytes()))
    rig = _build(cut_out(), smooth)
    with suppress(OSError), replacing(cached) as temporary:  # A cache that cannot be written costs only time.
        temporary.write_bytes(safetensors.numpy.save(asdict(rig)))
    return rig


def _build(cutout: Cutout, smooth: bool) -> Rig:
    hinges = _hinges(cutout)
    frames = _frames(cutout.joints[0], hinges)
    unchanged, wide, long = np.vstack([np.zeros(len(TRAITS)), np.eye(len(TRAITS))[-2:]])
    forms = [*((build, unchanged) for build in range(len(BUILDS))), (0, wide), (0, long)]
    fitted = [_fit(cutout, build, hinges, frames, traits) for build, traits in forms]
    joints = [rest_joints(frames, skeleton_of(traits)) for _, traits in forms]
    radii = np.stack([_radii(*each, frames, cutout.weights) for each in zip(fitted, joints, strict=True)])

    sleeves, sleeve_quads = zip(*(_sleeve(vertices, frames[FOREARM]) for vertices in fitted), strict=True)
    vertices = np.concatenate([fitted, sleeves], axis=1)
    weights = np.vstack([cutout.weights, np.eye(MAIN)[[FOREARM] * len(sleeves[0])]])
    quads = np.vstack([cutout.quads, sleeve_quads[0] + len(cutout.weights)])
    packed = repack(cutout.uv)
    layers = paint_layers(cutout, packed, fitted[0], joints[0], frames, 1024 if smooth else 256)
    uv = np.vstack([packed, np.zeros((len(sleeve_quads[0]), 4, 2))])
    if smooth:
        finer, quads, uv = subdivide(quads, uv)
        vertices, weights = np.stack([finer @ each for each in vertices]), finer @ weights
    triangles, uv = halved(quads), halved(uv)
    parts = np.where(uv.any(axis=(1, 2)), np.where(vertices[0, triangles, 1].mean(axis=1) > -0.05, HAND, ARM), SLEEVE)

    weights = with_joint_bones(weights)
    bones = np.argsort(-weights, axis=1)[:, :4]
    weights = np.take_along_axis(weights, bones, axis=1)
    vertices[1:] -= vertices[0]
    radii[1:] -= radii[0]
    weights /= weights.sum(axis=1, keepdims=True)
    arrays: list[Any] = [vertices, radii, frames, bones, weights, triangles, uv, parts, layers]
    return Rig(*(each.astype(np.int32 if each.dtype.kind == "i" else np.float32, order="C") for each in arrays))


def _hinges(cutout: Cutout) -> Floats:
    """(5, 3): the axis that each digit curls around, which lies across its nail."""
    x, y = (cutout.uv * cutout.nails.shape[::-1]).astype(int).transpose(2, 0, 1)
    nail = np.bincount(cutout.quads.ravel(), cutout.nails[y, x].ravel())
    normals = vertex_normals(cutout.vertices[0], halved(cutout.quads))
    backs = (cutout.weights[:, 4::3] * nail[:, None]).T @ normals
    return np.cross(backs, cutout.joints[0, 4:21:4] - cutout.joints[0, 3:20:4])


def _frames(joints: Floats, hinges: Floats) -> Floats:
    along = np.vstack([-joints[21], (0, 1, 0), np.diff(joints[1:21].reshape(5, 4, 3), axis=1).reshape(15, 3)])
    out = np.cross(np.vstack([(1, 0, 0), (1, 0, 0), np.repeat(hinges, 3, axis=0)]), along)
    frames = np.stack([np.cross(along, out), along, out], axis=-1)
    unit: Floats = frames / np.linalg.norm(frames, axis=1, keepdims=True)
    return unit


def _fit(cutout: Cutout, build: int, hinges: Floats, frames: Floats, traits: Floats) -> Floats:
    """One build's vertices, stretched so that its joints are the skeleton's."""
    skeleton, own = skeleton_of(traits), _frames(cutout.joints[build], hinges)
    digits, along = cutout.joints[build, 1:21].reshape(5, 4, 3).copy(), own[2:, :, 1].reshape(5, 3, 3)
    digits[:, 0] = digits[:, 1] - along[:, 0] * Skeleton.average().lengths[:, :1]
    digits[:, 3] -= _PAD * along[:, 2]
    stretch = np.ones((MAIN, 3))
    stretch[2:, 1] = (skeleton.lengths / np.linalg.norm(np.diff(digits, axis=1), axis=2)).ravel()
    stretch[3:, ::2] = _FLESH
    stretch[:, 0] += _STEP * traits[-2]
    source = matrices(own, heads_of(np.vstack([np.zeros(3), digits.reshape(20, 3)])))
    moves = matrices(frames * stretch[:, None], heads_of(rest_joints(frames, skeleton))) @ np.linalg.inv(source)
    points = np.pad(cutout.vertices[build], ((0, 0), (0, 1)), constant_values=1)
    fitted: Floats = np.einsum("vb,bij,vj->vi", cutout.weights, moves[:, :3], points)
    return fitted


def _radii(vertices: Floats, joints: Floats, frames: Floats, weights: Floats) -> Floats:
    local = np.einsum("bvi,bij->bvj", vertices - heads_of(joints)[:, None], frames)
    apart = np.hypot(local[..., 0], local[..., 2])
    return np.reshape([np.median(apart[bone, weights.argmax(axis=1) == bone]) for bone in range(2, MAIN)], (5, 3))


def _sleeve(vertices: Floats, frame: Floats) -> tuple[Floats, Ints]:
    """A closed tube that hides the end of the forearm and reaches out of any picture."""
    local, sides = vertices @ frame, 14
    covered = local[local[:, 1] < 0.1 - _CUFF][:, [0, 2]]
    middle, size = (covered.max(axis=0) + covered.min(axis=0)) / 2, np.ptp(covered, axis=0) / 2
    angles = np.arange(sides) * 2 * np.pi / sides
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) * size
    profile = [(0, 0.1), (0, 1.2), (0.06, 1.25), (0.5, 1.3), (1.2, 1.4), (2.5, 1.45), (5, 1.5), (5.4, 1.2), (5.5, 0.01)]
    tube = np.vstack([np.insert(middle + width * ring, 1, -_CUFF - back, axis=1) for back, width in profile])
    grid = np.arange(len(tube)).reshape(-1, sides)
    beside = np.roll(grid, -1, axis=1)
    return tube @ frame.T, np.stack([grid[:-1], beside[:-1], beside[1:], grid[1:]], axis=-1).reshape(-1, 4)
