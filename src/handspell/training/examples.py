"""What a network is trained on, and which part of that is held out."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Protocol, TypeAlias

import numpy as np

from handspell.core import Ints

Batch: TypeAlias = dict[str, np.ndarray]


class Examples(Protocol):
    """Held in memory at the network's size, so that a batch costs only its augmentation."""

    @property
    def signers(self) -> Sequence[str]:
        """Each example's signer; empty where that is unknown."""

    @property
    def recordings(self) -> Sequence[int]:
        """The same number for examples from one photo or clip."""

    @property
    def signs(self) -> Sequence[Collection[object]]:
        """Those that each example shows."""

    def batch(self, indices: Ints, rng: np.random.Generator | None) -> Batch:
        """Some examples: augmented if there is an `rng`, and as they are without one. Any thread may call it."""


def hold_out(
    signers: Sequence[str], recordings: Sequence[int], signs: Sequence[Collection[object]], share: float, seed: int
) -> np.ndarray:
    """Which examples to hold out: whole signers, as many as fit into `share` and leave half of every sign.

    With fewer than two known signers, whole recordings are held out instead, so a clip is never on both sides.
    """
    by_signer = len(set(signers) - {""}) > 1
    groups: Sequence[object] = signers if by_signer else recordings
    sizes = Counter(groups)
    shown: dict[object, Counter[object]] = defaultdict(Counter)
    for group, own in zip(groups, signs, strict=True):
        shown[group].update(own)
    spare = Counter({sign: count // 2 for sign, count in Counter(sign for own in signs for sign in own).items()})
    names, room, held = [name for name in sizes if name != ""], share * len(groups), set()
    # A few recordings are worth more in training than the curve that they would give.
    for index in np.random.default_rng(seed).permutation(len(names)) if by_signer or len(names) * share >= 10 else ():
        if sizes[names[index]] <= room and shown[names[index]] <= spare:
            spare -= shown[names[index]]
            held.add(names[index])
            room -= sizes[names[index]]
    return np.array([group in held for group in groups], dtype=bool)
