"""Where `read` puts its results: on stdout, in one file, or in a folder with a file for each input."""

import re
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from handspell.cli.terminal import UsageError, printable
from handspell.core import Reading
from handspell.core.files import replacing
from handspell.outputs import formats


class Folder:
    """Names files after their inputs, so that none lands on an input or on another of this run's outputs."""

    def __init__(self, path: Path, inputs: Iterable[str]) -> None:
        self._path = path.resolve()
        self._taken = {str(Path(name).resolve()).casefold() for name in inputs}

    def name_for(self, source: str, suffix: str) -> Path:
        """A free name. A table's clip id is users' text, and never becomes a path."""
        stem = Path(source).stem if len(source) < 1000 and Path(source).suffix else source
        stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", stem)[:60].lstrip(".") or "_"
        path, number = self._path / f"{stem}{suffix}", 1
        while str(path).casefold() in self._taken:
            number += 1
            path = self._path / f"{stem}-{number}{suffix}"
        self._taken.add(str(path).casefold())
        return path


class Destination(ExitStack):
    """Takes readings one by one. A file is replaced only when the `with` block ends well and something was read."""

    def __init__(self, output: Path | Folder | None, format: formats.Format, named: bool) -> None:
        """With `named`, each line of text starts with its source."""
        super().__init__()
        self._output = output
        self._format = format
        self._named = named and format == "text"
        self._file: TextIO | None = None
        self._started = False

    def write(self, reading: Reading) -> None:
        """Add one reading."""
        if isinstance(self._output, Folder):
            formats.save(reading, self._output.name_for(reading.source, f".{self._format}"), self._format)
            return
        if self._started and self._format in formats.ONE_INPUT_A_FILE:
            raise UsageError(f"one {self._format} file holds one clip; name a folder for them with -o")
        if not self._started and self._output:
            temporary = self.enter_context(replacing(self._output))
            self._file = self.enter_context(formats.open_output(temporary, self._format))
        elif not self._started and self._format == "csv":
            print(formats.CSV_HEADER, end="")
        self._started = True
        source = f"{printable(reading.source)}\t" if self._named else ""
        print(source + formats.render(reading, self._format), end="", file=self._file, flush=self._file is None)
