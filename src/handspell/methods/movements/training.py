"""Training the movement network on synthetic performances and on varied copies of recorded clips."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from handspell.core import Floats, Ints, Track
from handspell.core.landmarks import palm_length
from handspell.core.pace import LOOKS_PER_SECOND
from handspell.methods.interface import Progress
from handspell.methods.movements import movement_features
from handspell.methods.perceptron import Perceptron, train
from handspell.notation import Form
from handspell.synth import camera
from handspell.synth.performance import Signer, Style, film
from handspell.synth.stills import ANYTHING

_ROUND = 8192
_HIDDEN = (128, 96)
_MEMORY = 12  # Rounds' worth of frames that are kept and drawn from again, since making them is the slow part.


@dataclass(frozen=True, eq=False)
class Clip:
    """A recorded right hand, and when its movement starts and ends."""

    track: Track
    stroke: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Movement:
    """One class for the movement network."""

    name: str
    forms: list[Form] = field(default_factory=list)
    clips: list[Clip] = field(default_factory=list)


def train_movements(movements: Sequence[Movement], effort: float, seed: int, progress: Progress) -> Perceptron:
    """A network with one output for each movement. The last is none: still signs, and all that lies between signs."""
    rng = np.random.default_rng(seed)
    signer = Signer(rng, takes=int(40 * min(effort, 6)) + 20)
    clips = [(target, movement.clips) for target, movement in enumerate(movements) if movement.clips]
    recorded_share = 0.0 if not clips else 0.4 if any(movement.forms for movement in movements[:-1]) else 0.7
    memory: list[tuple[Floats, Ints]] = []

    def draw() -> tuple[Floats, Ints]:
        parts: list[tuple[Floats, Ints]] = []
        while (frames := sum(len(targets) for _, targets in parts)) < _ROUND // (2 if memory else 1):
            if frames < recorded_share * _ROUND // (2 if memory else 1):
                target, choices = clips[rng.integers(len(clips))]
                parts.append(_replayed(choices[rng.integers(len(choices))], target, len(movements) - 1, rng))
            else:
                parts += _performed(signer, movements, rng)
        fresh = np.concatenate([each for each, _ in parts]), np.concatenate([each for _, each in parts])
        drawn = [fresh, *(memory[index] for index in rng.permutation(len(memory))[:2])]
        memory[:] = [*memory[-2 * _MEMORY :], fresh]
        return np.concatenate([each for each, _ in drawn]), np.concatenate([each for _, each in drawn])

    return train(draw, math.ceil(effort * (12 + len(movements))), len(movements), _HIDDEN, seed, progress)


def _performed(signer: Signer, movements: Sequence[Movement], rng: np.random.Generator) -> list[tuple[Floats, Ints]]:
    none = len(movements) - 1
    described = [target for target in range(none) if movements[target].forms] or [none]
    targets = [
        none if rng.uniform() < 0.35 else described[rng.integers(len(described))] for _ in range(rng.integers(1, 9))
    ]
    choices = [movements[target].forms or [Form(ANYTHING)] for target in targets]
    forms = [each[rng.integers(len(each))] for each in choices]
    performance = signer.perform(forms, Style.random(rng))
    track = film(performance, rng)
    labels = np.full(len(track), none)
    for target, stroke in zip(targets, performance.strokes, strict=True):
        labels[_during(track.times, *stroke)] = target
    # Recordings start and stop anywhere, and hands leave the picture.
    cuts = sorted({rng.integers(4), len(track) - rng.integers(4), *rng.integers(len(track), size=len(forms) // 2)})
    for form, (start, end) in zip(forms, performance.strokes, strict=True):
        # A plain slide that is not seen from rest to rest may be only the hand's coming or going.
        hidden = [cut for cut in cuts if start - 0.04 < cut / LOOKS_PER_SECOND < end]
        if hidden and len(form.steps) == 1 and form.keeps_posture:
            labels[_during(track.times, start, end)] = none
    pieces = [slice(start, end) for start, end in zip(cuts, cuts[1:], strict=False) if end - start > 3]  # noqa: RUF007
    return [(movement_features(track.points[piece]), labels[piece]) for piece in pieces]


def _replayed(clip: Clip, target: int, none: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """A clip at another speed, size and angle, sometimes held for longer at its ends."""
    track = clip.track
    before, after = rng.uniform(0, 0.6, 2) * (rng.uniform(size=2) < 0.5)
    step = np.exp(rng.normal(0, 0.25)) / LOOKS_PER_SECOND
    times = np.arange(track.times[0] - before, track.times[-1] + after + step, step)
    points: Floats = track.at(times).points / np.median(palm_length(track.points))
    points += (np.exp(rng.normal(0, 0.3)) - 1) * points.mean(axis=1, keepdims=True)
    points = camera.stretch(points @ camera.random_views(1, rng, 0.6)[0], 1, rng)
    features = movement_features(camera.misplace(points, rng.uniform(0.001, 0.012), rng))
    return features, np.where(_during(times, *clip.stroke), target, none)


def _during(times: Floats, start: float, end: float) -> np.ndarray:
    margin = 0.08 * (end - start)  # A stroke eases in and out, and hardly shows at its very ends.
    during: np.ndarray = (times > start + margin) & (times < end - margin)
    return during
