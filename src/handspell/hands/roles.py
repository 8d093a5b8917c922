"""What each hand in view is doing: signing, helping another hand to sign, or resting."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from handspell.core import Floats, Hand
from handspell.core.landmarks import PALM, normalised, palm_length

_MEMORY = 3.0  # Seconds over which a hand's recent activity fades.
_CLEAR_LEAD = 0.35  # By how much another hand must look more like the spelling one to take over.


def partner_of(hand: Hand, hands: Sequence[Hand]) -> Hand | None:
    """The nearest other hand that could share a sign with this one: of like size, and touching or level with it."""
    nearest, least = None, math.inf
    for other in hands:
        if other is not hand:
            sizes = palm_length(np.stack([hand.points, other.points]))
            across, down = np.abs(_centre(other) - _centre(hand)) / sizes.max()
            if sizes.min() > 0.5 * sizes.max() and down < 2.5 and across < min(least, 9):
                nearest, least = other, across
    return nearest


def prominence(hands: Sequence[Hand]) -> Floats:
    """How much each hand looks like the one that signs, from one picture: raised, near, and not hanging down."""
    points = np.stack([hand.points for hand in hands])
    sizes = palm_length(points) + 1e-9
    heights = -points[:, PALM, 1].mean(axis=1)
    raised = np.tanh((heights - heights.max()) / sizes.max() / 3)
    prominent: Floats = raised + np.log(sizes / sizes.max()) - 0.5 * np.array([hangs(hand) for hand in hands])
    return prominent


def hangs(hand: Hand) -> bool:
    """Whether a hand points straight down, as one at the end of a hanging arm does."""
    across, down = hand.points[9, :2] - hand.points[0, :2]
    return bool(down > 1.3 * abs(across))


@dataclass
class _History:
    shape: Floats
    shape_time: float
    seen: float
    activity: float = 0.0
    rests_at: Floats | None = None


class Roles:
    """Picks the spelling hand of a stream. The others rest."""

    def __init__(self) -> None:
        self._histories: dict[int, _History] = {}
        self._spelling: int | None = None

    def spelling(self, time: float, hands: Sequence[Hand]) -> Hand | None:
        """The hand that spells at this moment, if any does."""
        self._histories = {key: each for key, each in self._histories.items() if time - each.seen < _MEMORY}
        histories = [self._update(time, hand) for hand in hands]
        # A hand that was put to rest stays so, even when left alone in view, until it stirs.
        awake = [index for index, history in enumerate(histories) if history.rests_at is None]
        if len(hands) < 2:
            return hands[0] if awake else None
        scores = prominence(hands) + [0.8 * math.tanh(history.activity) for history in histories]
        scores += [_CLEAR_LEAD * (hand.id == self._spelling) for hand in hands]
        best = int(scores.argmax())
        # Two hands hanging side by side both rest, whatever letter they resemble.
        partner = partner_of(hands[best], hands)
        chosen = None if partner and hangs(hands[best]) and hangs(partner) else hands[best]
        if best not in awake and hangs(hands[best]):
            chosen = None
        for hand, history in zip(hands, histories, strict=True):
            if hand is chosen:
                history.rests_at = None
            elif history.rests_at is None:
                history.rests_at = hand.points
        self._spelling = chosen.id if chosen else None
        return chosen

    def _update(self, time: float, hand: Hand) -> _History:
        shape = normalised(hand.points)
        history = self._histories.setdefault(hand.id, _History(shape, time, time))
        history.activity *= math.exp((history.seen - time) / _MEMORY)
        history.seen = time
        if time - history.shape_time >= 0.25:  # Over so long a step, changes of shape stand out from jitter.
            change = math.sqrt(((shape - history.shape) ** 2).sum(axis=1).mean())
            history.activity += min(max(change - 0.15, 0), 0.4)
            history.shape, history.shape_time = shape, time
        if history.rests_at is not None:
            moved = np.linalg.norm((hand.points - history.rests_at)[:, :2], axis=1).mean()
            if moved > 1.2 * palm_length(hand.points):
                history.rests_at = None
        return history


def _centre(hand: Hand) -> Floats:
    centre: Floats = hand.points[PALM, :2].mean(axis=0)
    return centre
