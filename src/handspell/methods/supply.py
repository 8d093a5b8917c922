"""An endless supply of labelled hands for a lesson."""

from collections.abc import Sequence

import numpy as np

from handspell.core import Floats, Ints, Track
from handspell.core.landmarks import PALM, mirror, palm_length
from handspell.methods.interface import Shape
from handspell.synth import camera
from handspell.synth.postures import Poses, sample_poses
from handspell.synth.stills import Strangers, joined, photograph
from handspell.synth.takes import sample_takes

_STRANGERS = 0.12
_NEAR_MISSES = 0.5  # Tries for each copy of an example; about half differ enough to be kept.
_RECORDED = 0.5  # The share of a shape's hands that come from its examples, where it is also described.


class Supply:
    """Draws equal numbers of each shape, from its description and its examples, and hands that make none."""

    def __init__(self, shapes: Sequence[Shape], rng: np.random.Generator, pool: int = 500) -> None:
        """`pool` is how many poses are drawn for each described shape; each use shows one differently."""
        self._rng = rng
        self._described = [_pose_pool(shape, pool, rng) if shape.forms else None for shape in shapes]
        self._other_hands = [_other_hand_pool(shape, pool, rng) for shape in shapes]
        self._recorded = [_Examples(shape.examples) if shape.examples else None for shape in shapes]
        pools = [each for each in self._described if each]
        self._strangers = Strangers(joined(pools) if pools else None, min(pool, 500), rng)
        paired = [examples.paired for examples in self._recorded if examples]
        self.two_handed = any(paired) or any(self._other_hands)

    def draw(self, count: int) -> tuple[Track, Ints]:
        """About `count` right hands, and the index of each one's shape."""
        rng, shapes = self._rng, len(self._described)
        each = max(4, int(count * (1 - _STRANGERS) / shapes))
        posed: list[Poses] = []
        posed_targets: list[int] = []
        copied: list[Floats] = []
        copied_targets: list[int] = []
        for target, (pool, examples) in enumerate(zip(self._described, self._recorded, strict=True)):
            copies = 0 if not examples else int(each * _RECORDED) if pool else each
            if examples:
                copied.append(examples.draw(copies, rng))
                copied_targets += [target] * copies
            if pool:
                posed.append(pool.pick(each - copies, rng))
                posed_targets += [target] * (each - copies)
        strangers = self._strangers.sample(int(count * _STRANGERS))
        if copied:
            real = np.concatenate(copied)[:, 0]
            strangers = np.concatenate([strangers, _near_misses(real, strangers, int(_NEAR_MISSES * len(real)), rng)])
        singles = np.concatenate([strangers, photograph(joined(posed), rng)]) if posed else strangers
        hands = np.concatenate([np.stack([singles, np.full_like(singles, np.nan)], axis=1), *copied])
        targets = np.array([shapes] * len(strangers) + posed_targets + copied_targets)
        if not self.two_handed:
            return Track.of_poses(hands[:, 0]), targets
        for target, pool in enumerate(self._other_hands):
            if pool:
                rows = np.flatnonzero((targets == target) & np.isnan(hands[:, 1, 0, 0]))
                hands[rows, 1] = self._beside(hands[rows, 0], photograph(pool.pick(len(rows), rng), rng))
        hands, targets = self._with_bystanders(hands, targets)
        return Track.of_poses(hands[:, 0], hands[:, 1]), targets

    def _with_bystanders(self, hands: Floats, targets: Ints) -> tuple[Floats, Ints]:
        """Half of a two-handed sign is no sign, and an idle hand nearby does not change a one-handed one."""
        rng = self._rng
        halves = hands[~np.isnan(hands[:, 1, 0, 0])][::4].copy()
        halves[:, 1] = np.nan
        hands = np.concatenate([hands, halves])
        targets = np.append(targets, [len(self._described)] * len(halves))
        rows = np.flatnonzero(np.isnan(hands[:, 1, 0, 0]) & (rng.uniform(size=len(hands)) < 0.35))
        hands[rows, 1] = self._beside(hands[rows, 0], hands[rng.integers(len(hands), size=len(rows)), 0])
        return hands, targets

    def _beside(self, hands: Floats, others: Floats) -> Floats:
        """`others` as left hands, somewhere to the signer's left of `hands`."""
        offsets = self._rng.normal((1.9, 0, 0), (1.0, 0.8, 0), (len(hands), 1, 3))
        placed: Floats = mirror(others - others[:, 9:10]) + hands[:, 9:10] + offsets
        return placed


