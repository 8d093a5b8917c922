"""Telling which layout a dataset has."""

import os
from dataclasses import replace
from pathlib import Path

from handspell.core import InputError
from handspell.datasets import boxes, listings
from handspell.datasets.samples import Dataset, Sample
from handspell.media.folders import files_in
from handspell.media.tables import TABLE_SUFFIXES, is_table, read_table


def load_dataset(location: str | os.PathLike[str]) -> Dataset:
    """List a dataset's samples. No photo or video is opened yet."""
    path = Path(location)
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    dataset = _from_folder(path) if path.is_dir() else _from_file(path)
    if not dataset.samples:
        raise InputError(f"{path}: no labelled photos or clips. " + " ".join(dataset.problems[:1]))
    whole = path.parent if path.name.lower() in ("labels.csv", "data.yaml", "annotations.json") else path
    return replace(dataset, name=whole.resolve().name)


def _from_file(path: Path) -> Dataset:
    suffix = path.suffix.lower()
    if suffix in TABLE_SUFFIXES and is_table(path):
        clips = read_table(path)
        samples = [Sample(f"{path}, clip {c.name}", c.label, c.signer, sightings=c.sightings) for c in clips]
        unlabelled = [f"{sample.name}: it has no label" for sample in samples if not sample.label]
        return Dataset(path.name, [sample for sample in samples if sample.label], unlabelled)
    if suffix in TABLE_SUFFIXES:
        return listings.from_labels(path)
    if suffix == ".json":
        return boxes.from_coco([path])
    if suffix in (".yaml", ".yml"):
        return boxes.from_yolo(path.parent, path)
    raise InputError(f"{path}: not a dataset; give a folder, a labels.csv, a landmark table, or a COCO or YOLO file")


def _from_folder(folder: Path) -> Dataset:
    children = {child.name.lower(): child for child in folder.iterdir()}
    if "labels.csv" in children:
        return _from_file(children["labels.csv"])
    notes = files_in(folder, frozenset({".xml", ".json", ".yaml", ".yml", ".txt", ".names"}))
    names = [path for path in notes if path.name.lower() in boxes.YOLO_NAME_FILES]
    if names and (yolo := boxes.from_yolo(folder, min(names, key=lambda path: len(path.parts)))).samples:
        return yolo
    if coco := [path for path in notes if path.suffix.lower() == ".json" and boxes.is_coco(path)]:
        return boxes.from_coco(coco)
    if (voc := boxes.from_voc(folder, [path for path in notes if path.suffix.lower() == ".xml"])).samples:
        return voc
    if "images" in children and "masks" in children:
        return listings.from_masks(children["images"], children["masks"])
    labelled = listings.from_folders(folder)
    return replace(labelled, problems=voc.problems + labelled.problems)
