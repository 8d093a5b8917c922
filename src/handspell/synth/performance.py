"""A synthetic signer making one sign after another, with all that happens in between."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation

from handspell.core import Floats, Track
from handspell.core.pace import LOOKS_PER_SECOND
from handspell.notation import Form
from handspell.synth import camera
from handspell.synth.skeleton import Skeleton
from handspell.synth.stills import RELAXED
from handspell.synth.takes import Takes, sample_takes


@dataclass(frozen=True)
class Style:
    """How one person signs. Times are typical values in seconds; each sign varies around them."""

    hold: float = 0.6
    transition: float = 0.35
    stroke: float = 0.55
    variety: float = 1.0
    """0 for the middle of every description, exactly on time; 1 for as much variation as people show."""

    @classmethod
    def random(cls, rng: np.random.Generator) -> Style:
        """Anyone from a quick signer to a slow learner."""
        slowness = rng.uniform()
        hold, transition, stroke = np.exp(rng.normal(0, 0.3, 3))
        return cls(hold * 0.2 * 6**slowness, transition * 0.2 * 3.5**slowness, stroke * 0.17 * 5**slowness)


@dataclass(frozen=True, eq=False)
class Performance:
    """A hand's pose and place, frame by frame."""

    times: Floats
    angles: Floats
    turns: Floats
    places: Floats
    strokes: Floats
    """(signs, 2): when each sign's movement starts and ends; for a still sign, its hold."""


class Signer:
    """Performs signs. It keeps the takes it has drawn, because drawing many at once costs no more than one."""

    def __init__(self, rng: np.random.Generator, takes: int = 100) -> None:
        self._rng = rng
        self._count = takes
        self._takes: dict[tuple[Form, float], tuple[Takes, Floats]] = {}

    def perform(self, forms: Sequence[Form], style: Style, rate: float = LOOKS_PER_SECOND) -> Performance:
        """Raise the hand, make the signs, and lower it."""
        rng, variety = self._rng, style.variety
        pose, place = _Channel(), _Channel()

        def vary(seconds: float) -> float:
            return float(seconds * np.exp(0.3 * variety * rng.standard_normal()))

        def lowered() -> Floats:
            if rng.uniform() < 0.4 * variety:  # Not every hand comes from below.
                return rng.normal(0, 1.5, 3)
            return rng.normal((0, -3.5, 0), (variety, 0.7 * variety, variety), 3)

        def travel(time: float, seconds: float, to_pose: Floats, to_place: Floats) -> float:
            # The fingers often let go late and arrive early, so a finished shape is carried along.
            pose.stay(time + seconds * variety * rng.uniform(0, 0.4))
            pose.add(time + seconds * (1 - variety * rng.uniform(0, 0.5)), to_pose)
            pose.stay(time + seconds)
            place.add(time + seconds, to_place)
            return time + seconds

        time, strokes, previous = 0.0, [], None
        takes = [self._take(form, variety) for form in forms]
        ready, kept = rng.uniform(size=2) < 0.5 * variety  # The hand may come already shaped, and leave still shaped.
        pose.add(0, takes[0][0][0] if ready else self._take(Form(RELAXED), variety)[0][0])
        place.add(0, lowered())
        for form, (poses, places) in zip(forms, takes, strict=True):
            # People start a movement off centre, to leave room for it.
            home = variety * rng.normal(0, 0.35, 3) - places[-1] * (0.45 + variety * rng.uniform(-0.45, 0.35))
            again = previous is not None and previous.keeps_posture and form.start == previous.start
            if again or (previous and rng.uniform() < 0.15 * variety):
                relaxed = self._take(Form(RELAXED), variety)[0][0]
                time = travel(
                    time, vary(style.transition), relaxed, home + lowered() * (0.2 if again else rng.uniform())
                )
            far = float(np.linalg.norm(home - place.values[-1]))
            time = travel(time, vary(style.transition) * (1 + 0.15 * far), poses[0], home)
            if form.steps:
                time += vary(style.hold) * (0.4 + variety * rng.uniform(-0.4, 0.4)) * (rng.uniform() > 0.2 * variety)
            start = time
            # A wrist is quicker than an arm, and a push or pull is slower than a slide.
            haste = 1 + 0.25 * abs(places[-1, 2]) if form.keeps_posture else 1 - variety * rng.uniform(0, 0.45)
            pose.stay(time)
            place.stay(time)
            for key_pose, key_place in zip(poses[1:], places[1:], strict=True):
                time += haste * vary(style.stroke) / len(form.steps) ** 0.3
                pose.add(time, key_pose)
                place.add(time, home + key_place)
            stroke_end = time
            if not form.steps and rng.uniform() < 0.3 * variety:  # Settling into place is no movement.
                time += vary(style.stroke)
                place.add(time, home + rng.normal(0, (0.25, 0.3, 0.15)))
            time += vary(style.hold) * (0.55 + variety * rng.uniform(-0.45, 0.45) if form.steps else 1)
            strokes.append((start, stroke_end if form.steps else time))
            pose.stay(time)
            place.stay(time)
            previous = form
        last = pose.values[-1] if kept else self._take(Form(RELAXED), variety)[0][0]
        time = travel(time, 1.6 * vary(style.transition), last, lowered())

        times, unrest = np.arange(0, time, 1 / rate), variety * rng.uniform(0.15, 1.2)
        poses = pose.at(times, quaternion=True) + unrest * self._drift(times, np.repeat([2.0, 0.016], [25, 4]))
        places = place.at(times) + unrest * self._drift(times, np.full(3, 0.1))
        turns = Rotation.from_quat(poses[:, 25:]).as_matrix()
        return Performance(times, poses[:, :25].reshape(-1, 5, 5), turns, places, np.array(strokes))

    def _take(self, form: Form, variety: float) -> tuple[Floats, Floats]:
        """One take's key poses, each as 25 angles and a quaternion, and its places."""
        known = self._takes.get((form, variety))
        if known is None:
            takes = sample_takes(form, self._count, self._rng, variety)
            tilted = camera.random_views(self._count, self._rng, 0.6 * variety)[:, None] @ takes.turns
            quaternions = Rotation.from_matrix(tilted.reshape(-1, 3, 3)).as_quat().reshape(self._count, -1, 4)
            poses = np.concatenate([takes.angles.reshape(self._count, -1, 25), quaternions], axis=-1)
            known = self._takes[form, variety] = takes, poses
        index = self._rng.integers(self._count)
        return known[1][index], known[0].places[index]

    def _drift(self, times: Floats, sizes: Floats) -> Floats:
        """No hand keeps quite still."""
        speeds, phases = self._rng.uniform(0.5, 4, (2, len(sizes))), self._rng.uniform(0, 7, (2, len(sizes)))
        drift: Floats = np.sin(times[:, None, None] * speeds + phases).sum(axis=1) * sizes
        return drift


