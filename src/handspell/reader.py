"""Reading signs from files, arrays and streams of frames."""

from __future__ import annotations

import math
import os
import time as clock
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import PIL.Image

from handspell.batches import read_batch
from handspell.core import Frame, Hand, InputError, Reading, Update
from handspell.core.pace import LOOKS_PER_SECOND
from handspell.hands.handedness import settle_handedness
from handspell.hands.optics import Segmenter
from handspell.hands.sighting import Sight
from handspell.media.cameras import camera_frames, camera_index
from handspell.media.folders import files_in, is_photo
from handspell.media.photos import Picture, as_image, read_photo
from handspell.media.tables import TABLE_SUFFIXES, read_table
from handspell.methods.interface import Progress
from handspell.methods.model import Model, load_model
from handspell.runtime.engine import precision
from handspell.runtime.journal import Journal
from handspell.runtime.model_file import checksum
from handspell.spelling.options import DecoderName, Options
from handspell.spelling.stills import candidates
from handspell.spelling.transcriber import Transcriber, transcribe

Location: TypeAlias = str | os.PathLike[str]
Watcher: TypeAlias = Callable[[Frame, Update], None]


class Stream:
    """Reads frames as they come. Get one from `Reader.stream`."""

    def __init__(self, model: Model, options: Options, sight: Sight) -> None:
        self._model = model
        self._track = sight.tracker()
        self._transcriber = Transcriber(model, options)
        self._opened = clock.monotonic()
        self._update = Update(-math.inf, (), {}, "")

    def push(self, image: Picture, time: float | None = None) -> Update:
        """Take the next RGB frame. `time` is in seconds; without it, the clock is used."""
        time = clock.monotonic() - self._opened if time is None else time
        if not self._update.time <= time < math.inf:
            raise InputError(f"frames must come in order of time, but {time} follows {self._update.time}")
        hands = self._take(Frame(as_image(image), time))
        if hands is None:
            self._update = replace(self._update, time=time)
        else:
            self._update = Update(time, tuple(hands), candidates(self._model, hands), *self._transcriber.so_far())
        return self._update

    def finish(self, source: str = "stream") -> Reading:
        """End the stream, and return all that was read from it."""
        return self._transcriber.finish(source)

    def _take(self, frame: Frame) -> list[Hand] | None:
        hands = self._track(frame)
        if hands is not None:
            self._transcriber.see(frame.time, hands)
        return hands


