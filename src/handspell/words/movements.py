"""Movements: hidden Markov models of the hand's position and speed, fitted to pseudo-data."""

import functools
import logging
from typing import Any

import numpy as np

from handspell.core import Floats
from handspell.notation import Form
from handspell.notation.parsing import parse_movement
from handspell.runtime.remembered import remembered
from handspell.synth.takes import sample_takes
from handspell.words.signing import sampled

_WAYS = ("up", "down", "left", "right", "out", "in", "down-right", "down-left", "up-right", "out-down")
# Kinds of movement that name no direction, as ASL-LEX's do not, and the paths that each may take.
KINDS = {
    "straight": _WAYS,
    "curved": (
        "up-out, down-out",
        "up-right, down-right",
        "up-left, down-left",
        "right, down",
        "out, down",
        "down, right",
    ),
    "circular": ("circle", "left-down, right-down, right-up, left-up", "out-up, out-down, in-down, in-up"),
    "back and forth": ("left, right", "right, left", "up, down", "down, up", "out, in"),
    "zigzag": ("right, down-left, right", "down-left, down-right, down-left"),
    "cross": ("down, up-left, right",),
}
REPEATED = " repeated"

_STEPS, _STATES, _TAKES = 16, 5, 40
_VERSION = 1  # Raise this when the fitting changes, so that cached models are not used.
_PALM = 0.42  # In face heights.

logging.getLogger("hmmlearn").setLevel(logging.ERROR)  # It remarks on every round that gains nothing.


def paths_of(movement: str) -> list[tuple[Form, bool]]:
    """The paths that a movement may take, and whether each is made twice. A mistake raises ValueError."""
    plain = movement.removesuffix(REPEATED)
    return [(parse_movement(path), plain != movement) for path in KINDS.get(plain, (plain,))]


def movement_features(path: Floats) -> Floats:
    """(steps, 6) for an (n, 3) path: position and velocity. Large movements are scaled down, and depth is damped."""
    even = sampled(path, np.linspace(0, len(path) - 1, _STEPS)) * (1, 1, 0.5)
    even = (even - even.mean(axis=0)) / (0.15 + np.linalg.norm(even.std(axis=0)))
    return np.hstack([even, 3 * np.gradient(even, axis=0)])


def movement_score(movement: str, features: Floats) -> float:
    """The mean log-likelihood of a step, by the best of the movement's models."""
    transitions, means, variances = _models(movement)
    # The forward algorithm, for all the models at once. hmmlearn would take a second to import for it.
    emitted = -0.5 * ((features[:, None, None] - means) ** 2 / variances + np.log(2 * np.pi * variances)).sum(axis=3)
    paths = np.where(np.arange(means.shape[1]) == 0, emitted[0], -np.inf)
    for step in emitted[1:]:
        paths = np.logaddexp.reduce(paths[:, :, None] + transitions, axis=1) + step
    return float(np.logaddexp.reduce(paths, axis=1).max()) / _STEPS


@functools.cache
def _models(movement: str) -> list[Floats]:
    """The log transition probabilities, means and variances of a model for each of the movement's paths."""

    def fit() -> list[Floats]:
        models = [fitted_model(*path) for path in paths_of(movement)]
        with np.errstate(divide="ignore"):
            transitions = np.log([each.transmat_ for each in models])
        variances = np.array([each.covars_.diagonal(axis1=1, axis2=2) for each in models])
        return [transitions, np.array([each.means_ for each in models]), variances]

    return remembered("movements", (_VERSION, paths_of(movement)), fit)


@functools.cache
def fitted_model(form: Form, twice: bool) -> Any:
    """The hidden Markov model of one path."""
    from hmmlearn.hmm import GaussianHMM  # Late, because they are slow to import.
    from scipy.interpolate import PchipInterpolator

    rng = np.random.default_rng(0)
    takes = sample_takes(form, _TAKES, rng)
    keys = 0.8 * _PALM * (takes.places + 0.75 * takes.turns[..., 1]) * (1, -1, -1)
    keys = np.concatenate([keys, keys], axis=1) if twice or keys.shape[1] == 1 else keys
    sequences = []
    for each in keys * (0.6 if twice else 1):
        times = np.cumsum(rng.uniform(0.7, 1.3, len(each)))
        before, after = rng.uniform(-0.1, 0.25, 2) * np.ptp(times)
        path = PchipInterpolator(times, each)(
            np.linspace(times[0] - before, times[-1] + after, _STEPS).clip(*times[[0, -1]])
        )
        sequences.append(movement_features(path + rng.normal(0, (0.025, 0.03, 0.08), path.shape).cumsum(axis=0)))
    # Left to right, starting from equal shares of each take.
    states = _STATES + 2 * twice
    model = GaussianHMM(states, n_iter=3, init_params="", params="tmc", covars_prior=0.08 * _TAKES * _STEPS / states)
    shares = [each.reshape(-1, 6) for each in np.array_split(np.array(sequences), states, axis=1)]
    steps = 2 * np.eye(states) + np.eye(states, k=1)
    model.startprob_, model.transmat_ = np.eye(states)[0], steps / steps.sum(axis=1, keepdims=True)
    model.means_, model.covars_ = (
        np.array([s.mean(axis=0) for s in shares]),
        np.array([s.var(axis=0) + 0.05 for s in shares]),
    )
    return model.fit(np.concatenate(sequences), [_STEPS] * _TAKES)