class _Examples:
    """One shape's recorded hands, one palm long, each with its partner or NaN."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        pairs = [np.stack([t.points, t.points * np.nan if t.partner is None else t.partner], axis=1) for t in tracks]
        hands = np.concatenate(pairs)
        self._hands = ((hands - hands[:, :1, 9:10]) / palm_length(hands[:, 0])[:, None, None, None]).astype(np.float32)
        self._weights = np.concatenate([np.full(len(track), 1 / len(track) / len(tracks)) for track in tracks])
        self.paired = any(track.partner is not None for track in tracks)

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """(count, 2, 21, 3) varied copies."""
        hands, others = (self._hands[rng.choice(len(self._hands), count, p=self._weights)] for _ in range(2))
        # Part of the way towards a similar example lies a hand that someone else might have.
        alike = np.abs(hands - others)[:, :1, :, :2].mean(axis=(2, 3), keepdims=True) < 0.2
        hands[:, :1] += alike * rng.uniform(-0.2, 0.5, (count, 1, 1, 1)) * (others - hands)[:, :1]
        hands[:, 1] += rng.normal(0, 0.15, (count, 1, 3))
        seen = hands.reshape(count, -1, 3) @ camera.random_views(count, rng, 0.7).astype(np.float32)
        seen = camera.stretch(seen, count, rng).reshape(-1, 21, 3)
        return camera.misplace(seen, rng.uniform(0.004, 0.035, 2 * count), rng).reshape(hands.shape)


def _pose_pool(shape: Shape, size: int, rng: np.random.Generator) -> Poses:
    count = size // len(shape.forms) + 1
    if shape.phase == "start":
        return joined([sample_poses(form.start, count, rng) for form in shape.forms])
    progress = np.ones(count) if shape.phase == "end" else rng.uniform(size=count)
    return joined([sample_takes(form, count, rng).poses(progress) for form in shape.forms])


def _other_hand_pool(shape: Shape, size: int, rng: np.random.Generator) -> Poses | None:
    pools = [sample_poses(form.other_hand, size, rng) for form in shape.forms if form.other_hand]
    return joined(pools) if pools else None


def _near_misses(examples: Floats, strangers: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Examples with one digit taken from another hand. They show where a recorded sign ends."""
    hands = examples[rng.integers(len(examples), size=count)]
    everyone = np.concatenate([examples, strangers])
    donors = everyone[rng.integers(len(everyone), size=count)]
    # The map from the donor's palm to this one carries the digit across, as far as a flat picture allows.
    own, other = (each[..., 0] + 1j * each[..., 1] for each in (hands, donors))
    own_centre, other_centre = (each[:, PALM].mean(axis=1, keepdims=True) for each in (own, other))
    palm, other_palm = (own - own_centre)[:, PALM], (other - other_centre)[:, PALM]
    turn = (palm * other_palm.conj()).sum(axis=1, keepdims=True) / (np.abs(other_palm) ** 2).sum(axis=1, keepdims=True)
    rows, joints = np.arange(count)[:, None], 1 + 4 * rng.integers(5, size=(count, 1)) + np.arange(4)
    digit = own[rows, joints[:, :1]] + turn * (other[rows, joints] - other[rows, joints[:, :1]])
    differs = np.abs(digit - own[rows, joints])[:, -1] > 0.5
    hands[rows, joints, 0], hands[rows, joints, 1] = digit.real, digit.imag
    kept: Floats = hands[differs]
    return kept
