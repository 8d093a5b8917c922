"""Fitting an ensemble's weights or its stacker, on examples that no member has seen."""

from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from handspell.core import Floats, Ints, ModelError
from handspell.methods.ensemble import Classifier, stacker_features
from handspell.methods.interface import Lesson, Progress
from handspell.methods.perceptron import Perceptron, train

_EVEN = 20  # As many examples' worth of belief that the members are equally good.


class Settings(BaseModel):
    """What `--set` may change. A key such as resnet.epochs is for that member."""

    model_config = ConfigDict(extra="allow")
    # Excluded from the model file, because it may hold paths. The members themselves are stored.
    members: str = Field("", exclude=True, description="methods, bundled names or model files, with commas between")
    combine: Literal["voting", "average", "stacking"] = Field("average", description="voting, average or stacking")
    held: float = Field(0.25, gt=0, le=0.5, description="the share of the signers that the combination is fitted on")
    again: bool = Field(True, description="then teach the members again, from all signers")

    @model_validator(mode="after")
    def _only_for_members(self) -> Self:
        if stray := [key for key in self.model_extra or {} if "." not in key]:
            raise ValueError(f"there is no setting {stray[0]!r}; for a member's own, write METHOD.{stray[0]}")
        return self

    def of_member(self, method: str) -> dict[str, object]:
        """The settings that were given for one member."""
        given = (self.model_extra or {}).items()
        return {key.partition(".")[2]: value for key, value in given if key.partition(".")[0] == method}


def fit_combination(
    voting: Classifier, lesson: Lesson, settings: Settings, progress: Progress
) -> tuple[Floats | None, Perceptron | None]:
    """The weights or the stacker; for voting, neither."""
    members, shapes = len(voting.members), len(lesson.shapes)
    examples = [(target, track) for target, shape in enumerate(lesson.shapes) for track in shape.examples]
    if settings.combine == "stacking" and not examples:
        raise ModelError("stacking needs a dataset that the members have not seen, to fit the stacker on")
    if settings.combine == "voting" or not examples:
        return None if settings.combine == "voting" else np.full(members, 1 / members), None
    opinions = np.concatenate([voting.opinions(track)[0] for _, track in examples], axis=1)
    targets = np.concatenate([[target] * len(track) for target, track in examples])
    weights = _weights(opinions[:, np.arange(len(targets)), targets] / opinions[..., :-1].sum(axis=2))
    if settings.combine == "average":
        return weights, None
    features, rng = stacker_features(opinions).astype(np.float32), np.random.default_rng(lesson.seed)

    def draw() -> tuple[Floats, Ints]:
        rows = rng.integers(len(targets), size=2048)
        return features[rows] + rng.standard_normal((len(rows), features.shape[1]), np.float32), targets[rows]

    # It starts as the weighted mean of the log-probabilities, so few examples cannot make it much worse than that.
    same, zeros = np.eye(shapes, dtype=np.float32), np.zeros(shapes, np.float32)
    start = Perceptron((np.vstack([weight * same for weight in weights]), same), (zeros, zeros))
    return None, train(draw, 20, shapes, (shapes,), lesson.seed, progress, start)


def _weights(right: Floats) -> Floats:
    """The mixture that makes the truth likeliest, from each member's probability of it, by expectation-maximisation."""
    weights: Floats = np.full(len(right), 1 / len(right))
    for _ in range(50):
        credit = weights[:, None] * right
        weights = (credit / credit.sum(axis=0)).sum(axis=1) + _EVEN / len(right)
        weights /= weights.sum()
    return weights
