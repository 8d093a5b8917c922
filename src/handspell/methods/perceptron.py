"""A small fully connected network: trained by scikit-learn, and run with NumPy alone."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from handspell.core import Floats, Ints
from handspell.methods.interface import Progress


@dataclass(frozen=True, eq=False)
class Perceptron:
    """Layers with ReLU between them and a softmax after the last."""

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Perceptron:
        """The reverse of `arrays`."""
        layers = range(sum(name.startswith("weights.") for name in arrays))
        return cls(tuple(arrays[f"weights.{n}"] for n in layers), tuple(arrays[f"biases.{n}"] for n in layers))

    def arrays(self) -> dict[str, np.ndarray]:
        """The layers, by name."""
        weights = {f"weights.{n}": layer for n, layer in enumerate(self.weights)}
        return weights | {f"biases.{n}": layer for n, layer in enumerate(self.biases)}

    @property
    def inputs(self) -> int:
        """How many features it takes."""
        return len(self.weights[0])

    def log_probabilities(self, features: Floats) -> Floats:
        """(n, classes) for (n, inputs) features."""
        values: Floats = features.astype(np.float32)
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            values = np.maximum(values @ weights + biases, 0)
        values = values @ self.weights[-1] + self.biases[-1]
        values -= values.max(axis=1, keepdims=True)
        values -= np.log(np.exp(values).sum(axis=1, keepdims=True))
        return values


def train(
    draw: Callable[[], tuple[Floats, Ints]],
    rounds: int,
    classes: int,
    hidden: tuple[int, ...],
    seed: int,
    progress: Progress,
    start: Perceptron | None = None,
) -> Perceptron:
    """Train on `rounds` fresh draws of features and their classes, from random weights or from `start`."""
    from sklearn.neural_network import MLPClassifier  # Late, because reading never needs it.

    features, targets = draw()
    mean, scale = features.mean(axis=0), features.std(axis=0) + np.float32(0.05)
    # With two classes scikit-learn would build a logistic output; a third that never occurs keeps the softmax.
    outputs = np.arange(max(classes, 3))
    rate = 5e-4 if start else 2e-3
    network = MLPClassifier(hidden, alpha=0.05, batch_size=256, learning_rate_init=rate, random_state=seed)
    with warnings.catch_warnings(), ThreadPoolExecutor(1) as drawing:
        warnings.filterwarnings("ignore", "Got `batch_size`|The number of unique classes")
        # scikit-learn swallows Ctrl-C with this warning, and would carry on to save a half-trained model.
        warnings.filterwarnings("error", "Training interrupted")
        if start:
            network.partial_fit(features[:1], targets[:1], classes=outputs)
            for layer, (weights, biases) in enumerate(zip(start.weights, start.biases, strict=True)):
                network.coefs_[layer][:, : len(biases)] = weights if layer else weights * scale[:, None]
                network.intercepts_[layer][: len(biases)] = biases if layer else biases + mean @ weights
        # The weights of the later rounds are averaged, which does the work of a falling learning rate.
        total: list[Floats] = []
        averaged = range(rounds * 3 // 5, rounds)
        for number in range(rounds):
            following = drawing.submit(draw) if number + 1 < rounds else None
            try:
                network.partial_fit((features - mean) / scale, targets, classes=outputs)
            except UserWarning:
                raise KeyboardInterrupt from None
            if number in averaged:
                layers = [layer / len(averaged) for layer in (*network.coefs_, *network.intercepts_)]
                total = [one + other for one, other in zip(total, layers, strict=True)] if total else layers
            progress((number + 1) / rounds)
            if following:
                features, targets = following.result()
    all_weights, all_biases = total[: len(hidden) + 1], total[len(hidden) + 1 :]
    all_weights[0] = all_weights[0] / scale[:, None]
    all_biases[0] = all_biases[0] - mean @ all_weights[0]
    all_weights[-1], all_biases[-1] = all_weights[-1][:, :classes], all_biases[-1][:classes]
    # Unused weights decay into denormal numbers, which some processors multiply a hundred times more slowly.
    return Perceptron(tuple(layer * (np.abs(layer) > 1e-8) for layer in all_weights), tuple(all_biases))
