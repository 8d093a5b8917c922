"""A taught model, and finding one by its name or file."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np

from handspell.core import Floats, ModelError, Track
from handspell.hands.optics import Optics, SegmenterName
from handspell.methods.interface import Classifier, find_method
from handspell.methods.manifest import Manifest
from handspell.methods.movements import movement_features
from handspell.methods.perceptron import Perceptron
from handspell.methods.segmenter import SEGMENTER_NAMES, Segmentation
from handspell.runtime.engine import Exported
from handspell.runtime.model_file import arrays_under, read_model_file, write_model_file

SUFFIX = ".handspell"
BUNDLED = Path(__file__).parent / "bundled"
OTHER_KINDS = {
    "elements": "these are element models, for `handspell lookup --elements`",
    "segmenter": "this is a segmenter, for `handspell segment`",
    "refiner": "this is a refiner, for `handspell synth --refine`",
}


@dataclass(frozen=True, eq=False)
class Model:
    """Recognises one alphabet or set of gestures."""

    manifest: Manifest
    classifier: Classifier
    movements: Perceptron | None = None
    segmentation: Segmentation | None = None
    """The network that cuts hands out for a contour method, if it was taught with one."""

    @property
    def labels(self) -> tuple[str, ...]:
        """The signs it knows."""
        return tuple(sign.label for sign in self.manifest.signs)

    @functools.cached_property
    def optics(self) -> Optics:
        """What it needs to see of each hand."""
        named = cast("SegmenterName | None", self.manifest.settings.get("segmenter"))
        return getattr(self.classifier, "optics", Optics(self.segmentation or named))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file. Any earlier file stays intact until the new one is whole."""
        write_model_file(Path(path), asdict(self.manifest), self.arrays())

    def arrays(self) -> dict[str, np.ndarray]:
        """All that was learnt, as `assemble` takes it."""
        arrays = {f"shapes/{name}": array for name, array in self.classifier.arrays().items()}
        if self.movements:
            arrays |= {f"movements/{name}": array for name, array in self.movements.arrays().items()}
        return arrays | ({"segmenter/onnx": self.segmentation.network.onnx} if self.segmentation else {})

    def __reduce__(self) -> tuple[Any, ...]:
        return assemble, (asdict(self.manifest), self.arrays())  # For other processes; compiled networks cannot go.

    def shape_probabilities(self, track: Track) -> tuple[Floats, Floats]:
        """(frames, shapes + 1) probabilities, the last for none; and for each frame, that of a right hand.

        This is the one place where left hands and mirrored video are dealt with: the track is scored as it is and
        mirrored, and the two are weighed by how likely each hand is.
        """
        if combined := getattr(self.classifier, "shape_probabilities", None):  # Each member of an ensemble comes here.
            return cast("tuple[Floats, Floats]", combined(track))
        if self.optics.pixels:  # Pixels fit a left hand as well as a right one, so they have no say in which it is.
            right = np.full(len(track), float(track.rightness.mean() >= 0.5))
            return np.exp(self.classifier.log_probabilities(track.right_handed())), right
        as_right, as_left = self._both_ways(track, self.classifier.log_probabilities)
        # The landmark network is right about the hand far more often than its own score claims.
        prior = track.rightness.clip(0.01, 0.99)
        right, left = prior**2 * _known(as_right), (1 - prior) ** 2 * _known(as_left)
        rightness = right / (right + left)
        return as_left + rightness[:, None] * (as_right - as_left), rightness

    def probabilities(self, track: Track) -> tuple[Floats, Floats]:
        """For each frame of an evenly timed track, the probabilities of the shapes and of the movements, then none."""
        shapes, rightness = self.shape_probabilities(track)
        if not (network := self.movements):
            return shapes, np.ones((len(track), 1))
        as_right, as_left = self._both_ways(track, lambda t: network.log_probabilities(movement_features(t.points)))
        return shapes, as_left + rightness[:, None] * (as_right - as_left)

    def right_hand_odds(self, track: Track) -> Floats:
        """For each frame, the log odds from its shape alone that it shows a right hand."""
        as_right, as_left = self._both_ways(track, self.classifier.log_probabilities)
        odds: Floats = np.log(_known(as_right) / _known(as_left))
        return odds

    def check(self) -> None:
        """One trial, which turns any mismatch into an error now, rather than a crash in the middle of a video."""
        manifest = self.manifest
        shapes, moves = self.probabilities(Track.of_poses(np.arange(126.0).reshape(2, 21, 3)))
        fits = shapes.shape[1] == len(manifest.shapes) + 1 and moves.shape[1] == len(manifest.movements) + 1
        for sign in manifest.signs:
            fits &= all(index in range(len(manifest.shapes)) for index in (sign.start, sign.stroke, sign.end))
            fits &= sign.movement is None or sign.movement in range(len(manifest.movements))
        fits &= 0 <= manifest.threshold < 1 and np.isfinite(shapes).all() and np.isfinite(moves).all()
        if not (fits and manifest.signs and self.optics):
            raise ValueError("the manifest does not match the arrays")

    @staticmethod
    def _both_ways(track: Track, score: Callable[[Track], Floats]) -> tuple[Floats, Floats]:
        return np.exp(score(track), dtype=float), np.exp(score(track.mirrored()), dtype=float)


def _known(shapes: Floats) -> Floats:
    # The floor keeps one doubtful frame from overruling what the landmark network says of the hand.
    return 1.02 - shapes[:, -1]


def bundled_names() -> list[str]:
    """The names of the models that come with handspell."""
    return sorted(path.stem for path in BUNDLED.glob(f"*{SUFFIX}"))


def load_model(name: str | os.PathLike[str]) -> Model:
    """A bundled model by its name, or a model file. To open a file that has a bundled name, write ./name."""
    bundled = isinstance(name, str) and name.casefold() in bundled_names()
    path = BUNDLED / f"{str(name).casefold()}{SUFFIX}" if bundled else Path(name)
    if not path.is_file():
        raise ModelError(f"{name}: no such model file; the bundled models are {', '.join(bundled_names())}")
    if path.suffix.lower() == ".toml":
        raise ModelError(f"{path}: this is a description; make a model of it with `handspell teach`")
    fields, arrays = read_model_file(path)
    if other := OTHER_KINDS.get(str(fields.get("kind"))):
        raise ModelError(f"{path}: {other}")
    try:
        return assemble(fields, arrays)
    except ModelError as error:
        raise ModelError(f"{path}: {error}, or upgrade handspell") from error
    except (KeyError, TypeError, ValueError, IndexError, AttributeError, RecursionError) as error:
        raise ModelError(f"{path}: damaged; its parts do not fit together") from error


def assemble(fields: dict[str, Any], arrays: dict[str, np.ndarray]) -> Model:
    """A model from its stored manifest and arrays."""
    manifest = Manifest.from_fields(fields)
    movements = Perceptron.from_arrays(arrays_under("movements/", arrays)) if manifest.movements else None
    classifier = find_method(manifest.method).from_arrays(arrays_under("shapes/", arrays))
    named = manifest.settings.get("segmenter", "auto") in SEGMENTER_NAMES
    model = Model(manifest, classifier, movements, None if named else Segmentation(Exported(arrays["segmenter/onnx"])))
    model.check()
    return model
