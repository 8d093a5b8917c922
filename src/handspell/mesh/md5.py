"""id Software's MD5 version 10: NAME.md5mesh, with NAME.md5anim and the texture NAME.md5.png beside it."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import PIL.Image

from handspell.core import Floats
from handspell.core.files import replacing
from handspell.mesh.bones import NAMES, PARENTS
from handspell.mesh.export import Puppet, quaternions, relative

_Z_UP = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
_HEAD = ("MD5Version 10", 'commandline ""', "")


def write_md5(puppet: Puppet, path: Path) -> None:
    """Write the three files."""
    texture = path.with_suffix(".md5.png")
    with replacing(texture) as temporary:
        PIL.Image.fromarray(puppet.texture).save(temporary)
    for file, lines in ((path.with_suffix(".md5anim"), _animation(puppet)), (path, _mesh(puppet, texture.name))):
        with replacing(file) as temporary:
            temporary.write_text("\n".join([*_HEAD, *lines, ""]), encoding="utf-8")


def _mesh(puppet: Puppet, texture: str) -> list[str]:
    joints = zip(NAMES, PARENTS, _poses(_Z_UP @ puppet.bind), strict=True)
    owners, slots = np.nonzero(puppet.weights > 0)
    bones, counts = puppet.bones[owners, slots], np.bincount(owners)
    places = np.einsum("nij,nj->ni", np.linalg.inv(puppet.bind)[bones, :3], np.insert(puppet.vertices[owners], 3, 1, 1))
    vertices = zip(puppet.uv, counts.cumsum() - counts, counts, strict=True)
    weights = zip(bones, puppet.weights[owners, slots], places, strict=True)
    body = [
        'shader "{}"'.format(texture.replace('"', "")),
        f"numverts {len(counts)}",
        *(f"vert {n} {_group(uv)} {first} {count}" for n, (uv, first, count) in enumerate(vertices)),
        f"numtris {len(puppet.triangles)}",
        *(f"tri {n} {a} {c} {b}" for n, (a, b, c) in enumerate(puppet.triangles)),  # Its triangles are clockwise.
        f"numweights {len(owners)}",
        *(f"weight {n} {bone} {weight:.6f} {_group(place)}" for n, (bone, weight, place) in enumerate(weights)),
    ]
    listed = (f'"{name}" {parent} {_group(pose[:3])} {_group(pose[3:])}' for name, parent, pose in joints)
    return [f"numJoints {len(NAMES)}", "numMeshes 1", *_block("joints", listed), *_block("mesh", body)]


def _animation(puppet: Puppet) -> list[str]:
    poses = _poses(relative(_Z_UP @ puppet.frames))
    hierarchy = (f'"{name}" {parent} 63 {6 * n}' for n, (name, parent) in enumerate(zip(NAMES, PARENTS, strict=True)))
    lines = [f"numFrames {len(poses)}", f"numJoints {len(NAMES)}", f"frameRate {puppet.rate}"]
    lines += [f"numAnimatedComponents {6 * len(NAMES)}", *_block("hierarchy", hierarchy)]
    boxes = np.sort(puppet.bounds @ _Z_UP[:3, :3].T, axis=1)
    lines += _block("bounds", (f"{_group(low)} {_group(high)}" for low, high in boxes))
    lines += _block("baseframe", (f"{_group(pose[:3])} {_group(pose[3:])}" for pose in poses[0]))
    for number, frame in enumerate(poses):
        lines += _block(f"frame {number}", (_group(pose)[2:-2] for pose in frame))
    return lines


def _poses(matrices: Floats) -> Floats:
    """(..., 6): a place, and the x, y and z of the quaternion whose w is negative, as the format has it."""
    return np.concatenate([matrices[..., :3, 3], -quaternions(matrices)[..., :3]], axis=-1)


def _group(numbers: Floats) -> str:
    return f"( {' '.join(f'{number:.7f}' for number in numbers)} )"


def _block(name: str, lines: Iterable[str]) -> list[str]:
    return ["", f"{name} {{", *(f"\t{line}" for line in lines), "}"]
