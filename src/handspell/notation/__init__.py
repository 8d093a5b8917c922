"""Descriptions of signs: what may be said, and reading it from TOML."""

from handspell.notation.description import Description, Form, Posture, Step, Thumb
from handspell.notation.parsing import bundled_description, find_description, load_description, parse_description

__all__ = [
    "Description",
    "Form",
    "Posture",
    "Step",
    "Thumb",
    "bundled_description",
    "find_description",
    "load_description",
    "parse_description",
]
