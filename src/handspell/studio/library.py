"""The models and sets that the studio offers. Callers name them by id, never by path."""

import functools
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from handspell.core import HandspellError
from handspell.methods.model import Model, bundled_names, load_model
from handspell.notation import Description, find_description
from handspell.runtime.journal import stamp
from handspell.studio.sets import NotFoundError, SignSet

_bundled_description = functools.cache(find_description)


class Library:
    """The bundled models, and a folder of sets."""

    def __init__(self, folder: Path, files: Sequence[Path] = ()) -> None:
        """`files` are further models, which get the ids file-1, file-2 and so on."""
        self.folder = folder.resolve()
        self._files = {f"file-{number}": (path, load_model(path)) for number, path in enumerate(files, start=1)}

    def sets(self) -> list[SignSet]:
        """Every set, oldest first. A damaged one does not hide the rest."""
        found = []
        for file in sorted(self.folder.glob("*/set.json"), key=lambda file: file.stat().st_mtime):
            with suppress(HandspellError):
                found.append(SignSet(file.parent))
        return found

    def set(self, id: str) -> SignSet:
        """One set."""
        for file in self.folder.glob("*/set.json"):
            if file.parent.name == id:
                return SignSet(file.parent)
        raise NotFoundError(f"there is no set or model {id!r}")

    def create(self, name: str, base: str) -> SignSet:
        """A new set."""
        if base and base not in bundled_names():
            raise HandspellError(f"the base must be one of {', '.join(bundled_names())}")
        return SignSet.create(self.folder, name, base)

    def model(self, id: str) -> Model:
        """A bundled model, or a set's."""
        if id in bundled_names():
            return _bundled_model(id)
        if id in self._files:
            return self._files[id][1]
        if not (file := self.set(id).model_file).is_file():
            raise NotFoundError("this set has not been trained yet")
        return _set_model(file, stamp(file))

    def description(self, id: str) -> Description:
        """The signs of a model that are described, and so can be shown."""
        if id in bundled_names():
            return _bundled_description(id)
        if id in self._files and (beside := self._files[id][0].with_suffix(".toml")).is_file():
            return find_description(beside)
        if id in self._files or not (parts := self.set(id).descriptions()):
            raise NotFoundError("this model comes with no description, so the 3D hand cannot show its signs")
        return replace(parts[0], signs={label: forms for part in parts for label, forms in part.signs.items()})

    def models(self) -> list[dict[str, object]]:
        """What the page lists."""
        names = {id: _bundled_model(id).manifest.name for id in bundled_names()}
        names |= {id: path.stem for id, (path, _) in self._files.items()}
        names |= {each.id: each.name for each in self.sets() if each.model_file.is_file()}
        listed: list[dict[str, object]] = []
        for id, name in names.items():
            with suppress(HandspellError):
                model = self.model(id)
                facts = {"kind": model.manifest.kind, "labels": model.labels, "bundled": id in bundled_names()}
                listed.append({"id": id, "name": name, **facts})
        return listed


@functools.cache
def _bundled_model(name: str) -> Model:
    return load_model(name)


@functools.lru_cache(maxsize=8)
def _set_model(file: Path, version: str) -> Model:
    """An image network takes a while to compile, so it is kept until its file changes."""
    return load_model(file)
