"""Labelled samples from disk, in the layouts that people have. docs/datasets.md is the reference."""

from handspell.datasets.detection import load_dataset
from handspell.datasets.samples import Dataset, Sample
from handspell.datasets.sightings import with_hands

__all__ = ["Dataset", "Sample", "load_dataset", "with_hands"]
