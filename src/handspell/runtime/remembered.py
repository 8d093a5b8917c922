"""Arrays that take a while to work out, kept in the user's cache."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from zipfile import BadZipFile

import numpy as np

from handspell.core.files import replacing
from handspell.runtime.downloads import cache_folder


def remembered(folder: str, key: object, make: Callable[[], Sequence[np.ndarray]]) -> list[np.ndarray]:
    """What `make` gave the last time that `key` printed the same. A cache that cannot be used costs only time."""
    stored = cache_folder() / folder / f"{hashlib.sha256(ascii(key).encode()).hexdigest()[:32]}.npz"
    with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(stored, allow_pickle=False) as file:
        return [file[name] for name in file.files]
    arrays = list(make())
    with suppress(OSError), replacing(stored) as temporary:
        np.savez(temporary, *arrays)
    return arrays
