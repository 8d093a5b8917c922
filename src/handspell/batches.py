"""Reading many files: in order, on all cores or a cluster, and going on after an interruption."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TypeAlias

from handspell.core import InputError, Reading
from handspell.media.folders import is_photo
from handspell.runtime.cluster import spread
from handspell.runtime.engine import cores
from handspell.runtime.journal import Journal, stamp

Progress: TypeAlias = Callable[[float], None]
ReadFile: TypeAlias = Callable[[str, int, Progress], list[Reading]]
"""From a file's name, the number of threads at work, and a function that is told how much of the file is done."""

_PHOTOS_A_TASK = 16  # A photo takes hardly longer to read than to hand to a cluster.
_log = logging.getLogger(__name__)


def read_batch(
    read: ReadFile,
    inputs: Sequence[str | InputError],
    progress: Progress | None,
    cluster: str | None,
    journal: Journal | None,
) -> Iterator[Reading | InputError]:
    """Each input's readings, or its error."""
    # Each file is stamped before it is read, so one that changes meanwhile is read again next time.
    keys = {name: stamp(Path(name)) if journal else name for name in inputs if isinstance(name, str)}
    earlier = journal.earlier if journal else {}
    wanted = [name for name in inputs if isinstance(name, str) and keys[name] not in earlier]
    if skipped := sum(key in earlier for key in keys.values()):
        _log.warning("Resuming after %d files that were read before", skipped)
    tally = _Tally(len(wanted), progress)
    workers = 1 if cluster else min(cores(), len(wanted)) or 1
    work = partial(_read_far_away, read) if cluster else partial(tally.read, read, workers)
    try:
        with closing(spread(work, wanted, workers, cluster, weight=_weight)) as results:
            for name in inputs:
                if isinstance(name, InputError):
                    yield name
                elif keys[name] in earlier:
                    yield from map(Reading.from_fields, earlier[keys[name]])
                else:
                    result = next(results)
                    tally.add(1.0 if cluster else 0.0)
                    if journal and not isinstance(result, InputError):
                        journal.add(keys[name], [asdict(each) for each in result])
                    yield from [result] if isinstance(result, InputError) else result
    finally:
        tally.abandoned.set()
    if journal:
        journal.discard()


def _weight(name: str) -> float:
    return 1 / _PHOTOS_A_TASK if is_photo(Path(name)) else 1.0


def _read_far_away(read: ReadFile, name: str) -> list[Reading]:
    return read(name, 1, lambda share: None)


class _Tally:
    """How much of the work is done. Threads share it."""

    def __init__(self, files: int, progress: Progress | None) -> None:
        self._files, self._progress = files, progress
        self._done, self._counting = 0.0, threading.Lock()
        self.abandoned = threading.Event()

    def add(self, files: float) -> None:
        with self._counting:
            self._done += files
        if self._progress and files:
            self._progress(min(self._done / self._files, 1.0))

    def read(self, read: ReadFile, workers: int, name: str) -> list[Reading]:
        counted = 0.0

        def count(share: float) -> None:
            nonlocal counted
            if self.abandoned.is_set():
                raise InputError("reading was abandoned")  # Or Ctrl-C would wait for a long video to end.
            self.add(share - counted)
            counted = share

        try:
            return read(name, workers, count)
        finally:
            count(1.0)
