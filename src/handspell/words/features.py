"""A signing as one row of numbers. Stored models depend on these numbers and their order."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from handspell.core import Floats
from handspell.core.landmarks import COUNT, PALM, spread
from handspell.methods.features import hand_features
from handspell.methods.perceptron import Perceptron
from handspell.synth import camera
from handspell.words.signing import RATE, Signing, sampled

FRAMES = 16
BATCH = 256
_SCALES = (13, 17, 10, 2, 2, 4, 6, 4, 4, 4.5)  # These bring each block of a summary to a spread of about 1.
_SPOTS = np.array([(x, y) for x in (-1.1, -0.45, 0, 0.6) for y in (-0.6, -0.15, 0.3, 0.8, 1.4, 2.1)], np.float32)
_LEADING = [4, 8, 12, 20, 0]  # The landmarks that touch things.


def _resampled(signing: Signing, rng: np.random.Generator | None = None) -> tuple[Floats, float]:
    """(FRAMES, 2, 21, 3) landmarks of the stroke, and its seconds. With `rng`, cut and paced a little otherwise."""
    assert signing.points is not None
    start, end = signing.span
    shares = np.linspace(0, 1, FRAMES)
    if rng:
        start, end = (start, end) + (end - start + 8) * rng.normal(0, 0.08, 2)
        shares = shares ** np.exp(rng.normal(0, 0.15))
    return sampled(signing.points, (start + shares * (end - start)).clip(0, len(signing) - 1)), abs(end - start) / RATE


def _varied(points: Floats, rng: np.random.Generator) -> Floats:
    """(clips, FRAMES, 2, 21, 3) landmarks, as other signers before other cameras might have made them."""
    count = len(points)

    def each(deviation: float | Sequence[float], *shape: int) -> Floats:
        return rng.normal(0, deviation, (count, 1, *shape)).astype(np.float32)

    centres = points[:, :, :, PALM].mean(axis=3, keepdims=True) * np.array([1, 1, 0], np.float32)
    turns = camera.random_views(2 * count, rng, 0.55).reshape(count, 1, 2, 3, 3).astype(np.float32)
    shapes = (points - centres + each(0.008, 2, COUNT, 3)) @ turns * np.exp(each(0.12, 1, 1, 1))
    middle = centres[:, :, :1].mean(axis=1, keepdims=True)
    plane = np.eye(3, dtype=np.float32) + each(0.09, 1, 3, 3) * np.array([1, 1, 0], np.float32)
    moved = middle + (centres - middle) @ plane * np.exp(each(0.15, 1, 1, 1))
    varied: Floats = (shapes + moved + each((0.18, 0.1, 0), 1, 1, 3)) * np.exp(each(0.08, 1, 1, 1))
    varied[:, :, 1][rng.uniform(size=(count, FRAMES)) < 0.5 * (rng.uniform(size=(count, 1)) < 0.2)] = np.nan
    return varied


def shape_features(points: Floats) -> Floats:
    """(..., features) for (..., 21, 3) landmarks: the hand as it is seen, and in its own axes."""
    flat = np.nan_to_num(points.reshape(-1, COUNT, 3))
    hand = (flat - flat[:, 9:10]) / (spread(flat)[:, None, None] + 1e-6)
    along = _unit(-hand[:, 0])
    out = _unit(np.cross(hand[:, 5] - hand[:, 17], along))
    own = hand @ np.stack([np.cross(along, out), along, out], axis=-1)
    bones = _unit(np.diff(own[:, 1:].reshape(-1, 5, 4, 3), axis=2))
    features = np.hstack([hand_features(flat), bones.reshape(len(flat), -1), out, along])
    return features.reshape(*points.shape[:-2], -1).astype(np.float32)


def frame_features(points: Floats, seconds: Floats) -> tuple[Floats, Floats]:
    """For (clips, FRAMES, 2, 21, 3) landmarks: each hand's shape, and where the hands are and how they move."""
    count, both = len(points), np.isfinite(points[:, :, 1:, 0, 0])
    shapes = shape_features(np.stack([points[:, :, 0], points[:, :, 1] * np.array([-1, 1, 1], np.float32)], axis=2))
    shapes[:, :, 1] *= both
    flat = points[..., :2]
    centres, leading = flat[:, :, :, PALM].mean(axis=3), flat[:, :, :, _LEADING]
    spots = np.stack([centres[:, :, 0], leading[:, :, 0, 0], leading[:, :, 0, 1]], axis=2)
    near = np.exp(-4 * np.square(spots[..., None, :] - _SPOTS).sum(axis=-1))
    velocity = np.gradient(np.concatenate([centres[:, :, :, None], leading[:, :, :, 1:2]], axis=3), axis=1)
    speed = np.linalg.norm(velocity, axis=-1)
    size = np.log(spread(points) + 1e-6)
    apart = np.linalg.norm(leading[:, :, 0, :, None] - flat[:, :, 1:, [4, 8, 12, 9, 0]], axis=-1)
    change = np.gradient(shapes[:, :, 0], axis=1)
    parts = [
        centres,
        leading[:, :, 0],
        2 * near,
        np.arcsinh(12 * velocity),
        np.arcsinh(12 * np.gradient(velocity[:, :, 0], axis=1)),
        np.arcsinh(12 * speed),
        2 * (centres[:, :, 0] - centres[:, :, 0].mean(axis=1, keepdims=True)),
        4 * (size[:, :, 0] - size[:, :, 0].mean(axis=1, keepdims=True)),
        np.tanh(centres[:, :, 0] - centres[:, :, 1]),
        2 * np.exp(-2.5 * apart),
        2 * both,
        4 * change[..., -6:],
        8 * np.abs(change[..., -51:-6]).reshape(count, FRAMES, 5, -1).mean(axis=-1),
        np.broadcast_to(np.linspace(-1, 1, FRAMES), (count, FRAMES)),
        np.broadcast_to(np.log(seconds + 0.2)[:, None], (count, FRAMES)),
    ]
    motion = np.concatenate([part.reshape(count, FRAMES, -1) for part in parts], axis=2, dtype=np.float32)
    return shapes, np.nan_to_num(motion)


