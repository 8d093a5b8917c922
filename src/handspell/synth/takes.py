"""Single signs as key poses: where the hand starts, and where each stroke leaves it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from handspell.core import Floats
from handspell.notation import Form
from handspell.synth.postures import Poses, sample_directions, sample_poses

_STROKE = 1.7  # Palms travelled in an ordinary stroke.


@dataclass(frozen=True, eq=False)
class Takes:
    """n ways of making a sign, each with k key poses. A still sign has one."""

    angles: Floats
    """(n, k, 5, 5)."""
    turns: Floats
    """(n, k, 3, 3)."""
    places: Floats
    """(n, k, 3): the wrist, in palms from where it started."""

    def poses(self, progress: Floats) -> Poses:
        """One pose from each take, `progress` of the way from its start (0) to its end (1)."""
        position = progress * (self.angles.shape[1] - 1)
        rows, before, after = np.arange(len(progress)), np.floor(position).astype(int), np.ceil(position).astype(int)
        share = (position - before)[:, None]
        angles = self.angles[rows, before] + share[..., None] * (self.angles[rows, after] - self.angles[rows, before])
        first, second = self.turns[rows, before], self.turns[rows, after]
        if not share.any():
            return Poses(angles, first)
        between = Rotation.from_matrix(second @ first.transpose(0, 2, 1)).as_rotvec()
        return Poses(angles, Rotation.from_rotvec(share * between).as_matrix() @ first)


def sample_takes(form: Form, count: int, rng: np.random.Generator, variety: float = 1.0) -> Takes:
    """Ways in which people make one form of a sign."""
    posture, poses = form.start, sample_poses(form.start, count, rng, variety)
    # Where the hand also turns or changes shape, that may be nearly all there is to the movement.
    usual, spread = (0.0, 0.35) if form.keeps_posture else (-0.5, 0.6)
    size = np.exp(variety * rng.normal(usual, spread, (count, 1)))
    vigour = 1 + variety * rng.uniform(-0.45, 0.45, (count, 1))
    # A hand swings from the elbow or wrist, so it tips the way it travels; small drawings are made mostly so.
    lean = variety * rng.uniform(0, 22 if len(form.steps) > 2 else 9, (count, 1))
    angles, turns, places = [poses.angles], [poses.turns], [np.zeros((count, 3))]
    for step in form.steps:
        if step.posture != posture:
            fresh = sample_poses(step.posture, count, rng, variety)
            same_shape = replace(step.posture, palm=posture.palm, points=posture.points, wrist=posture.wrist) == posture
            same_turn = all(getattr(step.posture, key) == getattr(posture, key) for key in ("palm", "points", "wrist"))
            poses = Poses(poses.angles if same_shape else fresh.angles, poses.turns if same_turn else fresh.turns)
            posture = step.posture
        place = places[-1]
        if step.go:
            heading = sample_directions(step.go, count, rng, variety) + variety * rng.normal(0, 0.16, (count, 3))
            place = place + heading * _STROKE * step.reach * size * (1 + variety * rng.normal(0, 0.12, (count, 1)))
        tipped = Rotation.from_rotvec(lean / size * np.cross(poses.turns[:, :, 1], place * (1, 1, 0.3)), degrees=True)
        turned = Rotation.from_rotvec(vigour * step.turn, degrees=True)
        angles.append(poses.angles)
        turns.append(tipped.as_matrix() @ poses.turns @ turned.as_matrix())
        places.append(place)
    return Takes(np.stack(angles, axis=1), np.stack(turns, axis=1), np.stack(places, axis=1))
