"""The `ensemble` method: finished models of any methods, by voting, weighted average or stacking."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from handspell.core import Floats, ModelError, Track
from handspell.core.labels import matcher
from handspell.hands.optics import Optics
from handspell.methods.interface import Lesson, Progress
from handspell.methods.model import Model, assemble
from handspell.methods.perceptron import Perceptron
from handspell.runtime.model_file import arrays_under

if TYPE_CHECKING:
    from pydantic import BaseModel

MOST_MEMBERS = 16
FLOOR = 1e-4
"""Added to probabilities before the stacker takes their logarithm."""


@dataclass(frozen=True, eq=False)
class Classifier:
    """See `methods.interface.Classifier`. The first member knows every sign, and its shapes are the ensemble's."""

    members: tuple[Model, ...]
    weights: Floats | None = None
    """For a weighted average."""
    stacker: Perceptron | None = None
    """With neither, the members vote."""

    def __post_init__(self) -> None:
        if not 2 <= len(self.members) <= MOST_MEMBERS:
            raise ModelError(f"an ensemble needs from 2 to {MOST_MEMBERS} members, not {len(self.members)}")
        if any(member.manifest.method == "ensemble" for member in self.members):
            raise ModelError("an ensemble cannot be a member of another; name its members instead")

    @classmethod
    def settings(cls) -> type[BaseModel]:
        from handspell.methods.ensemble.training import Settings

        return Settings

    @classmethod
    def fit(cls, lesson: Lesson, settings: BaseModel, progress: Progress) -> Self:
        from handspell.methods.ensemble.training import Settings, fit_combination

        voting = cls(tuple(lesson.members))
        return cls(voting.members, *fit_combination(voting, lesson, Settings.model_validate(settings), progress))

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        manifests = json.loads(arrays["manifests"].tobytes())[: MOST_MEMBERS + 1]
        members = tuple(assemble(each, arrays_under(f"{n}/", arrays)) for n, each in enumerate(manifests))
        stacker = arrays_under("stacker/", arrays)
        return cls(members, arrays.get("weights"), Perceptron.from_arrays(stacker) if stacker else None)

    def arrays(self) -> dict[str, np.ndarray]:
        manifests = json.dumps([asdict(member.manifest) for member in self.members]).encode()
        parts = {str(number): member.arrays() for number, member in enumerate(self.members)}
        parts |= {"stacker": self.stacker.arrays()} if self.stacker else {}
        arrays = {f"{part}/{name}": array for part, each in parts.items() for name, array in each.items()}
        weights = {} if self.weights is None else {"weights": self.weights}
        return arrays | weights | {"manifests": np.frombuffer(manifests, np.uint8)}

    @cached_property
    def optics(self) -> Optics:
        """Every member's lenses, on hands that are found by their landmarks unless all members find them otherwise."""
        each = [member.optics for member in self.members]
        lenses = tuple(dict.fromkeys(lens for optics in each for lens in optics.lenses))
        segmenter, sees_movement = next((one.segmenter for one in each if one.segmenter), None), each[0].sees_movement
        if all(optics.finder for optics in each) or all(optics.segmenter for optics in each):
            return Optics(segmenter, lenses, each[0].finder, sees_movement)
        if any(optics.finder and optics.sees_movement for optics in each):
            raise ModelError("a model that was taught on whole frames cannot join models that look at hands")
        return Optics(segmenter and "landmarks", lenses, None, sees_movement, jointed=bool(segmenter))

    def opinions(self, track: Track) -> tuple[Floats, Floats]:
        """(members, frames, shapes + 1) probabilities, and for each frame that of a right hand."""
        scored = [member.shape_probabilities(track) for member in self.members]
        opinions: list[Floats] = []
        for member, (shapes, _), (mapping, whole) in zip(self.members, scored, self._mappings, strict=True):
            # Each member's own threshold becomes one half.
            odds = member.manifest.threshold / (1 - member.manifest.threshold)
            opinion = np.column_stack([shapes[:, :-1] @ mapping, shapes[:, -1] * odds]) + 1e-12
            if not whole:  # It shares out among the shapes that it knows what the first member gave to those.
                known = np.append(mapping.any(axis=0), False)
                among = opinion * known / (opinion * known).sum(axis=1, keepdims=True)
                opinion = np.where(known, among * (opinions[0] * known).sum(axis=1, keepdims=True), opinions[0])
            opinions.append(opinion / opinion.sum(axis=1, keepdims=True))
        # Only landmark models have a view of their own on which hand it is.
        side = next((n for n, member in enumerate(self.members) if not member.optics.pixels), 0)
        return np.stack(opinions), scored[side][1]

    def shape_probabilities(self, track: Track) -> tuple[Floats, Floats]:
        """As `Model.shape_probabilities`."""
        opinions, rightness = self.opinions(track)
        mean = np.average(opinions, axis=0, weights=self.weights)
        if self.weights is not None:
            return mean, rightness
        if self.stacker:
            shapes = np.exp(self.stacker.log_probabilities(stacker_features(opinions)), dtype=float)
        else:  # The mean is worth less than one vote, and so only breaks ties.
            shapes = np.eye(mean.shape[1] - 1)[opinions[..., :-1].argmax(axis=2)].sum(axis=0) + 0.5 * mean[:, :-1]
        shapes *= (1 - mean[:, -1:]) / shapes.sum(axis=1, keepdims=True)
        return np.column_stack([shapes, mean[:, -1]]), rightness

    def log_probabilities(self, track: Track) -> Floats:
        result: Floats = np.log(self.shape_probabilities(track)[0] + 1e-30)
        return result

    @cached_property
    def _mappings(self) -> list[tuple[Floats, bool]]:
        """For each member, a matrix from its shapes to the first member's, and whether it reaches them all."""
        first, mappings = self.members[0].manifest, []
        signs, meant = {sign.label: sign for sign in first.signs}, matcher(self.members[0].labels)
        for member in (each.manifest for each in self.members):
            mapping = np.zeros((len(member.shapes), len(first.shapes)))
            for sign in member.signs:
                if not (same := signs.get(meant(sign.label))):
                    raise ModelError(f"one member must know every sign, but {first.name!r} lacks {sign.label!r}")
                mapping[[sign.start, sign.stroke, sign.end], [same.start, same.stroke, same.end]] = 1
            mappings.append((mapping / mapping.sum(axis=1, keepdims=True).clip(min=1), bool(mapping.any(axis=0).all())))
        return mappings


def stacker_features(opinions: Floats) -> Floats:
    """(frames, members * shapes): how far above the floor each log-probability is."""
    shapes = opinions[..., :-1] / opinions[..., :-1].sum(axis=2, keepdims=True)
    features: Floats = np.log1p(shapes / FLOOR).transpose(1, 0, 2).reshape(opinions.shape[1], -1)
    return features
