"""Places: a Gaussian mixture for each, fitted to pseudo-data."""

import functools

import numpy as np

from handspell.core import Floats
from handspell.runtime.remembered import remembered

# Where each place is, and how far it reaches: x to the signer's left and y down, in face heights from its middle.
PLACES = {
    "above head": (-0.4, -0.8, 0.3),
    "forehead": (-0.3, -0.35, 0.2),
    "temple": (-0.55, -0.25, 0.15),
    "eye": (-0.35, -0.05, 0.18),
    "ear": (-0.6, 0.05, 0.15),
    "nose": (-0.05, 0.1, 0.12),
    "cheek": (-0.3, 0.2, 0.18),
    "mouth": (-0.1, 0.3, 0.15),
    "chin": (-0.1, 0.48, 0.15),
    "face": (-0.3, 0.1, 0.4),
    "neck": (-0.1, 0.7, 0.15),
    "shoulder": (-0.8, 0.95, 0.3),
    "other shoulder": (0.6, 1.05, 0.3),
    "chest": (-0.2, 1.35, 0.35),
    "stomach": (-0.2, 2.1, 0.35),
    "waist": (-0.6, 2.5, 0.4),
    "neutral": (-0.6, 1.2, 0.65),
    "other hand": (-0.05, 1.3, 0.45),
    "other arm": (0.4, 1.5, 0.45),
}
_POINTS = 400
_VERSION = 1  # Raise this when the fitting changes, so that cached mixtures are not used.


@functools.cache
def _mixture(place: str) -> list[Floats]:
    return remembered("places", (_VERSION, PLACES[place]), lambda: _fit(place))


def _fit(place: str) -> tuple[Floats, Floats, Floats]:
    from sklearn.mixture import GaussianMixture  # Late, because it is slow to import.

    # As in the paper, the pseudo-signer draws circles at the place. The middle of the hand trails its fingertips.
    rng, (x, y, radius) = np.random.default_rng(0), PLACES[place]
    around, pointing = rng.uniform(0, 2 * np.pi, _POINTS), rng.normal(0.6, 0.6, _POINTS)
    points = (x, y) + radius * np.column_stack([np.cos(around), np.sin(around)]) + rng.normal(0, 0.2, (_POINTS, 2))
    points += rng.uniform(0, 0.7, (_POINTS, 1)) * np.column_stack([-np.sin(pointing), np.cos(pointing)])
    fitted = GaussianMixture(2, covariance_type="diag", init_params="random_from_data", random_state=0).fit(points)
    return fitted.weights_, fitted.means_, fitted.covariances_


def place_score(place: str, path: Floats) -> float:
    """The log-likelihood that a hand on an (n, 2) path is at a place for some of the time."""
    weights, means, variances = _mixture(place)
    each = np.log(weights) - 0.5 * ((path[:, None] - means) ** 2 / variances + np.log(variances)).sum(axis=2)
    return float(np.logaddexp.reduce(each, axis=None) - np.log(len(path)))
