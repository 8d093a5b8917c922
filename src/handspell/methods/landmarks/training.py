"""Training the `landmarks` method on hands that are drawn afresh for every round."""

import math

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from handspell.core import Floats, Ints
from handspell.methods.features import ONE_HAND, track_features
from handspell.methods.interface import Lesson, Progress
from handspell.methods.perceptron import Perceptron, train
from handspell.methods.supply import Supply

_ROUND = 8192


class Settings(BaseModel):
    """What `--set` may change."""

    model_config = ConfigDict(extra="forbid")
    effort: float = Field(1.0, gt=0, le=100, description="how long to train, as a multiple of the usual time")
    width: int = Field(192, ge=8, le=2048, description="units in each of the two hidden layers")


def train_shapes(
    lesson: Lesson, settings: Settings, earlier: tuple[Perceptron, tuple[str, ...]] | None, progress: Progress
) -> Perceptron:
    """A network with one output for each of the lesson's shapes and a last one for none."""
    supply = Supply(lesson.shapes, np.random.default_rng(lesson.seed), pool=int(500 * max(settings.effort, 1) ** 0.5))

    def draw() -> tuple[Floats, Ints]:
        hands, targets = supply.draw(_ROUND)
        return track_features(hands, supply.two_handed), targets

    names = [shape.name for shape in lesson.shapes]
    start = _carry_over(*earlier, names, supply.two_handed) if earlier else None
    hidden = tuple(len(biases) for biases in start.biases[:-1]) if start else (settings.width, settings.width)
    described = any(shape.forms for shape in lesson.shapes)
    recorded = sum(len(shape.examples) for shape in lesson.shapes)
    usual = 14 if start else 24 + len(names) if described else 6 + 0.4 * len(names) + 0.35 * math.sqrt(recorded)
    return train(draw, math.ceil(settings.effort * usual), len(names) + 1, hidden, lesson.seed, progress, start)


def _carry_over(network: Perceptron, known: tuple[str, ...], names: list[str], two_handed: bool) -> Perceptron:
    """An earlier network, refitted with the outputs and inputs that are needed now."""
    # Until it is trained, a new shape is a less likely kind of "none".
    columns = [known.index(name) if name in known else -1 for name in names] + [-1]
    last_biases = network.biases[-1][columns] - np.float32(2) * np.array([n not in known for n in names] + [False])
    first = network.weights[0]
    first = np.pad(first, ((0, 2 * ONE_HAND + 4 - len(first)), (0, 0))) if two_handed else first[:ONE_HAND]
    weights = (first, *network.weights[1:-1], network.weights[-1][:, columns])
    return Perceptron(weights, (*network.biases[:-1], last_biases))
