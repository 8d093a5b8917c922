"""A dataset as Pascal VOC, so that the tracker's boxes can be corrected in a tool such as LabelImg."""

import logging
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

import PIL.Image

from handspell.core import HandspellError
from handspell.core.files import replacing
from handspell.datasets import Dataset, load_dataset
from handspell.datasets.boxing import Boxed, Boxing
from handspell.media.folders import is_hidden

_log = logging.getLogger(__name__)


def export_boxes(
    dataset: Dataset | str | os.PathLike[str],
    folder: str | os.PathLike[str],
    progress: Callable[[float], None] | None = None,
) -> list[str]:
    """Fill an empty folder with each picture and its XML. Returns a line for each file that could not be used."""
    target = Path(folder)
    if target.is_dir() and not all(is_hidden(child.name) for child in target.iterdir()):
        raise HandspellError(f"{target} is not empty, and corrections in it would be lost; choose another folder")
    boxing = Boxing.of(dataset if isinstance(dataset, Dataset) else load_dataset(dataset), progress)
    for number, boxed in enumerate(boxing.pictures()):
        name = target / f"{number:06}-{boxed.path.stem[:60]}.jpg"
        with replacing(name) as temporary:
            # Tools differ on whether they turn a photo upright, so one with any EXIF is stored as it is seen.
            if _is_plain_jpeg(boxed):
                shutil.copyfile(boxed.path, temporary)
            else:
                PIL.Image.fromarray(boxed.photo.image).save(temporary, quality=95)
        with replacing(name.with_suffix(".xml")) as temporary:
            ElementTree.ElementTree(_annotation(boxed, name.name)).write(temporary, "utf-8", xml_declaration=True)
    for missed in boxing.without_hand:
        _log.warning("%s: no hand found", missed)
    return boxing.problems


def _is_plain_jpeg(boxed: Boxed) -> bool:
    if boxed.path.suffix.lower() not in (".jpg", ".jpeg"):
        return False
    with PIL.Image.open(boxed.path) as picture:
        return picture.format == "JPEG" and not picture.getexif()


def _annotation(boxed: Boxed, name: str) -> ElementTree.Element:
    def add(parent: ElementTree.Element, tag: str, **children: object) -> ElementTree.Element:
        element = ElementTree.SubElement(parent, tag)
        for child, value in children.items():
            ElementTree.SubElement(element, child).text = str(value)
        return element

    root = add(ElementTree.Element(""), "annotation", filename=name, signer=boxed.signer)
    add(root, "source", annotation="model-labelled" if boxed.model_labelled else "as given")
    add(root, "size", width=boxed.photo.image.shape[1], height=boxed.photo.image.shape[0], depth=3)
    for label, box in zip(boxed.labels, boxed.boxes.round().astype(int).tolist(), strict=True):
        edges = dict(zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True))
        add(add(root, "object", name=label, difficult=0), "bndbox", **edges)
    ElementTree.indent(root)
    return root
