"""Ranking a dictionary's words for one signing."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from handspell.core import Floats, HandspellError, InputError
from handspell.words.dictionary import Dictionary, load_dictionary
from handspell.words.features import summary_of
from handspell.words.inputs import read_signing
from handspell.words.learnt import Elements, load_elements
from handspell.words.pseudo import WEIGHTS, PseudoModels, Scores, ShapeMethod
from handspell.words.signing import Signing

_UNSAID = -1.2  # An element that an entry leaves open scores about as its true value would.
# With element models: the weight of a cosine with an example, and the cosine that says nothing either way.
_LIKE_WEIGHT, _LIKE_EVEN = 80, 0.17
# Without: the same for the mean square difference.
_APART_WEIGHT, _APART_EVEN = 20, 1.3


@dataclass(frozen=True)
class Match:
    """One word that a signing may be."""

    word: str
    score: float
    """Its log-likelihood below the best word's, which has 0."""
    entry: dict[str, str]
    """What the dictionary says."""


@dataclass(frozen=True)
class Lookup:
    """What was seen, and the words that fit it, best first."""

    seen: dict[str, str]
    matches: tuple[Match, ...]


class Lexicon:
    """A dictionary that is ready to be searched."""

    def __init__(
        self,
        dictionary: Dictionary | str | os.PathLike[str] = "asl-starter",
        *,
        elements: Elements | str | os.PathLike[str] | None = None,
        examples: Sequence[tuple[str, Signing]] = (),
        shapes: ShapeMethod = "landmarks",
    ) -> None:
        """`examples` are (word, signing) pairs. docs/words.md explains the rest."""
        self.dictionary = load_dictionary(dictionary)
        self._pseudo, self._elements = PseudoModels(self.dictionary, shapes), elements and load_elements(elements)
        if absent := [word for word, _ in examples if not self.dictionary.rows_of(word)]:
            raise HandspellError(f"there is an example of {absent[0]!r}, but {self.dictionary.name} has no such word")
        if any(signing.points is None for _, signing in examples):
            raise HandspellError("an example must have landmarks, which a depth recording has not")
        self._example_rows = [self.dictionary.rows_of(word) for word, _ in examples]
        self._examples = self._comparable(self._summaries([signing for _, signing in examples])) if examples else None
        self._needs_landmarks = bool(elements or examples)
        if self._elements:
            expected = self._elements.expected(self.dictionary.entries)
            self._weights = expected @ self._elements.precision
            self._biases = -0.5 * (self._weights * expected).sum(axis=1)

    def lookup(self, source: Signing | str | os.PathLike[str], top: int = 10) -> Lookup:
        """Look up a video, a .pose file, a depth recording's folder, or a `Signing`."""
        signing = source if isinstance(source, Signing) else read_signing(source)
        try:
            if self._needs_landmarks and signing.points is None:
                raise InputError("it has no landmarks, which element models and examples need")
            scores = self._pseudo.scores(signing)
        except InputError as error:
            raise InputError(f"{'the signing' if source is signing else source}: {error}") from None
        totals, matches = self._totals(signing, scores), dict[str, Match]()
        for row in np.argsort(-totals, kind="stable"):
            if len(matches) >= top:
                break
            entry = self.dictionary.entries[row]
            matches.setdefault(entry.word, Match(entry.word, float(totals[row] - totals.max()), entry.elements))
        return Lookup({key: max(each, key=each.__getitem__) for key, each in scores.items()}, tuple(matches.values()))

    def _totals(self, signing: Signing, scores: Scores) -> Floats:
        totals = np.zeros(len(self.dictionary.entries))
        summary = self._summaries([signing]) if self._needs_landmarks else np.zeros((1, 0))
        learnt = {element for element, _ in self._elements.values} if self._elements else set()
        if self._elements:
            totals += self._weights @ summary[0] + self._biases
        for key in sorted(scores.keys() - learnt):
            said = (scores[key].get(entry.elements.get(key, ""), _UNSAID) for entry in self.dictionary.entries)
            totals += WEIGHTS[key] * np.fromiter(said, float)
        if self._examples is not None:
            own = self._comparable(summary)[0]
            if self._elements:
                gains = _LIKE_WEIGHT * (self._examples @ own - _LIKE_EVEN)
            else:
                gains = _APART_WEIGHT * (_APART_EVEN - np.square(self._examples - own).mean(axis=1))
            best = np.full(len(totals), -np.inf)
            for rows, gain in zip(self._example_rows, gains, strict=True):
                best[rows] = np.maximum(best[rows], gain)
            totals += np.where(np.isfinite(best), best, 0)
        return totals

    def _summaries(self, signings: Sequence[Signing]) -> Floats:
        return (
            self._elements.summaries(signings)
            if self._elements
            else summary_of(signings, [self._pseudo.shapes.network])
        )

    def _comparable(self, summaries: Floats) -> Floats:
        if not self._elements:
            return summaries
        whitened = summaries @ self._elements.whitening
        unit: Floats = whitened / np.linalg.norm(whitened, axis=1, keepdims=True)
        return unit
