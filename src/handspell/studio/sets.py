"""A set of signs that is being taught. Its folder is an ordinary dataset, with a description and a model beside it."""

import json
import threading
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomlkit

from handspell.core import HandspellError
from handspell.core.files import replacing
from handspell.core.labels import clean_label, matcher
from handspell.datasets.listings import from_labels, write_labels
from handspell.notation import Description, find_description, load_description, parse_description

_LONGEST_LABEL = 60
_changing = threading.Lock()


class NotFoundError(HandspellError):
    """There is no model, set, take or sign of that name."""


def checked_label(text: str) -> str:
    """A name as it will be stored."""
    if not 0 < len(label := clean_label(text)) <= _LONGEST_LABEL:
        raise HandspellError(f"a name must have from 1 to {_LONGEST_LABEL} characters")
    return label


class SignSet:
    """Files get made-up names, so no label ever becomes a path."""

    def __init__(self, folder: Path) -> None:
        self.id, self.folder = folder.name, folder
        self.model_file, self.description_file = folder / "model.handspell", folder / "signs.toml"
        self._listing = folder / "labels.csv"
        try:
            facts = json.loads((folder / "set.json").read_bytes())
            self.name, self.base = str(facts["name"]), str(facts["base"] or "")
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise HandspellError(f"{folder / 'set.json'} is damaged") from error

    @classmethod
    def create(cls, parent: Path, name: str, base: str) -> "SignSet":
        """A new, empty set. `base` is the bundled alphabet that it adapts, if any."""
        folder = parent / uuid.uuid4().hex[:8]
        with replacing(folder / "set.json") as temporary:
            temporary.write_text(json.dumps({"name": checked_label(name), "base": base}), encoding="utf-8")
        return cls(folder)

    def takes(self) -> list[tuple[Path, str, str]]:
        """Each take's file, label and signer."""
        samples = from_labels(self._listing).samples if self._listing.is_file() else []
        return [(sample.path, sample.label, sample.signer) for sample in samples if sample.path]

    def take(self, name: str) -> Path:
        """The file of a listed take."""
        for path, _, _ in self.takes():
            if path.name == name:
                return path
        raise NotFoundError(f"there is no take {name!r}")

    def new_take(self) -> Path:
        """A name for a take that is about to be made."""
        return self.folder / "takes" / f"{uuid.uuid4().hex[:12]}.mp4"

    def add_take(self, path: Path, label: str) -> None:
        """List a finished take."""
        with _changing:
            self._list([*self.takes(), (path, matcher(each[1] for each in self.takes())(label), "")])

    def remove_take(self, name: str) -> None:
        """Unlist a take, and delete it if the studio made it."""
        with _changing:
            path = self.take(name)
            self._list([take for take in self.takes() if take[0] != path])
            if path.parent == self.folder / "takes":
                path.unlink()

    def _list(self, takes: list[tuple[Path, str, str]]) -> None:
        inside = [(path.relative_to(self.folder) if path.is_relative_to(self.folder) else path) for path, _, _ in takes]
        write_labels(self._listing, [(path.as_posix(), *take[1:]) for path, take in zip(inside, takes, strict=True)])

    def described(self) -> dict[str, Any]:
        """Each posed sign's table, as it is written."""
        return dict(self._document().unwrap().get("signs", {}))

    def describe(self, label: str, table: dict[str, Any] | None) -> None:
        """Add, replace or, for None, remove a sign. Comments that someone has written into the file stay."""
        with _changing:
            document = self._document()
            signs = document.setdefault("signs", tomlkit.table(is_super_table=True))
            if table is not None:
                signs[label] = table
            elif signs.pop(label, None) is None:
                raise NotFoundError(f"there is no sign {label!r}")
            if signs:
                parse_description(document.as_string(), self.name)
            with replacing(self.description_file) as temporary:
                temporary.write_text(document.as_string(), encoding="utf-8")

    def _document(self) -> tomlkit.TOMLDocument:
        if not self.description_file.is_file():
            return tomlkit.parse(tomlkit.dumps({"name": self.name}))
        try:
            return tomlkit.parse(self.description_file.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise HandspellError(f"{self.description_file}: {error}") from error

    def descriptions(self) -> list[Description]:
        """That of the base, then the set's own, as far as there are any."""
        own = [load_description(self.description_file)] if self.described() else []
        return [find_description(self.base), *own] if self.base else own

    def train(self, method: str, epochs: int | None, progress: Callable[[str, float], None]) -> dict[str, object]:
        """Teach the set's model from all that it holds, and report what its teacher should know."""
        from handspell.teaching import teach  # Late, so that the studio starts quickly.

        own = [self.description_file] * bool(self.described()) + [self.folder] * bool(self.takes())
        if not own:
            raise HandspellError("record a take or pose a sign first")
        settings = {"epochs": epochs} if epochs else {}
        taught = teach(*[self.base] * bool(self.base), *own, method=method, settings=settings, progress=progress)
        taught.model.save(self.model_file)
        signs = taught.model.manifest.signs
        return {
            "labels": taught.model.labels,
            "moving": [sign.label for sign in signs if sign.movement is not None],
            "lookalikes": taught.lookalikes,
            "problems": [*taught.problems, *(f"{Path(name).name}: no hand found" for name in taught.without_hand)],
        }
