"""Rebuild the bundled models: `python tools/build_models.py [NAME]...`.

They are taught from their descriptions and, for two of them, from recordings whose terms allow shipping a model.
Those are looked for in HANDSPELL_DATA.
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

import handspell
from handspell.datasets import Dataset
from handspell.methods.model import BUNDLED, SUFFIX
from handspell.notation import bundled_description, load_description
from handspell.words import shapes

DATA = Path(os.environ.get("HANDSPELL_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
TERMS = {
    "massey": "Barczak, Reyes, Abastillas, Piccio and Susnjak 2011; free use with credit",
    "asl-stills.csv": "ASLNow! by sid220; MIT",
    "asl-boxes-yolo": "David Lee; public domain",
    "asl-digits": "Sign Language Digits Dataset, Arda Mavi and Zeynep Dikle; Apache-2.0",
}
NO_RECORDING = "On no real recording: none was at hand. No signer has checked the description."


@dataclass(frozen=True)
class Recipe:
    checked: str
    effort: float = 4
    recordings: tuple[str, ...] = field(default=())


RECIPES = {
    "jsl": Recipe("On real photos, poses and spelled words from five sources, which also guided the description.", 8),
    "asl": Recipe(
        "On spelled words from three learners, and on each of two of its sources with that source left out.",
        6,
        ("massey", "asl-stills.csv", "asl-boxes-yolo"),
    ),
    "ukrainian": Recipe("On one photo each of 21 still letters. The other 12, and all movements, on no recording.", 6),
    "csl": Recipe(NO_RECORDING),
    "csl-coded": Recipe(NO_RECORDING),
    "csl-numbers": Recipe("On 1,104 real photos, which also guided the description."),
    "asl-digits": Recipe("On Massey's digits (five signers), which it was not taught from.", 4, ("asl-digits",)),
    "gestures": Recipe("On HaGRID crops of ten gestures; four, three and iloveyou on no recording."),
}


def build(name: str, without: str = "") -> handspell.Model:
    """Teach one bundled model, optionally leaving out one of its sets of recordings."""
    recipe = RECIPES[name]
    description = load_description(bundled_description(name))
    still = {label.casefold() for label, forms in description.signs.items() if not forms[0].steps}
    datasets = [handspell.load_dataset(DATA / each) for each in recipe.recordings if each != without]
    # A photo cannot show a letter that moves.
    datasets = [Dataset(each.name, [s for s in each.samples if s.label.casefold() in still]) for each in datasets]
    model = handspell.teach(description, *datasets, settings={"effort": recipe.effort, "width": 256}).model
    sources = tuple(replace(source, terms=TERMS.get(source.name, "Apache-2.0")) for source in model.manifest.sources)
    manifest = replace(model.manifest, name=description.name, sources=sources, checked=recipe.checked)
    return replace(model, manifest=manifest)


def rebuild(name: str) -> str:
    if name == "word-shapes":
        shapes.ShapeModel.teach(shapes.inventory()).save(shapes.BUNDLED)
    else:
        build(name).save(BUNDLED / f"{name}{SUFFIX}")
    return name


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        for built in pool.map(rebuild, sys.argv[1:] or [*RECIPES, "word-shapes"]):
            print("built", built, flush=True)
