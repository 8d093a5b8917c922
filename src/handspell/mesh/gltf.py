"""glTF 2.0, as one .glb or one .gltf file."""

import base64
import io
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image

from handspell.core.files import replacing
from handspell.mesh.bones import NAMES, PARENTS
from handspell.mesh.export import Puppet, quaternions, relative

_COMPONENTS = {"<u2": 5123, "<u4": 5125, "<f4": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_VERTICES, _INDICES = 34962, 34963


class _Buffer:
    def __init__(self) -> None:
        self.content = bytearray()
        self.views: list[dict[str, int]] = []
        self.accessors: list[dict[str, object]] = []

    def view(self, content: bytes, target: int = 0) -> int:
        place = {"buffer": 0, "byteOffset": len(self.content), "byteLength": len(content)}
        self.views.append(place | ({"target": target} if target else {}))
        self.content += content + bytes(-len(content) % 4)
        return len(self.views) - 1

    def add(self, values: np.ndarray, kind: str = "<f4", target: int = 0) -> int:
        rows = values.reshape(len(values), -1).astype(kind)
        shape = {"componentType": _COMPONENTS[kind], "count": len(rows), "type": _TYPES[rows.shape[1]]}
        extent = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        self.accessors.append({"bufferView": self.view(rows.tobytes(), target), **shape, **extent})
        return len(self.accessors) - 1


def write_gltf(puppet: Puppet, path: Path) -> None:
    """Write the skinned mesh in its first pose, with an animation if it has more."""
    buffer = _Buffer()
    document = _document(puppet, buffer)
    stored: dict[str, object] = {"byteLength": len(buffer.content)}
    binary = path.suffix.lower() == ".glb"
    if not binary:
        stored["uri"] = "data:application/octet-stream;base64," + base64.b64encode(buffer.content).decode()
    text = json.dumps(document | {"buffers": [stored], "bufferViews": buffer.views, "accessors": buffer.accessors})
    content = (text + " " * (-len(text) % 4)).encode()
    if binary:
        chunks = [(b"JSON", content), (b"BIN\0", bytes(buffer.content))]
        content = b"".join(struct.pack("<I4s", len(chunk), kind) + chunk for kind, chunk in chunks)
        content = struct.pack("<4sII", b"glTF", 2, 12 + len(content)) + content
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def _document(puppet: Puppet, buffer: _Buffer) -> dict[str, Any]:
    local = relative(puppet.frames)
    tracks = {"translation": local[..., :3, 3], "rotation": quaternions(local)}
    nodes: list[dict[str, object]] = []
    for bone, name in enumerate(NAMES):
        children = [child for child, parent in enumerate(PARENTS) if parent == bone]
        pose = {kind: values[0, bone].tolist() for kind, values in tracks.items()}
        nodes.append({"name": name, **pose} | ({"children": children} if children else {}))
    floats = {
        "POSITION": puppet.vertices,
        "NORMAL": puppet.normals,
        "TEXCOORD_0": puppet.uv,
        "WEIGHTS_0": puppet.weights,
    }
    attributes = {name: buffer.add(values, target=_VERTICES) for name, values in floats.items()}
    attributes["JOINTS_0"] = buffer.add(puppet.bones, "<u2", _VERTICES)
    indices = buffer.add(puppet.triangles.ravel(), "<u4", _INDICES)
    unbind = np.linalg.inv(puppet.bind).round(7).transpose(0, 2, 1)  # glTF lists a matrix column by column.
    PIL.Image.fromarray(puppet.texture).save(texture := io.BytesIO(), "JPEG", quality=92)
    material = {"baseColorTexture": {"index": 0}, "metallicFactor": 0, "roughnessFactor": 0.55}
    document = {
        "asset": {"version": "2.0", "generator": "handspell"},
        "scene": 0,
        "scenes": [{"nodes": [0, len(nodes)]}],
        "nodes": [*nodes, {"name": "hand", "mesh": 0, "skin": 0}],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": indices, "material": 0}]}],
        "skins": [{"joints": list(range(len(nodes))), "inverseBindMatrices": buffer.add(unbind)}],
        "materials": [{"name": "skin", "pbrMetallicRoughness": material}],
        "textures": [{"source": 0}],
        "images": [{"mimeType": "image/jpeg", "bufferView": buffer.view(texture.getvalue())}],
    }
    if len(local) == 1:
        return document
    times, moved = buffer.add(np.arange(len(local)) / puppet.rate), [(0, "translation")]
    moved += [(bone, "rotation") for bone in range(len(nodes))]
    samplers = [{"input": times, "output": buffer.add(tracks[kind][:, bone])} for bone, kind in moved]
    channels = [{"sampler": n, "target": {"node": bone, "path": kind}} for n, (bone, kind) in enumerate(moved)]
    return document | {"animations": [{"name": "spelling", "samplers": samplers, "channels": channels}]}
