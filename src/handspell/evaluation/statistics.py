"""How far a measured figure can be trusted. One signer's samples are not independent, so signers are the unit."""

from collections.abc import Sequence

import numpy as np

_ENOUGH_SIGNERS = 6  # With fewer, no test over signers could ever reach p < 0.05.
_DRAWS = 10_000
_Z = 1.959963984540054


def wilson(right: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share of independent trials."""
    # Written out, because importing scipy.stats would take longer than scoring a small dataset does.
    middle, half = right + _Z**2 / 2, _Z * (right * (total - right) / total + _Z**2 / 4) ** 0.5
    return max((middle - half) / (total + _Z**2), 0.0), min((middle + half) / (total + _Z**2), 1.0)


def accuracy_interval(right: Sequence[bool], signers: Sequence[str]) -> tuple[tuple[float, float], str]:
    """A 95% interval for accuracy, and the name of its method."""
    low, high = wilson(sum(right), len(right))
    hits, counts = _by_signer(right, signers), _by_signer([1] * len(right), signers)
    if len(counts) < _ENOUGH_SIGNERS:
        return (low, high), "Wilson, over samples; too few signers to allow for how people differ"
    draws = np.random.default_rng(0).integers(len(counts), size=(_DRAWS // 5, len(counts)))
    lower, upper = np.percentile(hits[draws].sum(axis=1) / counts[draws].sum(axis=1), [2.5, 97.5])
    # Where every signer is perfect the bootstrap has no width at all, so it may only widen Wilson's interval.
    return (min(low, float(lower)), max(high, float(upper))), "bootstrap over signers"


def paired_test(one: Sequence[bool], other: Sequence[bool], signers: Sequence[str]) -> tuple[float, str]:
    """The two-sided p-value for two methods being equally accurate on the same samples, and the test's name."""
    differences = np.array(one, dtype=int) - np.array(other, dtype=int)
    by_signer = _by_signer(differences.tolist(), signers)
    if len(by_signer) < _ENOUGH_SIGNERS:
        from scipy.stats import binomtest

        disagreements = int(np.abs(differences).sum())
        p = binomtest(int((differences > 0).sum()), disagreements).pvalue if disagreements else 1.0
        return float(p), "exact McNemar test over samples"
    flipped = np.random.default_rng(0).choice([-1, 1], (_DRAWS, len(by_signer))) @ by_signer
    return float((1 + (np.abs(flipped) >= abs(by_signer.sum())).sum()) / (1 + _DRAWS)), "permutation test over signers"


def _by_signer(values: Sequence[float], signers: Sequence[str]) -> np.ndarray:
    return np.bincount(np.unique(signers, return_inverse=True)[1], weights=values)
