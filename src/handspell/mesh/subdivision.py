"""Dividing quads: into triangles, or by one step of Catmull-Clark subdivision."""

import numpy as np
from scipy import sparse

from handspell.core import Floats, Ints


def halved(quads: np.ndarray) -> np.ndarray:
    """Anything known at the (n, 4) corners of quads, at the (2n, 3) corners of their triangles."""
    return quads[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3, *quads.shape[2:])


def subdivide(quads: Ints, uv: Floats) -> tuple[sparse.csr_array, Ints, Floats]:
    """The matrix that takes anything known at the old vertices to the new ones, the new quads, and their `uv`."""
    vertices, faces = quads.max() + 1, len(quads)
    pairs = np.sort(np.stack([quads, np.roll(quads, -1, axis=1)], axis=-1), axis=-1)
    edges, edge_of = np.unique(pairs.reshape(-1, 2), axis=0, return_inverse=True)
    edge_of = edge_of.reshape(-1, 4)
    centres, middles = _means(_incidence(quads)), _means(_incidence(edges))
    on_edges = (middles + _means(_incidence(edge_of).T) @ centres) / 2
    valence = np.bincount(edges.ravel()).clip(min=3)
    around = _means(_incidence(quads).T) @ centres + 2 * _means(_incidence(edges).T) @ middles
    on_vertices = sparse.diags_array(1 / valence) @ around + sparse.diags_array(1 - 3 / valence)

    middle_of = vertices + edge_of
    centre_of = np.broadcast_to(vertices + len(edges) + np.arange(faces)[:, None], quads.shape)
    finer = np.stack([quads, middle_of, centre_of, np.roll(middle_of, 1, axis=1)], axis=-1).reshape(-1, 4)
    halves, centre = (uv + np.roll(uv, -1, axis=1)) / 2, np.broadcast_to(uv.mean(axis=1, keepdims=True), uv.shape)
    finer_uv = np.stack([uv, halves, centre, np.roll(halves, 1, axis=1)], axis=2).reshape(-1, 4, 2)
    return sparse.vstack([on_vertices, on_edges, centres]).tocsr(), finer, finer_uv


def _incidence(members: Ints) -> sparse.csr_array:
    rows = np.repeat(np.arange(len(members)), members.shape[1])
    return sparse.csr_array((np.ones(members.size), (rows, members.ravel())))


def _means(incidence: sparse.csr_array) -> sparse.csr_array:
    return sparse.diags_array(1 / incidence.sum(axis=1)) @ incidence
