"""Hand shapes from landmarks, whichever way the hand is turned. The model is taught from pseudo-data alone."""

from __future__ import annotations

import functools
import hashlib
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from handspell.core import Floats, Ints, ModelError
from handspell.methods.perceptron import Perceptron, train
from handspell.notation import Form, load_description
from handspell.runtime.downloads import cache_folder
from handspell.runtime.model_file import read_model_file, write_model_file
from handspell.synth import camera
from handspell.synth.postures import Poses, sample_poses
from handspell.synth.stills import joined, photograph
from handspell.words.features import shape_features

BUNDLED = Path(__file__).with_suffix(".handspell")
Shapes = dict[str, tuple[Form, ...]]

_POOL, _ROUND = 300, 8192
_log = logging.getLogger(__name__)


@functools.cache
def inventory() -> Shapes:
    """The shapes that every dictionary may name."""
    return load_description(Path(__file__).with_suffix(".toml")).signs


def pose_pool(forms: Sequence[Form], count: int, rng: np.random.Generator) -> Poses:
    """`count` ways of making a shape."""
    return joined([sample_poses(form.start, count // len(forms) + 1, rng, 0.85) for form in forms]).pick(count, rng)


def pseudo_hands(shapes: Shapes, rng: np.random.Generator) -> Callable[[int], tuple[Floats, Ints]]:
    """A function that draws the features of that many hands, turned every way, and each one's shape."""
    pool = joined([pose_pool(forms, _POOL, rng) for forms in shapes.values()])

    def draw(count: int) -> tuple[Floats, Ints]:
        rows = rng.integers(len(pool.angles), size=count)
        points = photograph(Poses(pool.angles[rows], Rotation.random(count, rng=rng).as_matrix()), rng)
        # The landmark network's depths are off in scale, and noisier than the rest.
        points[..., 2] *= np.exp(rng.normal(0, 0.3, (count, 1)))
        points[..., 2] += camera.misplace(0 * points, rng.uniform(0, 0.08, count), rng)[..., 2]
        return shape_features(points), rows // _POOL

    return draw


@dataclass(frozen=True, eq=False)
class ShapeModel:
    """Tells named shapes apart."""

    names: tuple[str, ...]
    network: Perceptron
    likeness: Floats
    """Row i: the mean probabilities that hands in shape i get."""

    @classmethod
    def teach(cls, shapes: Shapes) -> ShapeModel:
        """Learn from descriptions."""
        draw = pseudo_hands(shapes, np.random.default_rng(0))
        network = train(lambda: draw(_ROUND), 80, len(shapes), (256, 256), 0, lambda _: None)
        features, targets = draw(200 * len(shapes))
        given = np.exp(network.log_probabilities(features))
        return cls(tuple(shapes), network, np.stack([given[targets == n].mean(axis=0) for n in range(len(shapes))]))

    def save(self, path: Path) -> None:
        """Write it in the model file's container."""
        write_model_file(
            path, {"kind": "shapes", "names": self.names}, self.network.arrays() | {"likeness": self.likeness}
        )

    @classmethod
    def load(cls, path: Path) -> ShapeModel:
        """The reverse of `save`."""
        manifest, arrays = read_model_file(path)
        return cls(tuple(manifest["names"]), Perceptron.from_arrays(arrays), arrays["likeness"])

    @classmethod
    def including(cls, own: Shapes) -> ShapeModel:
        """The bundled model or, for a dictionary with shapes of its own, one that is taught once and cached."""
        if not own:
            return cls.load(BUNDLED)
        cached = cache_file("shapes", inventory() | own)
        with suppress(ModelError):
            return cls.load(cached)
        _log.warning("Learning the dictionary's own hand shapes, once")
        model = cls.teach(inventory() | own)
        with suppress(OSError):  # A cache that cannot be written costs only time.
            model.save(cached)
        return model


def cache_file(kind: str, taught_from: object) -> Path:
    """Where a model that follows from `taught_from` alone is kept."""
    return cache_folder() / "words-1" / f"{kind}-{hashlib.sha256(repr(taught_from).encode()).hexdigest()[:24]}"
