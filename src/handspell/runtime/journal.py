"""Finished results, kept on disk as they come, so that an interrupted run need not repeat them."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from handspell.runtime.downloads import cache_folder


class Journal:
    """One line of JSON for each result, in the user's cache. A line that a kill has torn is passed over."""

    def __init__(self, *identity: object) -> None:
        """Runs whose `identity` prints the same share a journal."""
        name = hashlib.sha256(ascii(identity).encode()).hexdigest()[:32]
        self._path = cache_folder() / "journals" / f"{name}.jsonl"
        self.earlier: dict[str, Any] = {}
        """What earlier runs finished."""
        with suppress(OSError), self._path.open("rb") as file:
            for line in file:
                with suppress(ValueError, TypeError):
                    key, value = json.loads(line)
                    self.earlier[key] = value

    def add(self, key: str, value: object) -> None:
        """Note one more result. A journal that cannot be written costs only time."""
        with suppress(OSError):
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with self._path.open("a", encoding="ascii") as file:
                file.write("\n" + json.dumps([key, value]))

    def discard(self) -> None:
        """The run is over."""
        with suppress(OSError):
            self._path.unlink()


def stamp(path: Path) -> str:
    """A key for a file's result, which changes when the file does."""
    with suppress(OSError, ValueError):
        facts = path.stat()
        return f"{path}|{facts.st_ino}|{facts.st_size}|{facts.st_mtime_ns}"
    return str(path)
