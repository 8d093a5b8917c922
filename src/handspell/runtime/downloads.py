"""Other people's networks and meshes, taken from pinned wheels on first use. Nothing in them is installed or run."""

import hashlib
import logging
import os
import subprocess
import sys
import tempfile
import threading
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from platformdirs import user_cache_path

from handspell.core import DownloadError
from handspell.core.files import replacing

# The files are the same in every platform's wheel, so one fixed tag serves all machines with one checksum.
_DOWNLOAD = "download --no-deps --only-binary=:all: --platform=manylinux_2_28_x86_64 --python-version=3.11"

_log = logging.getLogger(__name__)
_fetching = threading.Lock()


def cache_folder() -> Path:
    """Where everything that can be made again is kept."""
    return Path(os.environ.get("HANDSPELL_CACHE") or user_cache_path("handspell"))


@dataclass(frozen=True)
class Wheel:
    """A wheel, and the files that are kept from it."""

    purpose: str
    requirement: str
    megabytes: int
    sha256: str
    members: tuple[str, ...]

    def path(self, name: str) -> Path:
        """One of its files by its bare name, fetched first if need be."""
        chosen = os.environ.get("HANDSPELL_MODELS")
        folder = Path(chosen) if chosen else cache_folder() / "downloads"
        path = folder / name
        with _fetching:
            if not path.is_file():
                if chosen:
                    raise DownloadError(f"HANDSPELL_MODELS is set, but {path} is missing. {self._by_hand(folder)}")
                self._fetch(folder)
        return path

    def _fetch(self, folder: Path) -> None:
        source = f"{self.requirement}, {self.megabytes} MB, from your package index"
        _log.warning("Fetching %s once (%s) into %s", self.purpose, source, folder)
        with tempfile.TemporaryDirectory() as scratch:
            quietly = ["--disable-pip-version-check", "--no-input", "--retries=1"]
            command = [sys.executable, "-m", "pip", *_DOWNLOAD.split(), self.requirement, *quietly, "--dest", scratch]
            # Run in the scratch folder, where no pip.py of the user's can stand in for pip.
            failed = subprocess.run(command, capture_output=True, cwd=scratch, check=False).returncode
            wheel = next(Path(scratch).glob("*.whl"), None)
            if failed or wheel is None:
                raise DownloadError(f"Could not fetch {self.purpose}, and no copy is cached. {self._by_hand(folder)}")
            if hashlib.sha256(wheel.read_bytes()).hexdigest() != self.sha256:
                raise DownloadError(f"Your package index served {wheel.name} with the wrong SHA-256; it was not used.")
            with zipfile.ZipFile(wheel) as archive:
                for member in self.members:
                    with replacing(folder / PurePosixPath(member).name) as temporary:
                        temporary.write_bytes(archive.read(member))

    def _by_hand(self, folder: Path) -> str:
        files = ", ".join(PurePosixPath(member).name for member in self.members)
        return (
            f"On a connected machine run `pip {_DOWNLOAD} {self.requirement}`, unzip the wheel, and copy {files} "
            f"from under {os.path.commonpath(self.members)} into {folder}, or into any folder that you name in "
            "HANDSPELL_MODELS."
        )
