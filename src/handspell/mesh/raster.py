"""Inner loops over triangles."""

import math

import numpy as np

from handspell.core import Floats, Ints
from handspell.runtime.kernels import kernel


@kernel
def skin(vertices: Floats, bones: Ints, weights: Floats, moves: Floats) -> Floats:
    """Linear blend skinning: each vertex moved by the weighted mean of its bones' 4x4 `moves`."""
    moved = np.zeros(vertices.shape, np.float32)
    for vertex in range(len(vertices)):
        x, y, z = vertices[vertex, 0], vertices[vertex, 1], vertices[vertex, 2]
        for slot in range(bones.shape[1]):
            bone, weight = bones[vertex, slot], weights[vertex, slot]
            for axis in range(3):
                along = moves[bone, axis, 0] * x + moves[bone, axis, 1] * y + moves[bone, axis, 2] * z
                moved[vertex, axis] += weight * (along + moves[bone, axis, 3])
    return moved


@kernel
def vertex_normals(vertices: Floats, triangles: Ints) -> Floats:
    """Unit normals, for triangles that are anticlockwise from outside."""
    normals = np.zeros(vertices.shape, np.float32)
    for triangle in range(len(triangles)):
        a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
        for axis in range(3):
            i, j = (axis + 1) % 3, (axis + 2) % 3
            cross = (vertices[b, i] - vertices[a, i]) * (vertices[c, j] - vertices[a, j])
            cross -= (vertices[b, j] - vertices[a, j]) * (vertices[c, i] - vertices[a, i])
            normals[a, axis] += cross
            normals[b, axis] += cross
            normals[c, axis] += cross
    for vertex in range(len(normals)):
        length = math.sqrt(normals[vertex, 0] ** 2 + normals[vertex, 1] ** 2 + normals[vertex, 2] ** 2) + 1e-12
        for axis in range(3):
            normals[vertex, axis] /= length
    return normals


@kernel
def rasterise(screen: Floats, triangles: Ints, facing: Floats, width: int, height: int) -> tuple[Ints, Floats]:
    """For each pixel's centre, the nearest triangle (numbered through all meshes; -1 for none) and its nearness.

    `screen` is (meshes, n, 3): x, y, and a nearness that is positive in front of the camera and linear on screen.
    A mesh's triangles are left out where their area on screen has the sign of its `facing`.
    """
    seen, nearest = np.full((height, width), -1, np.int32), np.zeros((height, width), np.float32)
    for mesh in range(len(screen)):
        points = screen[mesh]
        for triangle in range(len(triangles)):
            a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
            ax, ay, bx, by, cx, cy = points[a, 0], points[a, 1], points[b, 0], points[b, 1], points[c, 0], points[c, 1]
            area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
            if area == 0 or area * facing[mesh] > 0 or min(points[a, 2], points[b, 2], points[c, 2]) <= 0:
                continue
            left, right = max(math.ceil(min(ax, bx, cx) - 0.5), 0), min(math.floor(max(ax, bx, cx) + 0.5), width)
            top, bottom = max(math.ceil(min(ay, by, cy) - 0.5), 0), min(math.floor(max(ay, by, cy) + 0.5), height)
            if left >= right or top >= bottom:
                continue
            scale, near_a, near_b, near_c = 1 / area, points[a, 2], points[b, 2], points[c, 2]
            b_across, b_down, c_across, c_down = (
                (cy - ay) * scale,
                (ax - cx) * scale,
                (ay - by) * scale,
                (bx - ax) * scale,
            )
            for row in range(top, bottom):
                x, y = left + 0.5 - ax, row + 0.5 - ay
                of_b, of_c = x * b_across + y * b_down, x * c_across + y * c_down
                for column in range(left, right):
                    if min(of_b, of_c, 1 - of_b - of_c) >= -1e-5:
                        near = near_a + (near_b - near_a) * of_b + (near_c - near_a) * of_c
                        if near > nearest[row, column]:
                            nearest[row, column], seen[row, column] = near, mesh * len(triangles) + triangle
                    of_b, of_c = of_b + b_across, of_c + c_across
    return seen, nearest
