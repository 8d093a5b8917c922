"""ULDA, and the three classifiers that follow it, as plain arrays that need no pickle."""

from typing import Literal, TypeAlias

import numpy as np
from scipy.spatial.distance import cdist

from handspell.core import Floats, Ints

Kind: TypeAlias = Literal["lda", "svm", "knn"]


def ulda(features: Floats, targets: Ints, shrinkage: float) -> Floats:
    """Ye's uncorrelated LDA: a projection of centred features onto classes - 1 uncorrelated ones.

    `shrinkage` damps the directions in which the examples hardly vary; at 0 it is the published method.
    """
    centred = features - features.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    kept = variances > 1e-9 * variances.max()
    whitening = axes[:, kept] / np.sqrt(variances[kept] + shrinkage * variances.mean())
    between = [centred[targets == each].mean(axis=0) * np.sqrt(np.mean(targets == each)) for each in np.unique(targets)]
    projection: Floats = whitening @ np.linalg.svd(between @ whitening, full_matrices=False)[2][: len(between) - 1].T
    return projection


def train(kind: Kind, points: Floats, targets: Ints, neighbours: int) -> dict[str, np.ndarray]:
    """Arrays for `logits`."""
    from sklearn.svm import SVC  # Late, because reading never needs it.

    classes = np.unique(targets)
    if kind == "knn":
        return {
            "votes": np.eye(len(classes))[targets],
            "neighbours": np.array([min(neighbours, np.bincount(targets).min())]),
        }
    if kind == "lda":
        means = np.stack([points[targets == each].mean(axis=0) for each in classes])
        within = np.atleast_2d(np.cov((points - means[targets]).T)) + 1e-4 * np.eye(points.shape[1])
        weights = np.linalg.solve(within, means.T)
        return {"weights": weights, "biases": -0.5 * (means.T * weights).sum(axis=0)}
    # One radial-basis machine for each class against the rest.
    gamma = 0.5 / (points.var(axis=0).sum() + 1e-12)
    weights, biases = np.zeros((len(points), len(classes))), np.zeros(len(classes))
    for each in classes:
        machine = SVC(C=10, gamma=gamma).fit(points, targets == each)
        weights[machine.support_, each], biases[each] = machine.dual_coef_[0], machine.intercept_[0]
    return {"weights": 4 * weights, "biases": 4 * biases, "gamma": np.array([gamma])}


def logits(learnt: dict[str, np.ndarray], points: Floats) -> tuple[Floats, Floats]:
    """(n, classes) logits, and each point's distance from the nearest example."""
    distances = cdist(points, learnt["points"])
    if "votes" in learnt:
        nearest = np.argsort(distances, axis=1)[:, : int(learnt["neighbours"][0])]
        tie_breaks = 1 - 1e-3 * np.arange(nearest.shape[1])[:, None]
        return 2 * np.log((learnt["votes"][nearest] * tie_breaks).sum(axis=1) + 0.05), distances.min(axis=1)
    inputs = np.exp(-learnt["gamma"] * distances**2) if "gamma" in learnt else points
    return inputs @ learnt["weights"] + learnt["biases"], distances.min(axis=1)
