"""Videos as streams of upright frames with their real times."""

import logging
from collections.abc import Iterator
from pathlib import Path
from types import TracebackType
from typing import Self

import av
import cv2
from av.video.reformatter import VideoReformatter

from handspell.core import Frame, Image, InputError
from handspell.core.pace import Pace

MAX_PIXELS = 40_000_000
_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
_log = logging.getLogger(__name__)


class Video:
    """An open video file. Use it in a `with` block."""

    def __init__(self, path: Path, threads: int = 0) -> None:
        """`threads` is how many threads may decode; 0 means one a core."""
        self._path = path
        try:
            # A file may name others to play (a playlist does), but it must never send FFmpeg to the network.
            self._container = av.open(path, options={"protocol_whitelist": "file"})
        except av.FFmpegError as error:
            cause = error.strerror if isinstance(error, OSError) else "not a photo or video that can be decoded"
            raise InputError(f"{path}: {cause}") from error
        stream = self._container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            self._container.close()
            raise InputError(f"{path}: it has no video stream that can be decoded")
        if (pixels := stream.codec_context.width * stream.codec_context.height) > MAX_PIXELS:
            self._container.close()
            raise InputError(f"{path}: its frames of {pixels:,} pixels are over the limit of {MAX_PIXELS:,}")
        stream.codec_context.thread_type = "AUTO"
        stream.codec_context.thread_count = threads
        self._stream = stream
        self._reformatter = VideoReformatter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        self._container.close()

    @property
    def duration(self) -> float | None:
        """The length in seconds, if the file states it."""
        return self._container.duration / av.time_base if self._container.duration else None

    def frames(self, rate: float | None = None) -> Iterator[Frame]:
        """Yield the frames, the first at time 0; with `rate`, at most that many a second."""
        pace = Pace(rate) if rate else None
        origin: float | None = None
        time = -1.0
        for count, decoded in enumerate(self._decode()):
            # Only a bare elementary stream has no timestamps, and there the stated frame rate is all there is.
            stamp = count / float(self._stream.guessed_rate or 25) if decoded.time is None else decoded.time
            if origin is None:
                origin = stamp
            elif stamp - origin <= time:
                origin = stamp - time - 0.001  # The clock jumped back, as where two recordings were joined.
            time = stamp - origin
            if pace is None or pace.due(time):
                yield Frame(self._picture(decoded), time)
        if origin is None:
            raise InputError(f"{self._path}: no frame of it can be decoded")

    def _decode(self) -> Iterator[av.VideoFrame]:
        packets, damaged = 0, False
        try:
            for packet in self._container.demux(self._stream):
                packets += packet.size > 0
                try:
                    yield from self._stream.decode(packet)
                except av.InvalidDataError:
                    damaged = True
        except av.FFmpegError:
            damaged = True
        cut_short = "mp4" in self._container.format.name and packets < 0.9 * self._stream.frames
        if packets and (damaged or cut_short):
            _log.warning("%s: damaged or cut short; reading what is there", self._path)

    def _picture(self, decoded: av.VideoFrame) -> Image:
        # Some cameras store pixels that are not square; hands must have their true proportions.
        width = round(decoded.width * min(max(self._stream.sample_aspect_ratio or 1, 0.25), 4))
        image = self._reformatter.reformat(decoded, width=width, format="rgb24", threads=1).to_ndarray()
        turn = _TURNS.get(decoded.rotation % 360)
        return image if turn is None else cv2.rotate(image, turn)  # type: ignore[return-value]
