"""What the words of the notation mean in angles, with the spread that there is between people."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from handspell.core import Floats
from handspell.notation.description import Choice, Posture, T, Thumb, Vector
from handspell.synth.skeleton import BEND, LIFT, LOWER, ROLL, SWING, UPPER, Skeleton, reach

# Each word is a span through several sets of degrees at the knuckle, the middle joint and the last joint.
_BENDS = {
    "straight": ((-3, 2, 0), (16, 6, 4)),
    "cupped": ((10, 14, 8), (30, 28, 14)),
    "curved": ((18, 50, 28), (55, 66, 32)),
    "half bent": ((25, 4, 3), (65, 14, 6)),
    "bent": ((55, 24, 8), (95, 4, 3)),
    "hooked": ((0, 22, 70), (16, 42, 34), (14, 72, 46), (-4, 98, 58)),
    "tightly hooked": ((22, 105, 50), (10, 135, 35)),
    "loosely closed": ((35, 112, 32), (68, 85, 35)),
    "closed": ((32, 138, 26), (95, 92, 50)),
}
_SPACINGS = {
    "together": ((-6, 1, 3, 6), (3, 0, -2, -4)),
    "natural": ((0, 0, -2, -4), (7, 0, -6, -16)),
    "spread": ((11, -3, -9, -19), (22, -5, -19, -38)),
    "crossed": ((-11, 4, 0, 0), (-21, 11, 0, 0)),
}
# Swing, lift, roll, bend and tip bend. For a contact this is only where the thumb starts from.
_THUMBS = {
    "out": ((30, 20, 5, 4, -4), (64, 4, 5, -6, -26)),
    "beside": ((28, 14, 5, 30, 55), (20, 12, 5, 26, 28), (14, 12, 5, 22, 10), (28, 6, 5, 22, -12)),
    "parallel": ((10, 14, -20, 14, 0), (24, 36, -30, 14, 2)),
    "opposite": ((8, 38, -60, 4, 6), (8, 68, -70, 16, 24)),
    "hooked": ((28, 12, 5, 32, 50), (58, 12, 5, 24, 75)),
    "folded": ((16, 8, 0, 50, 38), (0, 26, 10, 44, 34)),
    "across": ((20, 14, -5, 42, 40), (2, 30, -25, 24, 22)),
    "touching": ((22, 30, -25, 18, 30), (-8, 52, -50, 6, 6)),
    "on": ((14, 22, -15, 16, 4), (6, 30, -30, 10, -10)),
    "under": ((18, 10, 0, 40, 8), (8, 18, -10, 28, 22)),
}
_JITTER = np.array([[6, 9, 14, 9, 11], *[[2.4, 6, 5, 6, 6]] * 4])
WRIST_AXES = "XYZ"
"""Nod, twist and wave, as SciPy names them."""
_CURLED = ("closed", "loosely closed", "tightly hooked")


@dataclass(frozen=True, eq=False)
class Poses:
    """Many hands' joint angles and orientations."""

    angles: Floats
    """(n, 5, 5), as in `skeleton`."""
    turns: Floats
    """(n, 3, 3): from the hand's own axes to the signer's left, up and out."""

    def pick(self, count: int, rng: np.random.Generator) -> Poses:
        """Copies of `count` of the poses, drawn at random."""
        rows = rng.integers(len(self.angles), size=count)
        return Poses(self.angles[rows], self.turns[rows])


def sample_poses(posture: Posture, count: int, rng: np.random.Generator, variety: float = 1.0) -> Poses:
    """Ways in which people make a posture. At `variety` 0 each is the middle of every range."""
    dice = _Dice(count, rng, variety)
    angles: Floats = np.zeros((count, 5, 5))
    effort = dice.share()  # The fingers of one hand bend much alike.
    for finger, bend in enumerate(posture.fingers, start=1):
        angles[:, finger, [1, 3, 4]] = dice.draw(bend, lambda word: _between(_BENDS[word], effort), effort)
    width = dice.share()
    angles[:, 1:, SWING] = dice.draw(posture.spacing, lambda word: _between(_SPACINGS[word], width))
    crossing = ((angles[:, 2, SWING] - angles[:, 1, SWING]) / 20).clip(0, 1)
    angles[:, 1, LIFT] += 19 * crossing  # A crossed index passes in front of the middle finger.
    curl = (angles[:, 1:, 3] / 100).clip(0, 1)
    angles[:, 1:, SWING] *= 1 - 0.8 * curl  # Closing fingers come together, and aim at the ball of the thumb.
    angles[:, 1:, ROLL] = 90 + curl * (0, 4, 7, 10)
    turns = _orientations(posture, dice)
    if posture.wrist:
        turns = turns @ Rotation.from_euler(WRIST_AXES, posture.wrist, degrees=True).as_matrix()
    else:
        angles, turns = _spare_the_wrist(angles, turns, dice)
    for finger in (finger for finger in range(1, 5) if posture.angles[finger]):
        angles[:, finger] = posture.angles[finger]
    angles = np.clip(angles + dice.normal(5, 5) * _JITTER, LOWER, UPPER)

    ease, jitter = dice.share(), dice.normal(5) * _JITTER[0]
    placed = {
        thumb: _place_thumb(angles, thumb, posture, ease, jitter, dice) for ends in posture.thumb for thumb in ends
    }
    angles = dice.draw(posture.thumb, lambda thumb: placed[thumb].reshape(count, -1)).reshape(-1, 5, 5)
    if posture.angles[0]:
        angles[:, 0] = posture.angles[0] + jitter
    # Behind the hand a tucked thumb is hidden, and the landmark network can only guess where it is.
    tucked = all(thumb.place in ("across", "folded") for ends in posture.thumb for thumb in ends)
    angles[:, 0] += tucked * (-turns[:, 2, 2:3]).clip(0, 1) * dice.normal(5) * (14, 10, 10, 10, 10)
    return Poses(np.clip(angles, LOWER, UPPER), turns)


