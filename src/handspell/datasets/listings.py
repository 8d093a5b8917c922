"""Datasets of whole photos and clips: a folder for each label, a labels.csv, or images with masks."""

import csv
import functools
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path

from handspell.core.files import replacing
from handspell.core.labels import as_cell, clean_label
from handspell.datasets.samples import Dataset, Sample
from handspell.media.delimited import LABEL_NAMES, SIGNER_NAMES, read_columns
from handspell.media.folders import files_in, is_hidden, natural_order

_SPLITS = frozenset({"train", "training", "test", "testing", "val", "valid", "validation"})
_COLUMNS = {
    "file": ("file", "filename", "filepath", "path", "image", "imagepath", "photo", "video", "clip"),
    "label": LABEL_NAMES,
    "signer": SIGNER_NAMES,
}


def from_folders(folder: Path) -> Dataset:
    """Each subfolder's name is the label of all that is in it. Folders such as train and test are looked through."""
    subfolders = sorted(
        (path for path in folder.iterdir() if path.is_dir() and not is_hidden(path.name)), key=natural_order
    )
    if not subfolders:
        return Dataset(
            folder.name, [], ["Put each sign's files in a folder named after it, or list them in labels.csv."]
        )
    dataset = Dataset(folder.name, [])
    for subfolder in subfolders:
        if all(each.name.lower() in _SPLITS for each in subfolders):
            split = from_folders(subfolder)
            dataset.samples.extend(split.samples)
            dataset.problems.extend(split.problems)
        elif files := files_in(subfolder):
            dataset.samples.extend(Sample(str(path), clean_label(subfolder.name), path=path) for path in files)
        else:
            dataset.problems.append(f"{subfolder}: this class is empty: it has no photos or videos")
    return dataset


def from_labels(path: Path) -> Dataset:
    """A table with the columns file, label and, optionally, signer."""
    rows = read_columns(path, _COLUMNS, ("file", "label"), "file and label, or with landmarks x0, y0 to x20, y20")
    dataset, locate = Dataset(path.name, []), file_locator(path.parent)
    seen: dict[Path, str] = {}
    for line, cells in rows:
        label, file = clean_label(cells["label"]), locate(cells["file"])
        if file and seen.get(file) == label:
            continue
        if file is None:
            dataset.problems.append(f"{path}, line {line}: there is no file {cells['file']!r}")
        elif not label:
            dataset.problems.append(f"{path}, line {line}: {cells['file']!r} has no label")
        elif file in seen:
            dataset.problems.append(f"{path}, line {line}: {cells['file']!r} is already labelled {seen[file]!r}")
        else:
            seen[file] = label
            signer, mask = clean_label(cells.get("signer", "")).casefold(), path.parent / "masks" / f"{file.stem}.png"
            paired = file.parent == path.parent / "images" and mask.is_file()
            dataset.samples.append(Sample(str(file), label, signer, file, mask=mask if paired else None))
    return dataset


def write_labels(path: Path, rows: Iterable[tuple[str, str, str]]) -> None:
    """Write each file, label and signer as `from_labels` reads them, and so that a spreadsheet opens them as text."""
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([tuple(_COLUMNS), *(map(as_cell, row) for row in rows)])


def from_masks(images: Path, masks: Path) -> Dataset:
    """Photos with masks of the same names. A photo in a subfolder takes its name as the label; the rest are "hand"."""
    by_name = {path.relative_to(masks).with_suffix(""): path for path in files_in(masks)}
    dataset = Dataset(images.parent.name, [])
    for path in files_in(images):
        inside = path.relative_to(images)
        if mask := by_name.get(inside.with_suffix("")):
            label = clean_label(inside.parts[0]) if len(inside.parts) > 1 else "hand"
            dataset.samples.append(Sample(str(path), label, path=path, mask=mask))
        else:
            dataset.problems.append(f"{path}: it has no mask in {masks}")
    return dataset


def file_locator(folder: Path) -> Callable[[str], Path | None]:
    """A function that finds the file meant by a name written on another system, where case or slashes differed."""

    def key(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold()

    @functools.cache
    def index() -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for path in files_in(folder):
            found.setdefault(key(path.name), []).append(path)
        return found

    def locate(name: str) -> Path | None:
        written = Path(name.replace("\\", "/").replace("\0", ""))
        if (
            len(name) < 4096
            and all(len(part.encode()) < 256 for part in written.parts)
            and (folder / written).is_file()
        ):
            return folder / written
        # The written path and the real one must agree as far as the shorter of them goes.
        matches = [
            path
            for path in index().get(key(written.name), [])
            if all(
                key(a) == key(b)
                for a, b in zip(written.parts[::-1], path.relative_to(folder).parts[::-1], strict=False)
            )
        ]
        return matches[0] if len(matches) == 1 else None

    return locate
