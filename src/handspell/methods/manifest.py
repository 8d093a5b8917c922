"""What a model says of itself. docs/model-file.md is the reference."""

from dataclasses import dataclass, field, fields, is_dataclass
from types import UnionType
from typing import Any, Literal, get_args, get_origin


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

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Manifest":
        """The reverse of `dataclasses.asdict`, also after a journey through JSON. A wrong type raises TypeError."""
        manifest: Manifest = _typed(fields, cls)
        return manifest


def _typed(value: Any, kind: Any) -> Any:
    """Pydantic would do this, but importing it would add a tenth to the time that one photo takes."""
    origin, parts = get_origin(kind), get_args(kind)
    if is_dataclass(kind) and isinstance(value, dict):
        kinds = {each.name: each.type for each in fields(kind)}
        return kind(**{name: _typed(each, kinds[name]) for name, each in value.items()})  # type: ignore[operator]
    if origin is tuple and isinstance(value, list | tuple):
        return tuple(_typed(each, parts[0]) for each in value)
    if origin is dict and isinstance(value, dict):
        return {name: _typed(each, parts[1]) for name, each in value.items()}
    if value in parts if origin is Literal else type(value) in (parts if origin is UnionType else (kind,)):
        return value
    raise TypeError(f"expected {kind}")
