"""The paper's scoring: each element's values are scored by models of pseudo-data, and the scores are added up."""

import functools
from typing import Literal, TypeAlias, get_args

import numpy as np

from handspell.core import Floats, HandspellError, InputError, Track
from handspell.methods.interface import Classifier
from handspell.notation import values
from handspell.notation.description import DIRECTIONS
from handspell.synth.postures import sample_directions, unit
from handspell.words.dictionary import Dictionary
from handspell.words.features import shape_features
from handspell.words.movements import movement_features, movement_score
from handspell.words.places import place_score
from handspell.words.shapes import ShapeModel, inventory
from handspell.words.signing import Signing

ShapeMethod: TypeAlias = Literal["landmarks", "wedges", "template"]
Scores: TypeAlias = dict[str, dict[str, float]]
"""For each element that can be judged, each value's log-likelihood below the best."""

WEIGHTS = {"shape": 1.0, "place": 1.0, "movement": 0.6, "palm": 0.6, "hands": 1.0, "other shape": 0.4, "end shape": 0.3}
_FLOOR = -5.0  # No one element can rule a word out: it may be signed otherwise, or be badly seen.


class PseudoModels:
    """The models for the values that one dictionary uses."""

    def __init__(self, dictionary: Dictionary, method: ShapeMethod) -> None:
        if method not in get_args(ShapeMethod):
            raise HandspellError(f"there is no shape method {method!r}; choose from {', '.join(get_args(ShapeMethod))}")
        self._dictionary, self._method = dictionary, method
        self._values = {
            key: sorted({e.elements[key] for e in dictionary.entries if key in e.elements}) for key in WEIGHTS
        }
        self._outlines = functools.cache(self._outline_classifier)

    @functools.cached_property
    def shapes(self) -> ShapeModel:
        """The model of shapes from landmarks."""
        return ShapeModel.including(self._dictionary.shapes)

    def scores(self, signing: Signing) -> Scores:
        """Score every value."""
        stroke = signing.stroke()
        path, used = signing.places[stroke, 0], self._values
        features = movement_features(path)
        # A hand that hangs at rest takes no part.
        helping = float(np.mean(signing.places[stroke, 1, 1] < path[:, 1].mean() + 1.1).clip(0.03, 0.97))
        scores = {
            "place": {place: place_score(place, path[:, :2]) for place in used["place"]},
            "movement": {movement: movement_score(movement, features) for movement in used["movement"]},
            "hands": {"1": np.log(1 - helping), "2": np.log(helping)},
        }
        if signing.points is not None:
            scores |= self._from_landmarks(signing.points[stroke])
        if (self._method != "landmarks" or signing.points is None) and len(used["shape"]) > 1:
            scores["shape"] = self._from_pixels(signing)
        bests = {key: max(each.values()) for key, each in scores.items() if each}
        return {
            key: {value: max(float(score - best), _FLOOR) for value, score in scores[key].items()}
            for key, best in bests.items()
        }

    def _from_landmarks(self, points: Floats) -> Scores:
        def shapes(hands: Floats) -> dict[str, float]:
            likely = np.exp(self.shapes.network.log_probabilities(shape_features(hands))).mean(axis=0)
            # Real hands are taken for their neighbours more often than pseudo-data is.
            return dict(zip(self.shapes.names, np.log(self.shapes.likeness @ likely + 0.002).tolist(), strict=True))

        main, other = points[:, 0], points[np.isfinite(points[:, 1, 0, 0]), 1] * (-1, 1, 1)
        joints = main * (1, -1, -1)
        facing = unit(np.cross(joints[:, 5] - joints[:, 17], joints[:, 9] - joints[:, 0]))
        palms = {
            palm: 2.5 * (facing @ _directions(palm).T).max(axis=1).mean()
            for palm in (*DIRECTIONS, *self._values["palm"])
        }
        scores = {"shape": shapes(main), "end shape": shapes(main[len(main) // 2 :]), "palm": palms}
        return scores | ({"other shape": shapes(other)} if len(other) else {})

    def _from_pixels(self, signing: Signing) -> dict[str, float]:
        if signing.cut is None:
            raise InputError(f"it has no pixels for the {self._method} method to look at")
        if (cutout := signing.cut(signing.slowest())) is None:
            raise InputError("no hand could be cut out where it moves slowest")
        track = Track(np.zeros(1), np.zeros((1, 21, 3)), np.ones(1), None, (cutout,))
        return dict(
            zip(self._values["shape"], self._outlines(signing.depth).log_probabilities(track)[0].tolist(), strict=False)
        )

    def _outline_classifier(self, depth: bool) -> Classifier:
        from handspell.words.outlines import outline_classifier  # Late, because it brings in the renderer.

        known = inventory() | self._dictionary.shapes
        method = "wedges" if self._method == "landmarks" else self._method
        return outline_classifier(method, {name: known[name] for name in self._values["shape"]}, depth)


@functools.cache
def _directions(palm: str) -> Floats:
    return sample_directions(values.directions(palm), 20, np.random.default_rng(0))
