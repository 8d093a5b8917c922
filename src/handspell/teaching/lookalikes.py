"""Finding the signs that a model cannot tell apart."""

from itertools import combinations

import numpy as np

from handspell.methods.interface import Shape
from handspell.methods.model import Model
from handspell.methods.supply import Supply

_CONFUSED = 0.4  # Two signs are reported when they give each other this much of the probability they keep.


def find_lookalikes(model: Model, shapes: list[Shape], seed: int) -> list[tuple[str, str]]:
    """Pairs of signs with the same movement whose shapes are mixed up on fresh, varied copies of what was taught."""
    if model.optics.pixels:  # Pixels cannot be varied as landmarks can, so some of the examples serve as they are.
        some = [shape.examples[:: len(shape.examples) // 8 + 1] for shape in shapes]
        groups = [[track[len(track) // 4 :: len(track) // 4 + 1] for track in tracks] for tracks in some]
    else:
        hands, targets = Supply(shapes, np.random.default_rng(seed + 1), pool=60).draw(100 * len(shapes))
        groups = [[hands[np.flatnonzero(targets == shape)]] for shape in range(len(shapes))]
    score = model.classifier.log_probabilities
    given = np.stack(
        [np.exp(np.concatenate([score(track) for track in group]))[:, :-1].mean(axis=0) for group in groups]
    )
    kept = given.diagonal()
    alike = given + given.T >= _CONFUSED * (kept[:, None] + kept)
    return [
        (one.label, other.label)
        for one, other in combinations(model.manifest.signs, 2)
        if one.movement == other.movement and alike[one.stroke, other.stroke]
    ]
