"""Checking what `--set` was given, before any work is done."""

from collections.abc import Mapping
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from handspell.core import ModelError
from handspell.hands.optics import LANDMARKS, Optics
from handspell.methods.interface import find_method
from handspell.runtime.extras import require

Settings = TypeVar("Settings", bound=BaseModel)


def check_settings(method: str, settings: Mapping[str, object], seed: int = 0) -> BaseModel:
    """A method's settings, or an error that says which there are."""
    return checked(find_method(method).settings(), method, settings, seed)


def checked(kind: type[Settings], method: str, settings: Mapping[str, object], seed: int) -> Settings:
    """As `check_settings`, given the settings' class."""
    if not 0 <= seed < 2**32:
        raise ModelError(f"the seed must be from 0 to {2**32 - 1:,}, not {seed}")
    try:
        chosen = kind.model_validate(settings)
    except ValidationError as error:
        first = error.errors()[0]
        known = "; ".join(f"{name} ({each.default}): {each.description}" for name, each in kind.model_fields.items())
        which = f"setting {first['loc'][0]!r}: " if first["loc"] else ""
        raise ModelError(
            f"{which}{first['msg'].removeprefix('Value error, ')}. The {method} method has {known}"
        ) from None
    if trains_network(chosen):
        require("train", f"Teaching {method}")
    return chosen


def optics_for(settings: BaseModel) -> Optics:
    """What a method with these settings needs to see of its examples."""
    return getattr(settings, "optics", LANDMARKS)


def trains_network(settings: BaseModel) -> bool:
    """Whether these are for a method that trains with torch, and so keeps every core busy by itself."""
    return "optimiser" in type(settings).model_fields
