"""Offline recognition of fingerspelling and hand gestures. docs/python.md describes these names."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from handspell.core import Frame, Hand, HandspellError, InputError, Reading, Sign, Update, Word
    from handspell.datasets import load_dataset
    from handspell.evaluation import Evaluation, evaluate
    from handspell.evaluation.masks import evaluate_segmenter
    from handspell.methods.model import Model, bundled_names, load_model
    from handspell.outputs.formats import save
    from handspell.outputs.overlay import Overlay, annotate
    from handspell.outputs.voc import export_boxes
    from handspell.reader import Reader, Stream, read
    from handspell.rendering.spelling import spell
    from handspell.rendering.stages import draw_stages
    from handspell.rendering.synthesis import synthesise
    from handspell.segmenting import Segmenter
    from handspell.teaching import Teaching, teach
    from handspell.teaching.pictures import teach_refiner, teach_segmenter
    from handspell.tuning import tune
    from handspell.words.dictionary import load_dictionary
    from handspell.words.inputs import read_recordings, read_signing
    from handspell.words.learnt import load_elements, teach_elements
    from handspell.words.lexicon import Lexicon
    from handspell.words.signing import Signing

__all__ = [
    "Evaluation",
    "Frame",
    "Hand",
    "HandspellError",
    "InputError",
    "Lexicon",
    "Model",
    "Overlay",
    "Reader",
    "Reading",
    "Segmenter",
    "Sign",
    "Signing",
    "Stream",
    "Teaching",
    "Update",
    "Word",
    "annotate",
    "bundled_names",
    "draw_stages",
    "evaluate",
    "evaluate_segmenter",
    "export_boxes",
    "load_dataset",
    "load_dictionary",
    "load_elements",
    "load_model",
    "read",
    "read_recordings",
    "read_signing",
    "save",
    "spell",
    "synthesise",
    "teach",
    "teach_elements",
    "teach_refiner",
    "teach_segmenter",
    "tune",
]

# Each is imported on first use, so that no job waits for what another needs.
_HOMES = {
    "core": ("Frame", "Hand", "HandspellError", "InputError", "Reading", "Sign", "Update", "Word"),
    "datasets": ("load_dataset",),
    "evaluation": ("Evaluation", "evaluate"),
    "evaluation.masks": ("evaluate_segmenter",),
    "methods.model": ("Model", "bundled_names", "load_model"),
    "outputs.formats": ("save",),
    "outputs.overlay": ("Overlay", "annotate"),
    "outputs.voc": ("export_boxes",),
    "reader": ("Reader", "Stream", "read"),
    "rendering.spelling": ("spell",),
    "rendering.stages": ("draw_stages",),
    "rendering.synthesis": ("synthesise",),
    "segmenting": ("Segmenter",),
    "teaching": ("Teaching", "teach"),
    "teaching.pictures": ("teach_refiner", "teach_segmenter"),
    "tuning": ("tune",),
    "words.dictionary": ("load_dictionary",),
    "words.inputs": ("read_recordings", "read_signing"),
    "words.learnt": ("load_elements", "teach_elements"),
    "words.lexicon": ("Lexicon",),
    "words.signing": ("Signing",),
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"handspell.{module}"), name)
    raise AttributeError(f"module 'handspell' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
