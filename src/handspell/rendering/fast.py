"""The fast renderer: light worked out at each vertex, with shadows, and the texture at each pixel."""

import math

import numpy as np

from handspell.core import Floats, Image, Ints
from handspell.mesh.raster import rasterise, vertex_normals
from handspell.mesh.rig import Rig
from handspell.rendering.scene import Scene
from handspell.runtime.kernels import kernel

_SHADOW_SIDE = 96
_SAME_SURFACE = 0.004  # A share of the distance from the camera.
_LEVELS = np.arange(4096) / 2048
# Highlights roll off rather than clip.
_TO_SRGB = (255 * (_LEVELS / (1 + _LEVELS**5) ** 0.2) ** (1 / 2.2)).astype(np.float32)
# Spheres that shade what is near them: one in each bone of the digits, and four in the palm.
_SPHERES = np.zeros((19, 21), np.float32)
for _sphere, _joint in enumerate(joint for joint in range(1, 21) if joint % 4):
    _SPHERES[_sphere, [_joint, _joint + 1]] = 0.35, 0.65
for _sphere, (_joint, _share) in enumerate(((5, 0.75), (13, 0.8), (17, 0.6), (9, 0.35)), start=15):
    _SPHERES[_sphere, [0, _joint]] = 1 - _share, _share
_SPHERE_AREAS = np.array([0.12] * 15 + [0.17] * 4, np.float32) ** 2


def facing_of(scene: Scene) -> Floats:
    """For `rasterise`: a left hand's triangles turn the other way."""
    return np.array([-1 if hand.figure.left else 1 for hand in scene.hands], np.float32)


def render(rig: Rig, scene: Scene, vertices: Floats | None = None) -> Image:
    """Draw a scene with four samples a pixel."""
    if not scene.hands:
        return scene.background
    camera, lights, facing = scene.camera, scene.lights, facing_of(scene)
    vertices = np.stack([hand.vertices(rig) for hand in scene.hands]) if vertices is None else vertices
    joints = np.stack([hand.joints for hand in scene.hands]).astype(np.float32)
    lamps = np.array([lights.direction, lights.key, lights.ambient, lights.back_direction], np.float32)
    light = np.empty((*vertices.shape[:2], 4), np.float32)
    for number, (mesh, spheres) in enumerate(zip(vertices, _SPHERES @ joints, strict=True)):
        normals = vertex_normals(mesh, rig.triangles) * facing[number]
        lit = _unshadowed(mesh, normals, rig.triangles, lamps[0], joints[number, 9], facing[number : number + 1])
        _light(mesh, normals, lit, spheres, _SPHERE_AREAS, lamps, lights.back, light[number])
    screen = camera.project(vertices) * np.array([2, 2, 1], np.float32)
    seen, nearest = rasterise(screen, rig.triangles, facing, 2 * camera.width, 2 * camera.height)
    colours = np.stack([hand.figure.colours() for hand in scene.hands])
    image = scene.background.copy()
    _shade(seen, nearest, screen, rig.triangles, rig.uv, rig.layers, colours, light, _TO_SRGB, image)
    return image


@kernel
def _unshadowed(
    mesh: Floats, normals: Floats, triangles: Ints, towards: Floats, centre: Floats, facing: Floats
) -> Floats:
    """How much of the key light reaches each vertex past the hand itself."""
    flat = math.sqrt(towards[0] ** 2 + towards[2] ** 2) + 1e-6
    across = (towards[2] / flat, 0.0, -towards[0] / flat)
    up = (towards[1] * across[2], flat, -towards[1] * across[0])
    scale, view = _SHADOW_SIDE / 3.6, np.empty((1, len(mesh), 3), np.float32)
    for vertex in range(len(mesh)):
        x, y, z = mesh[vertex, 0] - centre[0], mesh[vertex, 1] - centre[1], mesh[vertex, 2] - centre[2]
        view[0, vertex, 0] = _SHADOW_SIDE / 2 + scale * (x * across[0] + z * across[2])
        view[0, vertex, 1] = _SHADOW_SIDE / 2 - scale * (x * up[0] + y * up[1] + z * up[2])
        view[0, vertex, 2] = 20 + x * towards[0] + y * towards[1] + z * towards[2]
    _, nearest = rasterise(view, triangles, facing, _SHADOW_SIDE, _SHADOW_SIDE)
    lit = np.ones(len(mesh), np.float32)
    for vertex in range(len(mesh)):
        # Looking from a little above the surface keeps it from shading itself.
        x, y, z = normals[vertex, 0], normals[vertex, 1], normals[vertex, 2]
        column = int(view[0, vertex, 0] + 1.5 * (x * across[0] + z * across[2]))
        row = int(view[0, vertex, 1] - 1.5 * (x * up[0] + y * up[1] + z * up[2]))
        if 0 < row < _SHADOW_SIDE - 1 and 0 < column < _SHADOW_SIDE - 1:
            for down in range(row - 1, row + 2):
                for right in range(column - 1, column + 2):
                    lit[vertex] -= min(max((nearest[down, right] - view[0, vertex, 2] - 0.06) * 8, 0.0), 1.0) / 10
    return lit


