"""A model's answer for each sample, through the same decoder that `read` uses."""

from collections.abc import Sequence
from dataclasses import dataclass

from handspell.core.labels import fold, matcher
from handspell.datasets import Sample
from handspell.hands.handedness import settle_handedness
from handspell.methods.model import Model
from handspell.spelling.options import Options
from handspell.spelling.transcriber import transcribe

TOP = 5


@dataclass(frozen=True, eq=False)
class Outcome:
    """What was expected of one sample, and what came."""

    sample: Sample
    expected: str
    ranked: tuple[str, ...]
    """The likeliest labels, best first, or for a transcript the text alone. Empty where no hand was found."""
    score: float = 0.0

    @property
    def answer(self) -> str | None:
        """None where no hand was found."""
        return self.ranked[0] if self.ranked else None

    @property
    def right(self) -> bool:
        """A hand not found is never right."""
        return self.answer == self.expected


def answer(model: Model, samples: Sequence[Sample], options: Options) -> list[Outcome]:
    """Read samples whose hands have been found: as single signs if `options.isolated`, or else as spelled text."""
    settled = settle_handedness([(sample.signer, sample.sightings or []) for sample in samples], model.right_hand_odds)
    meant, outcomes = matcher(model.labels), []
    for sample, sightings in zip(samples, settled, strict=True):
        transcriber = transcribe(model, options, sightings)
        if options.isolated:
            signs = transcriber.ranked()[:TOP]
            ranked = tuple(sign.label or "" for sign in signs)
            outcomes.append(Outcome(sample, meant(sample.label), ranked, signs[0].score if signs else 0.0))
        else:
            reading = transcriber.finish(sample.name)
            outcomes.append(Outcome(sample, fold(sample.label), (fold(reading.text),) if reading.signs else ()))
    return outcomes
