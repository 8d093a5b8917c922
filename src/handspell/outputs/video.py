"""Writing videos and GIFs, a frame at a time."""

from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from types import TracebackType

import numpy as np
import PIL.Image

from handspell.core import Image
from handspell.core.files import replacing
from handspell.core.pace import Pace

CODECS = {".mp4": "h264", ".mov": "h264", ".mkv": "h264", ".webm": "vp9", ".gif": "gif"}
_OPTIONS = {"h264": {"preset": "veryfast"}, "vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "32", "b": "0"}}
_TICK = Fraction(1, 1000)
_GIF_RATE = 15


class VideoWriter(ExitStack):
    """Use it in a `with` block. The file appears only if the block ends well, and had a frame."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._codec = CODECS[path.suffix.lower()]
        self._tick = -1
        self._pace = Pace(_GIF_RATE)
        self._palette: tuple[PIL.Image.Image, float] | None = None

    def write(self, picture: Image, time: float) -> None:
        """Add the frame for a time in seconds."""
        import av  # Late, so that photos never wait for it.

        gif = self._codec == "gif"
        if gif and not self._pace.due(time):
            return
        if self._tick < 0:
            self._container = self.enter_context(av.open(self.enter_context(replacing(self._path)), "w"))
            height, width = (side + (not gif) * (side % 2) for side in picture.shape[:2])  # Codecs need even sides.
            settings = {"time_base": _TICK, "width": width, "height": height, "pix_fmt": "pal8" if gif else "yuv420p"}
            stream = self._container.add_stream(self._codec, 30, _OPTIONS.get(self._codec), **settings)
            assert isinstance(stream, av.VideoStream)
            self._stream = stream
            self.push(self._flush)
        pixels = self._paletted(picture) if gif else picture
        frame = av.VideoFrame.from_ndarray(pixels, "pal8" if gif else "rgb24")  # type: ignore[arg-type]
        self._tick = max(round(time / _TICK), self._tick + 1)
        frame.pts, frame.time_base = self._tick, _TICK
        self._container.mux(self._stream.encode(frame))

    def _flush(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        if error is None:
            self._container.mux(self._stream.encode(None))

    def _paletted(self, picture: Image) -> tuple[Image, Image]:
        """Indices and ARGB colours. A palette is kept while it serves, so that only changes need be stored."""

        def error(paletted: PIL.Image.Image) -> float:
            return float(np.square(np.asarray(paletted.convert("RGB"), np.float32) - picture).mean())

        whole, undithered = PIL.Image.fromarray(picture), PIL.Image.Dither.NONE
        paletted = whole.quantize(palette=self._palette[0], dither=undithered) if self._palette else whole
        if not self._palette or error(paletted) > 2 * self._palette[1] + 2:
            paletted = whole.quantize(palette=whole.quantize(255), dither=undithered)
            self._palette = paletted, error(paletted)
        colours = np.zeros((256, 4), np.uint8)  # An entry that stays transparent stands for an unchanged pixel.
        listed = np.reshape(paletted.getpalette() or [], (-1, 3))[:255]
        colours[: len(listed)] = np.insert(listed, 0, 255, axis=1)
        return np.asarray(paletted), colours
