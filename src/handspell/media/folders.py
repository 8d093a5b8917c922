"""Finding the photos and videos in a folder."""

import os
import re
from pathlib import Path

from handspell.media.photos import PHOTO_SUFFIXES

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi", ".mpg", ".mpeg", ".wmv", ".flv", ".3gp", ".mts", ".ogv", ".gif"}
)


def is_photo(path: Path) -> bool:
    """Whether a file is named as a photo."""
    return path.suffix.lower() in PHOTO_SUFFIXES


def is_hidden(name: str) -> bool:
    """Whether a name is one that systems and archivers leave behind, such as ._photo.jpg."""
    return name.startswith(".") or name == "__MACOSX"


def files_in(folder: Path, suffixes: frozenset[str] | None = PHOTO_SUFFIXES | VIDEO_SUFFIXES) -> list[Path]:
    """The files in a folder and all below it, by default its photos and videos, with 2.jpg before 10.jpg."""
    found, visited = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        folders[:] = [] if real in visited else sorted(name for name in folders if not is_hidden(name))
        if real not in visited:
            found += [Path(parent, name) for name in names if not is_hidden(name)]
        visited.add(real)
    return sorted((path for path in found if suffixes is None or path.suffix.lower() in suffixes), key=natural_order)


def natural_order(name: object) -> list[str | int]:
    """A sort key that reads runs of digits as numbers."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]{1,18})", str(name)))]
