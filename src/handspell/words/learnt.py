"""Element models taught from recordings of other words.

A word's recordings are taken to scatter, as one Gaussian, around a summary that is a linear function of its entry's
elements. So a word that was never recorded has a summary too, and elements that go together are not counted twice.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handspell.core import Floats, Ints, ModelError
from handspell.methods.interface import Progress
from handspell.methods.perceptron import Perceptron, train
from handspell.runtime.model_file import read_model_file, write_model_file
from handspell.words.dictionary import SHAPE_ELEMENTS, Dictionary, Entry
from handspell.words.features import BATCH, FRAMES, shape_features, stacked, summary, summary_of
from handspell.words.shapes import ShapeModel, inventory, pseudo_hands
from handspell.words.signing import Signing

FEWEST_WORDS = 20
_FOLDS, _COPIES = 3, 3
_RIDGE, _NOISE = 30, 2.0
_SHAPE_WEIGHTS = (2.0, 1.4, 1.4)
_ARRAYS = ("likeness", "mean", "usual", "slopes", "precision", "whitening")


@dataclass(frozen=True, eq=False)
class Elements:
    """Get one from `teach_elements` or `load_elements`."""

    values: tuple[tuple[str, str], ...]
    """Each element and value that occurred in the recordings."""
    shapes: tuple[str, ...]
    networks: tuple[Perceptron, ...]
    likeness: Floats
    mean: Floats
    usual: Floats
    slopes: Floats
    precision: Floats
    whitening: Floats
    """Takes out the ways in which recordings of one word differ, for comparing a signing with an example."""

    def expected(self, entries: Sequence[Entry]) -> Floats:
        """The summary that each entry should have, less the mean."""
        return (_attributes(entries, self.values, self.shapes, self.likeness) - self.usual) @ self.slopes

    def summaries(self, signings: Sequence[Signing]) -> Floats:
        """Each signing's summary, less the mean."""
        return summary_of(signings, self.networks) - self.mean

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file. Any earlier one stays intact until the new one is whole."""
        arrays = {
            f"{n}/{name}": each for n, network in enumerate(self.networks) for name, each in network.arrays().items()
        }
        manifest = {"kind": "elements", "values": self.values, "shapes": self.shapes}
        write_model_file(Path(path), manifest, arrays | {name: getattr(self, name) for name in _ARRAYS})


def load_elements(path: Elements | str | os.PathLike[str]) -> Elements:
    """Read what `Elements.save` wrote."""
    if isinstance(path, Elements):
        return path
    manifest, arrays = read_model_file(Path(path))
    try:
        parts = ({name[2:]: each for name, each in arrays.items() if name[:2] == f"{n}/"} for n in range(_FOLDS))
        listed = tuple((element, value) for element, value in manifest["values"])
        networks = tuple(map(Perceptron.from_arrays, parts))
        return Elements(listed, tuple(manifest["shapes"]), networks, *(arrays[name] for name in _ARRAYS))
    except (KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{path}: not element models; make them with `handspell teach --dictionary`") from error


def teach_elements(
    dictionary: Dictionary, recordings: Sequence[tuple[str, Signing]], seed: int = 0, progress: Progress | None = None
) -> Elements:
    """Learn from (word, signing) pairs. A word with several entries is taken to be signed as its first says."""
    if absent := [word for word, _ in recordings if not dictionary.rows_of(word)]:
        raise ModelError(f"{dictionary.name} has no entry for {absent[0]!r}")
    rows, words, counts = np.unique(
        [dictionary.rows_of(w)[0] for w, _ in recordings], return_inverse=True, return_counts=True
    )
    signings, rng = [signing for _, signing in recordings], np.random.default_rng(seed)
    if len(rows) < FEWEST_WORDS or any(signing.points is None for signing in signings):
        raise ModelError(f"element models need recordings, with landmarks, of {FEWEST_WORDS} or more words")
    entries, base = [dictionary.entries[row] for row in rows], ShapeModel.including(dictionary.shapes)
    shapes = np.array([base.names.index(e.elements["shape"]) if "shape" in e.elements else -1 for e in entries])[words]
    draw, networks, parts, owners = pseudo_hands(inventory() | dictionary.shapes, rng), [], [], []
    # A summary must come from a shape network that never saw its word, or it would look surer than a new one can.
    for fold in range(_FOLDS):
        seen, unseen = np.flatnonzero((words % _FOLDS != fold) & (shapes >= 0)), np.flatnonzero(words % _FOLDS == fold)

        def mixed(seen: Ints = seen) -> tuple[Floats, Ints]:
            chosen = rng.choice(seen, 1024)
            real = stacked([signings[n] for n in chosen], rng)[0][:, rng.integers(3, 6) : FRAMES - 3 : 3, 0]
            features, targets = draw(4096)
            return np.vstack([shape_features(real.reshape(-1, 21, 3)), features]), np.append(
                shapes[chosen].repeat(real.shape[1]), targets
            )

        networks.append(
            train(mixed, 14, len(base.names), (256, 256), seed, lambda _: None, base.network)
            if len(seen)
            else base.network
        )
        for copy in range(1 + _COPIES):
            for batch in np.array_split(unseen, len(unseen) // BATCH + 1):
                parts.append(summary(*stacked([signings[n] for n in batch], rng if copy else None), networks[-1:]))
                owners.append(words[batch])
        if progress:
            progress((fold + 1) / _FOLDS)
    listed = tuple(sorted({pair for entry in entries for pair in entry.elements.items()}))
    attributes = _attributes(entries, listed, base.names, base.likeness)
    fitted = _fit(np.vstack(parts), np.concatenate(owners), counts, attributes)
    return Elements(listed, base.names, tuple(networks), base.likeness, *(each.astype(np.float32) for each in fitted))


def _attributes(
    entries: Sequence[Entry], listed: Sequence[tuple[str, str]], shapes: Sequence[str], likeness: Floats
) -> Floats:
    """Which values each entry has, and what its shapes look like, so that a rare shape borrows from its neighbours."""
    columns, present = {pair: n for n, pair in enumerate(listed)}, np.zeros((len(entries), len(listed)), np.float32)
    for row, entry in enumerate(entries):
        present[row, [columns[pair] for pair in entry.elements.items() if pair in columns]] = 1
    looks, numbers = np.sqrt(np.vstack([likeness, 0 * likeness[0]])), {name: n for n, name in enumerate(shapes)}
    chosen = ([numbers.get(entry.elements.get(key, ""), -1) for entry in entries] for key in SHAPE_ELEMENTS)
    return np.hstack([present, *(weight * looks[each] for weight, each in zip(_SHAPE_WEIGHTS, chosen, strict=True))])


def _fit(summaries: Floats, words: Ints, counts: Ints, attributes: Floats) -> tuple[Floats, ...]:
    mean, usual = summaries.mean(axis=0), attributes.mean(axis=0)
    summaries, attributes = summaries - mean, (attributes - usual).astype(float)
    means = np.stack([summaries[words == word].mean(axis=0) for word in range(len(counts))])
    trust = 2 * counts / (counts + 1) / _RIDGE  # A word with one recording is a less sure guide.
    solver = np.linalg.solve(attributes.T * trust @ attributes + np.eye(len(usual)), attributes.T * trust)
    slopes = solver @ means
    # Each word's scatter is measured around where the other words alone would have put it.
    left_out = means - (means - attributes @ slopes) / (1 - (attributes * solver.T).sum(axis=1))[:, None]
    errors, noise = summaries - left_out[words], _NOISE * np.eye(len(mean))
    within = (summaries - means[words]) * np.sqrt(counts / (counts - 1).clip(min=1))[words, None]
    variances, axes = np.linalg.eigh(within.T @ within / len(within) + noise)
    return mean, usual, slopes, np.linalg.inv(errors.T @ errors / len(errors) + noise), axes / np.sqrt(variances)
