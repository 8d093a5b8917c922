"""The choices there are in turning scores into text."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from handspell.core import HandspellError

DecoderName: TypeAlias = Literal["viterbi", "stabiliser"]


@dataclass(frozen=True)
class Options:
    """All times are in seconds, so the frame rate does not matter."""

    isolated: bool = False
    """Each input holds exactly one sign, so the best label is always given."""
    decoder: DecoderName = "viterbi"
    hold: float = 0.25
    """The shortest time for which a clear sign must be held."""
    pause: float = 1.5
    """The shortest pause between letters that ends a word."""

    def __post_init__(self) -> None:
        if self.decoder not in get_args(DecoderName):
            raise HandspellError(
                f"there is no decoder {self.decoder!r}; choose from {', '.join(get_args(DecoderName))}"
            )
        if not (0 < self.hold <= 60 and self.pause > 0):
            raise HandspellError(f"hold must be between 0 and 60 and pause above 0, not {self.hold} and {self.pause}")
