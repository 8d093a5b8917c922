"""What a model says of itself. docs/model-file.md is the reference."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class SignEntry:
    """How one sign is put together from the model's shapes and movements, which are given by index."""

    label: str
    start: int
    stroke: int
    end: int
    movement: int | None = None
    hands: int = 1
    after: tuple[str, ...] = ()
    """The signs that it mostly follows; empty if it may follow any."""


@dataclass(frozen=True)
class Source:
    """Something a model was taught from."""

    name: str
    examples: int = 0
    """How many recordings were used; 0 for a description."""
    terms: str = ""


@dataclass(frozen=True)
class Manifest:
    """Everything in a model but its weights."""

    name: str
    kind: Literal["letters", "words"]
    method: str
    signs: tuple[SignEntry, ...]
    shapes: tuple[str, ...]
    movements: tuple[str, ...] = ()
    threshold: float = 0.5
    """How likely it must be that a hand makes some known sign before it is given a label."""
    settings: dict[str, float | int | str | bool] = field(default_factory=dict)
    seed: int = 0
    sources: tuple[Source, ...] = ()
    checked: str = ""
    """What real recordings the model was measured on."""
