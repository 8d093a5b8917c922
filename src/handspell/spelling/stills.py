"""Signs from one picture, where there is no movement to go by."""

from collections.abc import Sequence

import numpy as np

from handspell.core import Floats, Hand, Sign, Track
from handspell.hands.roles import partner_of, prominence
from handspell.methods.model import Model


def still_probabilities(model: Model, hands: Sequence[Hand]) -> Floats:
    """(hands, signs + 1), the last for no known sign. A sign that moves counts only if the model has no still one."""
    track = Track.of([0.0] * len(hands), hands, [partner_of(hand, hands) for hand in hands])
    shapes = model.shape_probabilities(track)[0]
    signs = model.manifest.signs
    counts = np.array([sign.movement is None for sign in signs])
    weights = shapes[:, [*(sign.stroke for sign in signs), -1]] + 1e-30
    weights[:, :-1] *= counts if counts.any() else 1
    probabilities: Floats = weights / weights.sum(axis=1, keepdims=True)
    return probabilities


def still_signs(model: Model, hands: Sequence[Hand], time: float = 0.0) -> list[Sign]:
    """A sign for every hand, the likeliest to be the signing one first."""
    if not hands:
        return []
    probabilities = still_probabilities(model, hands)
    signs = []
    for index in _signing_first(hands, probabilities):
        hand, row = hands[index], probabilities[index]
        best = int(row[:-1].argmax())
        known = 1 - row[-1] >= model.manifest.threshold
        label, score = (model.manifest.signs[best].label, row[best]) if known else (None, row[-1])
        signs.append(Sign(label, float(score), hand.id, hand.box, time, time))
    return signs


def ranked_still_signs(model: Model, hands: Sequence[Hand], time: float = 0.0) -> list[Sign]:
    """Every sign that the signing hand could be making, best first; none if there is no hand."""
    if not hands:
        return []
    probabilities = still_probabilities(model, hands)
    index = _signing_first(hands, probabilities)[0]
    row, hand, box = probabilities[index, :-1], hands[index].id, hands[index].box
    labels = model.labels
    return [Sign(labels[sign], float(row[sign]), hand, box, time, time) for sign in np.argsort(-row, kind="stable")]


def _signing_first(hands: Sequence[Hand], probabilities: Floats) -> list[int]:
    if len(hands) == 1:
        return [0]
    return np.argsort(0.7 * probabilities[:, -1] - prominence(hands), kind="stable").tolist()  # type: ignore[no-any-return]


def candidates(model: Model, hands: Sequence[Hand], most: int = 3) -> dict[int, tuple[tuple[str, float], ...]]:
    """For each hand's id, the still signs that its shape is likeliest to be; none if it makes no known sign."""
    found: dict[int, tuple[tuple[str, float], ...]] = {}
    for hand, row in zip(hands, still_probabilities(model, hands) if hands else (), strict=True):
        best = np.argsort(-row[:-1])[:most] if 1 - row[-1] >= model.manifest.threshold else ()
        found[hand.id] = tuple((model.manifest.signs[sign].label, float(row[sign])) for sign in best)
    return found
