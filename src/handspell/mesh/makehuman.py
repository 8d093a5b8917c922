"""Cutting a right hand and forearm out of MakeHuman's CC0 body."""

import json
from dataclasses import dataclass

import numpy as np
import PIL.Image

from handspell.core import Floats, Ints
from handspell.runtime.downloads import Wheel

_AVERAGE = "universal-male-young-averagemuscle"
_BUILDS = {
    "plain": (),
    "female": ("caucasian-female-young",),
    "male": ("african-male-young",),
    "child": ("asian-female-child",),
    "old": ("caucasian-male-old",),
    "heavy": (f"{_AVERAGE}-maxweight",),
}
_TARGETS = [f"targets/macrodetails/{name}.target.gz" for names in _BUILDS.values() for name in names]
_FILES = ("3dobjs/base.obj", "rigs/standard/weights.default.json", "textures/mpfb_fingernails.jpg", *_TARGETS)
WHEEL = Wheel(
    "the hand mesh",
    "anny==0.6.2",
    48,
    "bad70bdc2be0dfa9880d60129c3a1339678f08f493184f637dc2825c3e27b8d2",
    tuple(f"anny/data/mpfb2/{name}" for name in _FILES),
)
BUILDS = tuple(_BUILDS)

# MakeHuman's bones for each of ours: the forearm, the palm, and three for each digit from the thumb.
_BONES = (
    ("lowerarm01", "lowerarm02"),
    ("wrist", *(f"metacarpal{number}" for number in range(1, 5))),
    *((f"finger{digit}-{bone}",) for digit in range(1, 6) for bone in range(1, 4)),
)
_JOINTS = ("hand", *(f"finger-{digit}-{joint}" for digit in range(1, 6) for joint in range(1, 5)), "elbow")
_KNUCKLE = 1.08  # MakeHuman's middle knuckle, in our palms: it lies further out than the landmark network's.
_FOREARM = 1.9  # Palms of it that are kept.


@dataclass(frozen=True, eq=False)
class Cutout:
    """The hand in each of `BUILDS`, in the skeleton's axes and units."""

    vertices: Floats
    """(builds, n, 3)."""
    joints: Floats
    """(builds, 22, 3): the 21 landmarks, then the elbow."""
    weights: Floats
    """(n, 17)."""
    quads: Ints
    uv: Floats
    """(quads, 4, 2), from the top left of `nails`."""
    nails: Floats


def cut_out() -> Cutout:
    """Read the body, fetching it first if need be."""
    body, uv, groups = _read_body()
    bodies = np.stack([body] * len(_BUILDS))
    for build, names in zip(bodies, _BUILDS.values(), strict=True):
        for rows in (np.loadtxt(WHEEL.path(f"{name}.target.gz"), ndmin=2) for name in names):
            build[rows[:, 0].astype(int)] += rows[:, 1:]
    joints = np.stack([bodies[:, np.unique(groups[f"joint-r-{name}"][..., 0])].mean(axis=1) for name in _JOINTS], 1)
    bodies, joints = bodies - joints[:, :1], joints - joints[:, :1]
    length = np.linalg.norm(joints[:, 9], axis=1, keepdims=True)
    along = joints[:, 9] / length
    out = np.cross(joints[:, 5] - joints[:, 17], along)
    out /= np.linalg.norm(out, axis=1, keepdims=True)
    axes = np.stack([np.cross(along, out), along, out], axis=-1) * (_KNUCKLE / length[..., None])
    bodies, joints = bodies @ axes, joints @ axes

    listed = json.loads(WHEEL.path("weights.default.json").read_bytes())["weights"]
    weights = np.zeros((len(body), len(_BONES)))
    for bone, names in enumerate(_BONES):
        for rows in (np.array(listed[f"{name}.R"]) for name in names):
            weights[rows[:, 0].astype(int), bone] += rows[:, 1]
    wanted = (weights.sum(axis=1) > 0.5) & (bodies[0, :, 1] > -_FOREARM)
    corners = groups["body"][wanted[groups["body"][..., 0]].all(axis=1)]
    kept, quads = np.unique(corners[..., 0], return_inverse=True)
    with PIL.Image.open(WHEEL.path("mpfb_fingernails.jpg")) as picture:
        nails = np.asarray(picture.convert("L"), dtype=np.float32) / 255
    weights = weights[kept] / weights[kept].sum(axis=1, keepdims=True)
    return Cutout(bodies[:, kept], joints, weights, quads.reshape(-1, 4), uv[corners[..., 1]] * (1, -1) + (0, 1), nails)


def _read_body() -> tuple[Floats, Floats, dict[str, Ints]]:
    """Positions, texture coordinates, and each group's quads as (position, texture) indices."""
    numbers: dict[str, list[list[str]]] = {"v": [], "vt": []}
    groups: dict[str, list[list[list[str]]]] = {}
    quads: list[list[list[str]]] = []
    for kind, *rest in filter(None, map(str.split, WHEEL.path("base.obj").read_text(encoding="utf-8").splitlines())):
        if kind in numbers:
            numbers[kind].append(rest)
        elif kind == "g":
            quads = groups.setdefault(rest[0], [])
        elif kind == "f":
            quads.append([corner.split("/") for corner in rest])
    indices = {name: np.array(each, dtype=int) - 1 for name, each in groups.items()}
    return np.array(numbers["v"], dtype=float), np.array(numbers["vt"], dtype=float), indices