@kernel
def _light(
    mesh: Floats, normals: Floats, lit: Floats, spheres: Floats, areas: Floats, lamps: Floats, back: float, out: Floats
) -> None:
    """Set each row of `out` to the red, green and blue that fall on a vertex, and its gloss."""
    half = math.sqrt(2 + 2 * lamps[0, 2]) + 1e-6
    for vertex in range(len(mesh)):
        x, y, z = normals[vertex, 0], normals[vertex, 1], normals[vertex, 2]
        hidden = np.float32(0)
        for sphere in range(len(spheres)):
            dx, dy = spheres[sphere, 0] - mesh[vertex, 0], spheres[sphere, 1] - mesh[vertex, 1]
            dz = spheres[sphere, 2] - mesh[vertex, 2]
            square = dx * dx + dy * dy + dz * dz + np.float32(0.004)
            hidden += max(dx * x + dy * y + dz * z, np.float32(0)) * areas[sphere] / (square * np.sqrt(square))
        facing = x * lamps[0, 0] + y * lamps[0, 1] + z * lamps[0, 2]
        behind = back * max(x * lamps[3, 0] + y * lamps[3, 1] + z * lamps[3, 2], 0.0)
        for channel in range(3):
            # Red travels furthest under the skin, so it wraps into the shadows and fills the gaps between fingers.
            wrap, closeness = (0.36, 0.2, 0.16)[channel], (1.3, 2.1, 2.4)[channel]
            key = lamps[1, channel] * max(facing + wrap, 0.0) / (1 + wrap) * lit[vertex]
            ambient = lamps[2, channel] * (0.72 + 0.14 * y + 0.28 * z)
            out[vertex, channel] = (key * (1 + 0.5 * closeness * hidden) + ambient + behind) / (1 + closeness * hidden)
        gloss = max((facing + z) / half, 0.0)
        out[vertex, 3] = (0.06 * gloss**16 * lit[vertex] * lamps[1, 1] + 0.008 * lamps[2, 1]) + 0.1 * behind


@kernel
def _shade(
    seen: Ints,
    nearest: Floats,
    screen: Floats,
    triangles: Ints,
    uv: Floats,
    layers: Floats,
    colours: Floats,
    light: Floats,
    to_srgb: Floats,
    image: Image,
) -> None:
    """Draw over `image`. Samples of one pixel that lie on one surface are shaded once."""
    side, colour, total = len(layers), np.zeros(3, np.float32), np.zeros(3, np.float32)
    for row in range(image.shape[0]):
        for column in range(image.shape[1]):
            last, covered = np.float32(0), 0
            for sample in range(4):
                y, x = 2 * row + sample // 2, 2 * column + sample % 2
                if seen[y, x] < 0:
                    continue
                if abs(nearest[y, x] - last) > _SAME_SURFACE * last:
                    last = nearest[y, x]
                    mesh, triangle = divmod(seen[y, x], len(triangles))
                    a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
                    ax, ay = screen[mesh, a, 0], screen[mesh, a, 1]
                    bx, by = screen[mesh, b, 0] - ax, screen[mesh, b, 1] - ay
                    cx, cy = screen[mesh, c, 0] - ax, screen[mesh, c, 1] - ay
                    px, py, area = x + 0.5 - ax, y + 0.5 - ay, bx * cy - by * cx
                    of_b, of_c = (px * cy - py * cx) / area, (py * bx - px * by) / area
                    of_a = 1 - of_b - of_c
                    u = of_a * uv[triangle, 0, 0] + of_b * uv[triangle, 1, 0] + of_c * uv[triangle, 2, 0]
                    v = of_a * uv[triangle, 0, 1] + of_b * uv[triangle, 1, 1] + of_c * uv[triangle, 2, 1]
                    across, down = min(max(int(u * side), 0), side - 1), min(max(int(v * side), 0), side - 1)
                    gloss = of_a * light[mesh, a, 3] + of_b * light[mesh, b, 3] + of_c * light[mesh, c, 3]
                    for each in range(3):
                        albedo = np.float32(0)
                        for layer in range(6):
                            albedo += layers[down, across, layer] * colours[mesh, layer, each]
                        lit = of_a * light[mesh, a, each] + of_b * light[mesh, b, each] + of_c * light[mesh, c, each]
                        colour[each] = to_srgb[min(max(int(2048 * (albedo * lit + gloss)), 0), len(to_srgb) - 1)]
                for each in range(3):
                    total[each] = colour[each] + (total[each] if covered else 0)
                covered += 1
            for each in range(3 if covered else 0):
                image[row, column, each] = (total[each] + (4 - covered) * image[row, column, each]) / 4