def sample_directions(choice: Choice[Vector], count: int, rng: np.random.Generator, variety: float = 1.0) -> Floats:
    """(count, 3) unit vectors."""
    return _Dice(count, rng, variety).directions(choice)


@dataclass(frozen=True)
class _Dice:
    count: int
    rng: np.random.Generator
    variety: float

    def share(self) -> Floats:
        return 0.5 + self.variety * self.rng.uniform(-0.5, 0.5, (self.count, 1))

    def normal(self, *shape: int) -> Floats:
        """Noise with long tails, since some people are far from the middle."""
        return self.variety * self.rng.standard_t(4, (self.count, *shape))

    def draw(self, choice: Choice[T], meaning: Callable[[T], Floats], share: Floats | None = None) -> Floats:
        """For each hand, one of the alternatives, somewhere within its range."""
        share = self.share() if share is None else share
        options = np.stack([meaning(low) * (1 - share) + meaning(high) * share for low, high in choice])
        picked = self.rng.integers(len(choice) if self.variety else 1, size=self.count)
        drawn: Floats = options[picked, np.arange(self.count)]
        return drawn

    def directions(self, choice: Choice[Vector]) -> Floats:
        return unit(self.draw(choice, np.array))


def _between(span: tuple[tuple[int, ...], ...], share: Floats) -> Floats:
    return np.hstack([np.interp(share, np.linspace(0, 1, len(span)), angle) for angle in zip(*span, strict=True)])


def unit(vectors: Floats) -> Floats:
    """Vectors scaled to length 1."""
    scaled: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
    return scaled


def _orientations(posture: Posture, dice: _Dice) -> Floats:
    points, palms = dice.directions(posture.points), dice.directions(posture.palm)
    again = _Dice(dice.count, dice.rng, 1.0)
    for _ in range(12):  # The two ranges may overlap, but no palm faces the way its hand points.
        clash = np.abs((points * palms).sum(axis=1, keepdims=True)) > 0.8
        if not clash.any():
            break
        points = np.where(clash, again.directions(posture.points), points)
        palms = np.where(clash, again.directions(posture.palm), palms)
    thumbward = unit(np.cross(points, palms) + 1e-6)
    return np.stack([thumbward, points, np.cross(thumbward, points)], axis=-1)


def _spare_the_wrist(angles: Floats, turns: Floats, dice: _Dice) -> tuple[Floats, Floats]:
    """People aim their fingers, and let the knuckles take over whatever part of the angle strains the wrist."""
    strain = np.maximum(-turns[:, 1, 1:2], -0.65 * turns[:, 2, 2:3]).clip(0.3, 1)  # Pointing down, or the palm in.
    eased = 60 * strain * dice.share() ** 1.5 + 5 * dice.normal(1) - 4
    swung = 6 + 7 * dice.normal(1) + 8 * turns[:, 0, 1:2].clip(0, 1)  # Most when the hand points across the body.
    angles = angles.copy()
    angles[:, 1:, LIFT] += eased * (angles[:, 1:, BEND] < 60)
    angles[:, 1:, SWING] -= swung
    return angles, turns @ Rotation.from_euler("xz", -np.hstack([eased, swung]), degrees=True).as_matrix()


def _place_thumb(angles: Floats, thumb: Thumb, posture: Posture, ease: Floats, jitter: Floats, dice: _Dice) -> Floats:
    angles = angles.copy()
    angles[:, 0] = np.clip(_between(_THUMBS[thumb.place], ease) + jitter, LOWER[0], UPPER[0])
    skeleton = Skeleton.average()
    fingers = skeleton.joints(angles)[:, 5:].reshape(-1, 4, 4, 3)
    slip = 0.035 * dice.normal(3)
    curled = [finger for finger, bend in enumerate(posture.fingers) if bend[0][1] in _CURLED]
    if thumb.place == "across" and curled:
        # The tip lies on the middle bone of the first closed finger, or of the next one.
        first, second = (fingers[:, finger, 1:3].mean(axis=1) for finger in (curled[0], curled[:2][-1]))
        further = dice.share() if curled[0] else 0.4 + dice.share()
        return reach(angles, 0, first + further * (second - first) + (0, -0.03, 0.1) + 1.6 * slip)
    if thumb.place == "on":
        return reach(angles, 0, fingers[:, thumb.fingers, 1].mean(axis=1) + (0.1, -0.03, 0.05) + slip)
    if thumb.place == "under":
        last = min(thumb.fingers[-1], 2)  # The tip shows between this finger and the next.
        return reach(angles, 0, fingers[:, last : last + 2, 1].mean(axis=1) + (0, 0.02, -0.04) + slip)
    if thumb.place == "touching":
        # The thumb goes as far as it can, and the fingers come the rest of the way, side by side.
        meeting = fingers[:, thumb.fingers, 3].mean(axis=1)
        angles = reach(angles, 0, meeting + (0, -0.07, 0))
        tip = skeleton.joints(angles)[:, 4]
        for order, finger in enumerate(thumb.fingers):
            beside = 0.13 * ((len(thumb.fingers) - 1) / 2 - order)
            angles = reach(angles, finger + 1, tip + (beside, 0.07, 0.01) + slip)
    return angles
