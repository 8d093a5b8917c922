"""Skin, creases and nails. The texture holds how much of each of six colours shows, so one serves every skin tone."""

import cv2
import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components

from handspell.core import Floats
from handspell.mesh.bones import FOREARM, PALM
from handspell.mesh.makehuman import Cutout
from handspell.mesh.raster import rasterise, vertex_normals
from handspell.mesh.subdivision import halved

BACK, PALM_SIDE, FLUSH, CREASE, NAIL, CLOTH = range(6)

# From very light to very dark, in sRGB: the back of the hand, and the palm, which is paler.
_BACKS = ((240, 205, 188), (226, 180, 148), (198, 146, 106), (154, 104, 70), (106, 68, 46), (64, 42, 33))
_PALMS = ((243, 204, 192), (234, 190, 166), (220, 172, 142), (200, 148, 118), (176, 126, 100), (150, 104, 84))
# The heart, head and life lines and two creases of the wrist, as x and y in palms.
_LINES = (
    ((-0.52, 0.7), (-0.3, 0.74), (-0.08, 0.84), (0.08, 0.96), (0.13, 1.06)),
    ((0.4, 0.88), (0.2, 0.8), (-0.02, 0.69), (-0.22, 0.56), (-0.34, 0.47)),
    ((0.4, 0.86), (0.2, 0.73), (0.06, 0.55), (0, 0.35), (0.02, 0.14)),
    ((-0.3, 0.06), (0, 0.09), (0.3, 0.05)),
    ((-0.28, -0.05), (0, -0.03), (0.28, -0.06)),
)


def palette(tone: float, age: float, cloth: Floats) -> Floats:
    """(6, 3) linear colours. `tone` runs from very light (0) to very dark (1), and `age` from child (0) to old (1)."""
    place = tone * (len(_BACKS) - 1)
    low = min(int(place), len(_BACKS) - 2)
    ends = np.array([_BACKS[low : low + 2], _PALMS[low : low + 2]]) / 255
    back, palm = (ends[:, 0] + (place - low) * (ends[:, 1] - ends[:, 0])) ** 2.2
    crease = back * (0.62, 0.42, 0.38) * (1.15 - 0.45 * age)
    nail = 0.6 * palm + (0.3, 0.22, 0.22)
    return np.array([back, palm, (0.65 * back + 0.35 * palm) * (0.95, 0.62, 0.64), crease, nail, cloth], np.float32)


