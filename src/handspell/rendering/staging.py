"""From descriptions to posed hands: held still, or moving from sign to sign."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from handspell.core import Floats
from handspell.mesh.figure import Figure, PosedHand, pose_hands
from handspell.mesh.rig import Rig
from handspell.notation import Form
from handspell.synth.performance import Performance
from handspell.synth.postures import Poses, sample_poses
from handspell.synth.takes import sample_takes

_OTHER_WRIST = np.array([-2.1, 0, 0])  # As the other hand's own signer would have it: it is mirrored afterwards.
_READY = 0.25  # Seconds for which the other hand is up before and after its sign.


def with_other_hand(
    rig: Rig, hand: PosedHand, form: Form, rng: np.random.Generator, variety: float = 0.0
) -> list[PosedHand]:
    """A hand, and beside it the other one if the sign has two."""
    if form.other_hand is None:
        return [hand]
    poses = sample_poses(form.other_hand, 1, rng, variety)
    (other,) = pose_hands(rig, [hand.figure.other_hand()], poses, _OTHER_WRIST[None])
    return [hand, other.moved(hand.joints[0])]


def key_hands(rig: Rig, form: Form, figure: Figure) -> list[PosedHand]:
    """The plainest way of making a sign: the hand at its start, and at the end of each stroke."""
    takes = sample_takes(form, 1, np.random.default_rng(0), variety=0)
    return pose_hands(rig, [figure] * takes.angles.shape[1], Poses(takes.angles[0], takes.turns[0]), takes.places[0])


@dataclass(frozen=True, eq=False)
class Shot:
    """The hands in each frame of a performance."""

    times: Floats
    hands: list[list[PosedHand]]
    starts: Floats
    """When each sign begins."""
    signing: Floats
    """(n, 3): the joints of all frames in which a sign is being made, for the camera to frame."""

    @classmethod
    def of(cls, rig: Rig, performance: Performance, forms: Sequence[Form], figure: Figure) -> "Shot":
        """Pose a figure for every frame."""
        times, rng = performance.times, np.random.default_rng(0)
        posed = pose_hands(rig, [figure] * len(times), Poses(performance.angles, performance.turns), performance.places)
        hands = [[hand] for hand in posed]
        signing: list[Floats] = []
        for form, (start, end) in zip(forms, performance.strokes, strict=True):
            first, last = np.searchsorted(times, [start, end]).clip(max=len(times) - 1)
            other = with_other_hand(rig, posed[first], form, rng)[1:]
            for frame in range(*np.searchsorted(times, [start - _READY, end + _READY])):
                hands[frame] = [posed[frame], *other]
            signing += [hand.joints for hand in (*posed[first : last + 1], *other)]
        return cls(times, hands, performance.strokes[:, 0], np.concatenate(signing))
