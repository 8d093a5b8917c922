"""Datasets of boxed hands: Pascal VOC, YOLO and COCO. Each box is one sample."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from xml.etree import ElementTree

import yaml

from handspell.core import InputError
from handspell.core.labels import clean_label
from handspell.datasets.listings import file_locator
from handspell.datasets.samples import Dataset, Sample
from handspell.media.delimited import MAX_BYTES
from handspell.media.folders import files_in
from handspell.media.photos import PHOTO_SUFFIXES

YOLO_NAME_FILES = ("data.yaml", "data.yml", "dataset.yaml", "classes.txt", "obj.names")


def from_voc(folder: Path, annotations: list[Path]) -> Dataset:
    """One XML file for each photo, beside it or in another subfolder."""
    dataset, locate = Dataset(folder.name, []), file_locator(folder)
    photos: dict[str, list[Path]] = {}
    for path in files_in(folder, PHOTO_SUFFIXES) if annotations else ():
        photos.setdefault(path.stem, []).append(path)
    for path in annotations:
        with _noting(dataset, str(path)):
            root = ElementTree.fromstring(_text(path))
            if root.tag != "annotation":
                continue
            # LabelImg's own note of the file name goes stale when photos are renamed, so the XML's name comes first.
            named = photos.get(path.stem, [])
            beside = [photo for photo in named if photo.parent == path.parent or len(named) == 1]
            photo = beside[0] if beside else locate(root.findtext("filename", ""))
            if photo is None:
                raise ValueError("its photo is missing")
            if not root.findall("object"):
                dataset.backgrounds.append(photo)
            signer = clean_label(root.findtext("signer", ""))
            for each in root.findall("object"):
                x1, y1, x2, y2 = (
                    float(each.findtext(f"bndbox/{edge}", "")) for edge in ("xmin", "ymin", "xmax", "ymax")
                )
                dataset.samples.append(
                    Sample(str(photo), _label(each.findtext("name", "")), signer, photo, box=(x1, y1, x2, y2))
                )
    return dataset


def from_yolo(folder: Path, names_file: Path) -> Dataset:
    """One text file for each photo, beside it or under labels/ where the photo is under images/."""
    dataset, names = Dataset(folder.name, []), _yolo_names(names_file)
    unused = set(files_in(folder, frozenset({".txt"})))
    for photo in files_in(folder, PHOTO_SUFFIXES):
        parts = ["labels" if part == "images" else part for part in photo.relative_to(folder).with_suffix(".txt").parts]
        path = next((each for each in (folder.joinpath(*parts), photo.with_suffix(".txt")) if each.is_file()), None)
        unused -= {path}
        with _noting(dataset, str(path)):
            if not (text := _text(path) if path else "").strip():  # YOLO marks a background in either way.
                dataset.backgrounds.append(photo)
            for line, row in enumerate(text.splitlines(), start=1):
                with _noting(dataset, f"{path}, line {line}"):
                    if row.strip():
                        dataset.samples.append(_yolo_sample(photo, row.split(), names))
    dataset.problems.extend(f"{path}: its photo is missing" for path in sorted(unused) if _holds_boxes(path))
    return dataset


def _holds_boxes(path: Path) -> bool:
    """As against a README or a list of files."""
    with suppress(OSError), path.open("rb") as file:
        return bool(re.match(rb"\W*\d+(\s+[\d.e-]+){4}", file.read(200)))
    return False


def _yolo_names(path: Path) -> dict[str, str]:
    trial = Dataset(path.name, [])
    with _noting(trial, str(path)):
        # The base loader keeps every value as text: YAML would otherwise read the class "no" as false.
        is_yaml = path.suffix.lower() in (".yaml", ".yml")
        names = yaml.load(_text(path), yaml.BaseLoader)["names"] if is_yaml else _text(path).strip().splitlines()
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        return {str(number): _label(name) for number, name in pairs}
    raise InputError(trial.problems[0])


def _yolo_sample(photo: Path, cells: list[str], names: dict[str, str]) -> Sample:
    if cells[0] not in names:
        raise ValueError(f"class {cells[0]} is not among the {len(names)} names")
    numbers = [float(cell) for cell in cells[1:]]
    if len(numbers) >= 6 and len(numbers) % 2 == 0:  # An outline.
        box = min(numbers[::2]), min(numbers[1::2]), max(numbers[::2]), max(numbers[1::2])
    elif len(numbers) in (4, 5):
        x, y, width, height = numbers[:4]
        box = x - width / 2, y - height / 2, x + width / 2, y + height / 2
    else:
        raise ValueError("expected a class, then a box as x, y, width and height, or an outline")
    return Sample(str(photo), names[cells[0]], path=photo, box=box, relative=True)


def is_coco(path: Path) -> bool:
    """Whether a JSON file looks like COCO annotations."""
    content = path.read_bytes() if path.stat().st_size <= MAX_BYTES else b""
    return all(key in content for key in (b'"images"', b'"annotations"', b'"categories"'))


def from_coco(paths: list[Path]) -> Dataset:
    """Annotation files, with the photos anywhere in or below their folder, or the one above annotations/."""
    dataset = Dataset(paths[0].parent.name, [])
    for path in paths:
        locate = file_locator(path.parent.parent if path.parent.name.lower() == "annotations" else path.parent)
        with _noting(dataset, str(path)):
            content = json.loads(_text(path))
            labels = {category["id"]: _label(category["name"]) for category in content["categories"]}
            files = {image["id"]: str(image["file_name"]) for image in content["images"]}
            annotated = {each.get("image_id") for each in content["annotations"] if isinstance(each, dict)}
            for name in (name for key, name in files.items() if key not in annotated):
                if photo := locate(name):
                    dataset.backgrounds.append(photo)
                else:
                    dataset.problems.append(f"{path}: there is no file {name!r}")
            for number, annotation in enumerate(content["annotations"], start=1):
                with _noting(dataset, f"{path}, annotation {number}"):
                    if (photo := locate(files[annotation["image_id"]])) is None:
                        raise ValueError(f"there is no file {files[annotation['image_id']]!r}")
                    x, y, width, height = map(float, annotation["bbox"])
                    if not annotation.get("iscrowd"):
                        label = labels[annotation["category_id"]]
                        dataset.samples.append(Sample(str(photo), label, path=photo, box=(x, y, x + width, y + height)))
    return dataset


def _label(name: object) -> str:
    if not isinstance(name, str | int) or not (label := clean_label(str(name))):
        raise ValueError("a class has no name")
    return label


def _text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"over the limit of {MAX_BYTES:,} bytes")
    return path.read_text(encoding="utf-8-sig")


@contextmanager
def _noting(dataset: Dataset, place: str) -> Iterator[None]:
    """Turn a mistake in an annotation into one of the dataset's problems, and go on."""
    try:
        yield
    except KeyError as error:
        dataset.problems.append(f"{place}: {error} is missing")
    except RecursionError:
        dataset.problems.append(f"{place}: it is nested too deeply")
    except (
        OSError,
        OverflowError,
        ValueError,
        TypeError,
        AttributeError,
        ElementTree.ParseError,
        yaml.YAMLError,
    ) as error:
        dataset.problems.append(f"{place}: {' '.join(str(error).split())}")
