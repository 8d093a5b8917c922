"""What every dataset is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from handspell.core import Box, Sighting
from handspell.hands.optics import LANDMARKS, Optics


@dataclass(frozen=True, eq=False)
class Sample:
    """One photo, one boxed hand in a photo, or one clip."""

    name: str
    label: str
    signer: str = ""
    """Empty where it is unknown."""
    path: Path | None = None
    """None for a clip of a landmark table."""
    box: Box | None = None
    """In pixels or, if `relative`, in shares of the photo's width and height."""
    relative: bool = False
    mask: Path | None = None
    sightings: Sequence[Sighting] | None = None
    """Its hands, once `with_hands` has found them."""
    optics: Optics = LANDMARKS
    """What they were seen through."""

    @property
    def has_hand(self) -> bool:
        """Whether any hand was found in it."""
        return any(hands for _, hands in self.sightings or ())


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples, and what was wrong with the rest."""

    name: str
    samples: list[Sample]
    problems: list[str] = field(default_factory=list)
    """One line for each file, row or class that had to be left out."""
    backgrounds: list[Path] = field(default_factory=list)
    """Photos whose annotations say that they hold no hand."""