def repack(uv: Floats) -> Floats:
    """The islands of (quads, 4, 2) texture coordinates, side by side in a texture of their own."""
    _, corners = np.unique(uv.reshape(-1, 2), axis=0, return_inverse=True)
    touching = sparse.csr_array((np.ones(corners.size), (np.arange(corners.size) // 4, corners.ravel())))
    count, island_of = connected_components(touching @ touching.T)
    edges = np.concatenate([[0], np.bincount(island_of) ** 0.7]).cumsum()
    edges = 0.02 + 0.98 * edges / edges[-1]  # The corner at 0 is the sleeve's.
    packed = np.empty_like(uv)
    for island in range(count):
        own = uv[island_of == island]
        shares = (own - own.min(axis=(0, 1))) / np.ptp(own, axis=(0, 1))
        packed[island_of == island] = (edges[island], 0.02) + shares * (edges[island + 1] - edges[island] - 0.015, 0.96)
    return packed


def paint_layers(cutout: Cutout, packed: Floats, vertices: Floats, joints: Floats, frames: Floats, side: int) -> Floats:
    """(side, side, 6) shares that add up to 1."""
    fine = 1024
    triangles, corners = halved(cutout.quads), halved(packed) * fine
    flat = np.pad(corners.reshape(1, -1, 2), ((0, 0), (0, 0), (0, 1)), constant_values=1).astype(np.float32)
    own = np.arange(flat.shape[1], dtype=np.int32).reshape(-1, 3)
    seen, _ = rasterise(flat, own, np.zeros(1, np.float32), fine, fine)
    rows, columns = np.nonzero(seen >= 0)
    which = seen[rows, columns]
    to_shares = np.linalg.pinv(flat[0, own].transpose(0, 2, 1))
    shares = np.einsum("nij,nj->ni", to_shares[which], np.column_stack([columns + 0.5, rows + 0.5, np.ones(len(rows))]))

    def at_texels(values: Floats) -> Floats:
        blended: Floats = np.einsum("nc,nck->nk", shares, values.astype(np.float32)[which])
        return blended

    palmward = (vertex_normals(vertices, triangles) * (cutout.weights @ frames[:, :, 2])).sum(axis=1, keepdims=True)
    x, y = (at_texels(halved(cutout.uv)) * cutout.nails.shape[::-1]).T - 0.5
    nails = ndimage.map_coordinates(cutout.nails, [y, x], order=1)
    places, weights = at_texels(vertices[triangles]), at_texels(cutout.weights[triangles])
    layers = np.zeros((fine, fine, 6), np.float32)
    layers[rows, columns] = _paint(places, at_texels(palmward[triangles])[:, 0], weights, nails, joints, frames)
    layers = layers[*ndimage.distance_transform_edt(seen < 0, return_distances=False, return_indices=True)]
    layers[: fine // 100, : fine // 100] = np.eye(6)[CLOTH]
    return np.dstack([cv2.resize(layer, (side, side), interpolation=cv2.INTER_AREA) for layer in cv2.split(layers)])


def _paint(places: Floats, palmward: Floats, weights: Floats, nails: Floats, joints: Floats, frames: Floats) -> Floats:
    palm_side = _ramp(palmward, -0.35, 0.3)
    coarse, grain = _noise(places, 9, 0), _noise(places, 70, 1)
    creases, flush = np.zeros(len(places)), 0.14 + 0.08 * coarse
    for digit in range(5):
        member = weights[:, 2 + 3 * digit : 5 + 3 * digit].sum(axis=1)
        for bone in range(3):
            across, along, _ = ((places - joints[1 + 4 * digit + bone]) @ frames[2 + 3 * digit + bone]).T
            along = along + 0.002 * grain
            folds = ((0.2, 0.225), (-0.015, 0.015), (0.0,))[bone] if digit or bone else ()
            creases += member * _ramp(palmward, -0.1, 0.5) * sum(0.6 * _bell(along - fold, 0.007) for fold in folds)
            knuckle = (1 - palm_side) * _bell(along, 0.07) * _bell(across, 0.1) * (member if bone else digit > 0)
            wrinkles = np.sin(95 * along * (1 + 40 * across**2)) ** 8
            creases += knuckle * (0.14 + (0.08, 0.4, 0.25)[bone] * wrinkles)
            flush += 0.45 * knuckle
        flush += 0.4 * member * _bell(np.linalg.norm(places - joints[4 + 4 * digit], axis=1), 0.2)
    inside = (weights[:, [FOREARM, PALM, 2]].sum(axis=1) + 0.3).clip(max=1) * _ramp(palmward, 0, 0.4)
    for number, line in enumerate(np.array(each) for each in _LINES):
        apart = np.min([_from_segment(places[:, :2], *line[n : n + 2]) for n in range(len(line) - 1)], axis=0)
        creases += inside * (0.6 if number < 3 else 0.3) * _bell(apart + 0.002 * grain, 0.009)
    creases += 0.07 + 0.03 * grain + 0.03 * _noise(places, 24, 2) + 1.6 * nails * (1 - nails)
    layers = np.eye(6)[[BACK] * len(places)]
    pale = palm_side * (1 - 0.7 * _ramp(-places[:, 1], -0.15, 0.2))
    for layer, cover in ((PALM_SIDE, pale), (FLUSH, flush), (NAIL, _ramp(nails, 0.4, 0.8)), (CREASE, creases)):
        layers += cover.clip(0, 1)[:, None] * (np.eye(6)[layer] - layers)
    return layers


def _ramp(values: Floats, low: float, high: float) -> Floats:
    share: Floats = ((values - low) / (high - low)).clip(0, 1)
    return share * share * (3 - 2 * share)


def _bell(values: Floats, width: float) -> Floats:
    bell: Floats = np.exp(-np.minimum((values / width) ** 2, 30))
    return bell


def _noise(places: Floats, frequency: float, seed: int) -> Floats:
    rng = np.random.default_rng(seed)
    waves: Floats = np.sin((places @ rng.normal(0, frequency, (3, 16)) + rng.uniform(0, 7, 16)).astype(np.float32))
    noise: Floats = waves.sum(axis=1) / 3
    return noise


def _from_segment(points: Floats, start: Floats, end: Floats) -> Floats:
    share = ((points - start) @ (end - start) / ((end - start) ** 2).sum()).clip(0, 1)
    apart: Floats = np.linalg.norm(points - start - share[:, None] * (end - start), axis=1)
    return apart
