"""What recognition returns."""

from dataclasses import dataclass
from typing import Any

from handspell.core.hand import Box, Hand


@dataclass(frozen=True)
class Sign:
    """One sign, made by one hand. In a photo, `start` and `end` are both 0."""

    label: str | None
    """None for a hand that makes no known sign."""
    score: float
    """From 0 to 1: how sure the model is of the label or, without one, that the sign is unknown."""
    hand: int
    """The id of the hand that made it."""
    box: Box
    start: float
    end: float


@dataclass(frozen=True)
class Word:
    """Letters spelled without a pause, or one gesture."""

    text: str
    start: float
    end: float


@dataclass(frozen=True)
class Reading:
    """Everything recognised in one input. `signs` is in order of time, and empty where there is no hand."""

    source: str
    words: tuple[Word, ...]
    signs: tuple[Sign, ...]

    @property
    def text(self) -> str:
        """The words, with spaces between them."""
        return " ".join(word.text for word in self.words)

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Reading":
        """The reverse of `dataclasses.asdict`, also after a journey through JSON."""
        signs = tuple(Sign(**each | {"box": tuple(each["box"])}) for each in fields["signs"])
        return cls(fields["source"], tuple(Word(**each) for each in fields["words"]), signs)


@dataclass(frozen=True)
class Update:
    """The state of a stream after one more frame."""

    time: float
    hands: tuple[Hand, ...]
    candidates: dict[int, tuple[tuple[str, float], ...]]
    """For each hand's id, the likeliest labels with their probabilities, best first; empty for no known sign."""
    text: str
    """The text so far. Its last sign or two may still change, as when か goes on to become が."""
    latest: Sign | None = None
    """The last sign of that text."""
