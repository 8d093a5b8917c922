"""Posing the skeleton like a hand that was seen."""

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from handspell.core import Floats, Hand
from handspell.core.landmarks import PALM, mirror
from handspell.synth.postures import Poses
from handspell.synth.skeleton import LOWER, UPPER, Skeleton

_EASY = np.array([[25, 20, 0, 15, 15], *[[0, 20, 90, 20, 15]] * 4], dtype=float)
_STIFFNESS = np.array([[4, 4, 8, 4, 4], *[[15, 2, 60, 2, 6]] * 4]).ravel() * 1e-4  # Palms of error worth a degree.
_TRUST = (1, 1, 0.3)  # The network's depth is only a guide.


def as_signer_sees(hand: Hand) -> Floats:
    """(21, 3) joints of a right hand, towards the signer's left, up and out."""
    return (hand.points if hand.rightness >= 0.5 else mirror(hand.points)) * (1, -1, -1)


def fit_pose(hand: Hand) -> Poses:
    """The one pose, within the joints' limits, whose joints lie nearest to a hand's landmarks."""
    skeleton, seen = Skeleton.average(), as_signer_sees(hand)
    palm = skeleton.joints(_EASY)[[*PALM, 1]]
    palm, seen = palm - palm.mean(axis=0), seen - seen[[*PALM, 1]].mean(axis=0)
    seen *= np.linalg.norm(palm) / (np.linalg.norm(seen[[*PALM, 1]]) + 1e-12)
    turn = Rotation.align_vectors(seen[[*PALM, 1]], palm)[0].as_matrix()

    def turns(guesses: Floats) -> Floats:
        turned: Floats = Rotation.from_rotvec(guesses[:, 25:28], degrees=True).as_matrix() @ turn
        return turned

    def errors(guesses: Floats) -> Floats:
        """Each row holds 25 angles, a further turn, and a change of size in percent."""
        joints = skeleton.joints(guesses[:, :25].reshape(-1, 5, 5)) @ turns(guesses).transpose(0, 2, 1)
        apart = joints * (1 + guesses[:, 28, None, None] / 100) - seen
        apart = (apart - apart.mean(axis=1, keepdims=True)) * _TRUST
        return np.hstack([apart.reshape(len(guesses), -1), (guesses[:, :25] - _EASY.ravel()) * _STIFFNESS])

    def slopes(guess: Floats) -> Floats:
        return (errors(guess + 0.5 * np.eye(len(guess))) - errors(guess - 0.5 * np.eye(len(guess)))).T

    bounds = np.append(LOWER, [-60] * 4), np.append(UPPER, [60] * 4)
    best = least_squares(lambda guess: errors(guess[None])[0], np.append(_EASY, [0] * 4), slopes, bounds, max_nfev=60).x
    return Poses(best[:25].reshape(1, 5, 5), turns(best[None]))
