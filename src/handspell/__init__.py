"""Offline recognition of fingerspelling and hand gestures. docs/python.md describes these names."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from handspell.core import Frame, Hand, HandspellError, InputError, Reading, Sign, Update, Word
    from handspell.datasets import load_dataset
    from handspell.evaluation import Evaluation, evaluate
    from handspell.methods.model import Model, bundled_names, load_model
    from handspell.outputs.formats import save
    from handspell.outputs.overlay import Overlay, annotate
    from handspell.reader import Reader, Stream, read
    from handspell.teaching import Teaching, teach

__all__ = [
    "Evaluation",
    "Frame",
    "Hand",
    "HandspellError",
    "InputError",
    "Model",
    "Overlay",
    "Reader",
    "Reading",
    "Sign",
    "Stream",
    "Teaching",
    "Update",
    "Word",
    "annotate",
    "bundled_names",
    "evaluate",
    "load_dataset",
    "load_model",
    "read",
    "save",
    "teach",
]

# Each is imported on first use, the lightest first, so that reading never waits for what teaching needs.
_MODULES = (
    "core",
    "methods.model",
    "outputs.formats",
    "reader",
    "outputs.overlay",
    "datasets",
    "teaching",
    "evaluation",
)


def __getattr__(name: str) -> object:
    if name in __all__:
        for module in (importlib.import_module(f"handspell.{each}") for each in _MODULES):
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module 'handspell' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