class Reader:
    """Reads signs with one model. Threads may share a reader, but not a stream."""

    def __init__(
        self,
        model: Model | Location = "asl",
        *,
        isolated: bool = Options.isolated,
        decoder: DecoderName = Options.decoder,
        hold: float = Options.hold,
        pause: float = Options.pause,
        segmenter: Segmenter | None = None,
    ) -> None:
        """`model` is a bundled name, a file or a `Model`. docs/reading.md explains the rest."""
        self.model = model if isinstance(model, Model) else load_model(model)
        self._options = Options(isolated, decoder, hold, pause)
        optics, self._segmenter = self.model.optics, segmenter
        self._optics = replace(optics, segmenter=optics.segmenter and (segmenter or optics.segmenter))

    def read(
        self, source: Location | Picture, watch: Watcher | None = None, progress: Progress | None = None
    ) -> Reading:
        """Read one photo, video, RGB array, or `camera:N` until Ctrl-C. `watch` is shown every frame as it is read."""
        if isinstance(source, np.ndarray | PIL.Image.Image):
            image = as_image(source)
            return self._read_picture("array", self._sight(1).find(image), lambda: Frame(image), watch)
        name = os.fspath(source)
        if Path(name).is_dir():
            raise InputError(f"{name}: a folder holds many inputs; use read_all")
        readings = self._read_file(name, 1, progress or (lambda _: None), watch)
        if len(readings) > 1:
            raise InputError(f"{name}: the table holds {len(readings)} clips; use read_all")
        return readings[0]

    def read_all(
        self,
        sources: Location | Iterable[Location],
        progress: Progress | None = None,
        *,
        cluster: str | None = None,
        resume: bool = False,
    ) -> Iterator[Reading | InputError]:
        """Read files, folders and tables, in order. A bad input yields its error, and the rest go on.

        The work is done on all cores, or on the Ray `cluster` at that address. With `resume`, results are kept until
        the last has been given, so the same call goes on where an interrupted one stopped. `progress` is called, from
        any thread, with the share of the work that is done.
        """
        inputs = expand([sources] if isinstance(sources, str | os.PathLike) else sources)
        journal = Journal("read", self._identity(), inputs) if resume else None
        return read_batch(self._read_file, inputs, progress, cluster, journal)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Reader, **asdict(self._options), segmenter=self._segmenter), (self.model,)  # For a cluster.

    def _identity(self) -> object:
        """All that a reading depends on, beside its file."""
        return checksum(asdict(self.model.manifest), self.model.arrays()), self._options, self._segmenter, precision()

    def stream(self) -> Stream:
        """Start reading frames of your own."""
        return Stream(self.model, self._options, self._sight(1))

    def _sight(self, workers: int) -> Sight:
        return Sight(workers, self._optics, expected=self._options.isolated)

    def _read_file(self, name: str, workers: int, count: Progress, watch: Watcher | None = None) -> list[Reading]:
        path, sight = Path(name), self._sight(workers)
        if (index := camera_index(name)) is not None:
            return [self._read_camera(name, index, watch)]
        if not path.exists():
            raise InputError(f"{name}: no such file")
        if path.suffix.lower() in TABLE_SUFFIXES:
            return self._read_table(path, count)
        if is_photo(path):
            hands = sight.in_photo(path)
            return [self._read_picture(name, hands, lambda: Frame(read_photo(path).image), watch)]
        from handspell.media.videos import Video  # Late, so that photos never wait for FFmpeg to load.

        with Video(path, threads=1 if workers > 1 else 0) as video:
            stream, duration = Stream(self.model, self._options, sight), video.duration
            for frame in video.frames(None if watch else LOOKS_PER_SECOND):
                _feed(stream, frame, watch)
                count(min(frame.time / duration, 1.0) if duration else 0.0)
        return [stream.finish(name)]

    def _read_picture(self, name: str, hands: list[Hand], frame: Callable[[], Frame], watch: Watcher | None) -> Reading:
        reading = transcribe(self.model, self._options, [(0.0, hands)]).finish(name)
        if watch:
            labels = {sign.hand: ((sign.label, sign.score),) if sign.label else () for sign in reading.signs}
            watch(
                frame(), Update(0.0, tuple(hands), {hand.id: labels.get(hand.id, ()) for hand in hands}, reading.text)
            )
        return reading

    def _read_camera(self, name: str, index: int, watch: Watcher | None) -> Reading:
        stream = self.stream()
        try:
            for frame in camera_frames(index):
                _feed(stream, frame, watch)
        except KeyboardInterrupt:
            pass  # That is how a camera's input ends.
        return stream.finish(name)

    def _read_table(self, path: Path, count: Progress) -> list[Reading]:
        if self._optics.pixels:
            raise InputError(f"{path}: this model looks at pixels, and a landmark table has none")
        clips = read_table(path)
        settled = settle_handedness([(clip.signer, clip.sightings) for clip in clips], self.model.right_hand_odds)
        readings = []
        for clip, sightings in zip(clips, settled, strict=True):
            readings.append(transcribe(self.model, self._options, sightings).finish(clip.name))
            count(len(readings) / len(clips))
        return readings


def _feed(stream: Stream, frame: Frame, watch: Watcher | None) -> None:
    if watch:
        watch(frame, stream.push(frame.image, frame.time))
    else:
        stream._take(frame)  # Nobody needs the text after each frame, so frames are scored in batches.


def expand(sources: Iterable[Location]) -> list[str | InputError]:
    """The inputs that some paths stand for: a folder for its photos and videos, or for an error if it has none."""
    inputs: list[str | InputError] = []
    for name in (os.fspath(source) for source in sources):
        if Path(name).is_dir():
            inputs += [str(path) for path in files_in(Path(name))] or [InputError(f"{name}: no photos or videos in it")]
        else:
            inputs.append(name)
    return inputs


def read(source: Location | Picture, model: Model | Location = "asl", *, isolated: bool = False) -> Reading:
    """Read one photo, video or RGB array. For many, or for more options, make a `Reader`."""
    return Reader(model, isolated=isolated).read(source)