def summary(points: Floats, seconds: Floats, shapes: Sequence[Perceptron]) -> Floats:
    """One row for each of (clips, FRAMES, 2, 21, 3) landmarks: the means of all the above, their drift and spread."""
    hands, motion = frame_features(points, seconds)
    rows = hands.reshape(-1, hands.shape[-1])
    likely = np.mean([np.exp(each.log_probabilities(rows)) for each in shapes], axis=0).reshape(*hands.shape[:3], -1)
    likely *= np.isfinite(points[..., :1, 0])
    # Frames count for less at a clip's ends, and where the hand is low.
    times = np.linspace(-1, 1, FRAMES, dtype=np.float32)[:, None]
    weights = (np.nan_to_num(expit(3 * (2.2 - points[..., 9, 1]))) + 1e-3) * (1 - 0.6 * times**2)
    whole, early, late = (
        each / each.sum(axis=1, keepdims=True) for each in (weights, weights * (1 - times), weights * (1 + times))
    )

    def mean(values: Floats, shares: Floats = whole, hand: int = 0) -> Floats:
        return (shares[:, None, :, hand] @ values)[:, 0]

    def course(values: Floats) -> tuple[Floats, Floats, Floats]:
        return (
            mean(values),
            mean(values, early) - mean(values, late),
            np.sqrt((mean(values**2) - mean(values) ** 2).clip(min=0)),
        )

    blocks = (
        np.sqrt(mean(likely[:, :, 0])),
        np.sqrt(mean(likely[:, :, 0], early)) - np.sqrt(mean(likely[:, :, 0], late)),
        np.sqrt(mean(likely[:, :, 1], hand=1)),
        mean(hands[:, :, 1], hand=1),
        *course(hands[:, :, 0]),
        *course(motion),
    )
    return np.hstack([scale * block for scale, block in zip(_SCALES, blocks, strict=True)])


def summary_of(signings: Sequence[Signing], shapes: Sequence[Perceptron]) -> Floats:
    """`summary` of signings as they are."""
    return np.vstack([summary(*stacked(signings[n : n + BATCH]), shapes) for n in range(0, len(signings), BATCH)])


def stacked(signings: Sequence[Signing], rng: np.random.Generator | None = None) -> tuple[Floats, Floats]:
    """The signings' landmarks and lengths as arrays; with `rng`, as varied copies."""
    points, seconds = (np.array(each, np.float32) for each in zip(*(_resampled(s, rng) for s in signings), strict=True))
    return _varied(points, rng) if rng else points, seconds


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / (np.sqrt(np.square(vectors).sum(axis=-1, keepdims=True)) + 1e-6)
    return unit