def film(performance: Performance, rng: np.random.Generator) -> Track:
    """The landmarks that a camera and the network would give, for a random hand at a random distance."""
    joints = Skeleton.varied(1, rng).joints(performance.angles) @ performance.turns.transpose(0, 2, 1)
    distance = float(np.exp(rng.uniform(np.log(5), np.log(20))))
    seen = (joints + performance.places[:, None]) @ camera.random_views(1, rng, 0.45)[0].T
    points = camera.project(seen + rng.normal(0, (0.13 * distance, 0.1 * distance, 0)), distance)
    # The network's errors come in bursts, and are worst where the hand is blurred or points at the camera.
    blur = np.linalg.norm(np.gradient(points[:, 8, :2], axis=0), axis=1).clip(max=1)
    doubt = 0.045 * blur + 0.02 * performance.turns[:, 2, 1] ** 4
    noise = (rng.uniform(0.001, 0.01) + rng.uniform() * doubt) * np.exp(rng.normal(0, 0.6, len(points)))
    points = camera.stretch(camera.misplace(points, noise, rng), 1, rng)
    return Track(performance.times, points, np.ones(len(points)))


@dataclass
class _Channel:
    """Key values at rising times, eased between."""

    times: list[float] = field(default_factory=list)
    values: list[Floats] = field(default_factory=list)

    def add(self, time: float, value: Floats) -> None:
        self.times.append(max(time, self.times[-1] + 1e-3) if self.times else time)
        self.values.append(value)

    def stay(self, time: float) -> None:
        self.add(time, self.values[-1])

    def at(self, times: Floats, quaternion: bool = False) -> Floats:
        values = np.array(self.values)
        if quaternion:  # Of the two quaternions for each turn, take the one nearer to the last.
            flips = np.where((values[1:, -4:] * values[:-1, -4:]).sum(axis=1) < 0, -1, 1).cumprod()
            values[1:, -4:] *= flips[:, None]
        eased: Floats = PchipInterpolator(self.times, values)(times.clip(max=self.times[-1]))
        return eased
