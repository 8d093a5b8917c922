"""Sorting what is to be taught from into descriptions, datasets and a model to build on."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np

from handspell.core import InputError, ModelError
from handspell.core.labels import matcher
from handspell.datasets import Dataset, Sample, load_dataset
from handspell.methods.model import SUFFIX, Model, bundled_names, load_model
from handspell.notation import Description, bundled_description, load_description

Material: TypeAlias = str | os.PathLike[str] | Description | Dataset | Model


@dataclass
class Materials:
    """Everything that a model is to be taught from."""

    descriptions: list[Description] = field(default_factory=list)
    datasets: list[Dataset] = field(default_factory=list)
    bundled: list[Model] = field(default_factory=list)
    models: list[Model] = field(default_factory=list)
    """Finished models, for an ensemble."""

    @property
    def base(self) -> Model | None:
        """The first bundled model that was named. What it learnt from recordings is built on."""
        return self.bundled[0] if self.bundled else None

    @classmethod
    def gather(cls, sources: Iterable[Material]) -> "Materials":
        """Open each source. A bundled name means the bundled alphabet; for a folder of that name, write ./name."""
        materials = cls()
        for source in sources:
            if isinstance(source, Description):
                materials.descriptions.append(source)
            elif isinstance(source, Model):
                materials.models.append(source)
            elif isinstance(source, Dataset):
                materials.datasets.append(source)
            elif isinstance(source, str) and (path := bundled_description(source)):
                materials.descriptions.append(load_description(path))
                materials.bundled.append(load_model(source))
            elif not Path(source).exists():
                raise InputError(
                    f"{source}: no such file or folder; the bundled names are {', '.join(bundled_names())}"
                )
            elif Path(source).suffix.lower() == ".toml":
                materials.descriptions.append(load_description(Path(source)))
            elif Path(source).suffix.lower() == SUFFIX:
                materials.models.append(load_model(source))
            else:
                materials.datasets.append(load_dataset(source))
        # The folder "a" holds examples of the described sign "A".
        meant = matcher(materials.describing)
        materials.datasets = [
            replace(dataset, samples=[replace(sample, label=meant(sample.label)) for sample in dataset.samples])
            for dataset in materials.datasets
        ]
        return materials

    def left_out(self, learnt: Collection[str]) -> list[str]:
        """A problem for each of the datasets' signs that is not among the `learnt`."""
        labels = dict.fromkeys(sample.label for dataset in self.datasets for sample in dataset.samples)
        cause = "no hand was found in any of its examples"
        return [f"sign {label!r} was left out: {cause}" for label in labels if label not in learnt]

    @property
    def describing(self) -> dict[str, Description]:
        """The description of every described sign. Where two have the same label, the later one holds."""
        return {label: description for description in self.descriptions for label in description.signs}


def few_of_each(samples: Sequence[Sample], shots: int, seed: int) -> set[Sample]:
    """At most `shots` samples of each label, drawn at random."""
    if shots < 1:
        raise ModelError(f"shots must be 1 or more, not {shots}")
    chosen: dict[str, list[Sample]] = {}
    for index in np.random.default_rng(seed).permutation(len(samples)):
        chosen.setdefault(samples[index].label, []).append(samples[index])
    return {sample for each in chosen.values() for sample in each[:shots]}
