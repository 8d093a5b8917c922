"""Telling a learner how their hand differs from a sign's description."""

from collections.abc import Sequence

import numpy as np

from handspell.core import Floats, Hand
from handspell.core.landmarks import KNUCKLES, TIPS
from handspell.notation import Form
from handspell.notation.description import FINGERS, Posture, Vector
from handspell.notation.wording import direction_words, movement_words
from handspell.synth.fitting import as_signer_sees
from handspell.synth.postures import sample_poses, unit
from handspell.synth.skeleton import Skeleton

_REACH, _THUMB, _SPACING, _PALM, _POINTS = slice(0, 4), 4, 5, slice(6, 9), slice(9, 12)
# How far outside the description each finger, the thumb, the spacing, the palm and the hand may be before it is said.
_SLACK = np.array([0.22, 0.22, 0.22, 0.22, 0.25, 0.1, 0.6, 0.5])
_THUMBS = {
    "out": "Stretch the thumb out",
    "beside": "Lay the thumb beside the index finger",
    "parallel": "Hold the thumb parallel to the index finger",
    "opposite": "Hold the thumb opposite the fingers",
    "hooked": "Hook the thumb",
    "folded": "Fold the thumb across the palm",
    "across": "Close the thumb over the fingers",
    "touching": "Touch the thumb to the tip of the {} finger",
    "on": "Rest the thumb on the {} finger",
    "under": "Tuck the thumb under the {} finger",
}
_BENDS = {"straight": "Straighten", "cupped": "Curve", "curved": "Curve", "closed": "Close", "loosely closed": "Close"}
_WAYS = {"in": "towards you", "out": "out, away from you", "up": "up", "down": "down"}


class Coach:
    """Gives hints for one sign."""

    def __init__(self, forms: Sequence[Form]) -> None:
        rng, self._forms = np.random.default_rng(0), forms
        poses = [sample_poses(form.start, 150, rng, 0.7) for form in forms]
        self._allowed = [_measure(Skeleton.average().joints(p.angles) @ p.turns.transpose(0, 2, 1)) for p in poses]

    def hint(self, hand: Hand | None) -> str:
        """The one change that would bring the hand nearest to the sign."""
        if hand is None:
            return "Hold your hand up to the camera"
        seen = _measure(as_signer_sees(hand)[None])[0]
        faults = np.array([_faults(seen, allowed) for allowed in self._allowed])
        nearest = int(np.abs(faults).sum(axis=1).argmin())
        form, fault, left = self._forms[nearest], int(np.abs(faults[nearest]).argmax()), hand.rightness < 0.5
        if abs(faults[nearest, fault]) >= 1:
            return _advice(form.start, fault, faults[nearest, fault] > 0, left)
        if form.other_hand:
            return "Now add the other hand"
        return (
            f"Now make the movement: {movement_words(form, left)}" if form.steps else "Nearly: hold it still and clear"
        )


def _measure(joints: Floats) -> Floats:
    """For each hand: how far each fingertip reaches, the thumb's place, the spacing, and the two directions."""
    joints = joints - joints[:, :1]
    knuckles = np.linalg.norm(joints[:, KNUCKLES], axis=2) + 1e-12
    palm, across, points = knuckles[:, 1], unit(joints[:, 5] - joints[:, 17]), unit(joints[:, 9])
    reach = np.linalg.norm(joints[:, TIPS[1:]], axis=2) / knuckles
    thumb = ((joints[:, 4] - joints[:, 5]) * across).sum(axis=1) / palm
    spacing = ((joints[:, 8] - joints[:, 12]) * across).sum(axis=1) / palm
    return np.column_stack([reach, thumb, spacing, unit(np.cross(across, points)), points])


def _faults(seen: Floats, allowed: Floats) -> Floats:
    """How far beyond what is allowed each measure is, in units of its slack; negative for too little."""
    low, high = np.percentile(allowed[:, : _PALM.start], [10, 90], axis=0)
    beyond = seen[: _PALM.start] - seen[: _PALM.start].clip(low, high)
    beyond[_SPACING] *= min(*seen[:2], *high[:2]) > 1.5  # Only straight fingers can be spread.
    turned = [np.percentile(np.linalg.norm(allowed[:, way] - seen[way], axis=1), 10) for way in (_PALM, _POINTS)]
    faults: Floats = np.append(beyond, turned) / _SLACK
    return faults


def _advice(posture: Posture, fault: int, too_much: bool, left: bool) -> str:
    def way(vector: Vector) -> str:
        words = direction_words(vector, left).split("-")
        return " and ".join(_WAYS.get(word, f"to your {word}") for word in words)

    if fault < _REACH.stop:
        bend = "" if posture.angles[fault + 1] else posture.fingers[fault][0][0]
        verb = _BENDS.get(bend, "Bend") if too_much != (bend == "straight") else "Bend" if too_much else "Uncurl"
        return f"{verb} the {FINGERS[fault]} finger"
    if fault == _THUMB:
        thumb = posture.thumb[0][0]
        if posture.angles[0]:
            return "Bring the thumb in" if too_much else "Take the thumb further out"
        return _THUMBS[thumb.place].format(FINGERS[thumb.fingers[0]] if thumb.fingers else "")
    if fault == _SPACING:
        crossed = posture.spacing[0][0] == "crossed"
        return ("Cross the fingers" if crossed else "Bring the fingers together") if too_much else "Spread the fingers"
    return (
        f"Turn the palm {way(posture.palm[0][0])}"
        if fault == _PALM.start
        else f"Point the hand {way(posture.points[0][0])}"
    )
