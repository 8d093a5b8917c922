"""Photos and videos with the hands, their labels and the text drawn on."""

from __future__ import annotations

import os
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Self

import cv2
import PIL.Image

from handspell.core import Floats, Frame, HandspellError, Image, Update
from handspell.core.files import replacing
from handspell.core.landmarks import BONES, spread
from handspell.outputs.lettering import lettering

if TYPE_CHECKING:
    from av import VideoStream
    from av.container import OutputContainer

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff")
_CODECS = {".mp4": "h264", ".mov": "h264", ".mkv": "h264", ".webm": "vp9"}
_FAST = {"h264": {"preset": "veryfast"}, "vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "32", "b": "0"}}
_DIGIT_COLOURS = ((230, 159, 0), (86, 180, 233), (0, 200, 140), (240, 228, 66), (230, 120, 190))
_KNOWN, _UNKNOWN, _CAPTION = (0, 114, 178), (95, 95, 95), (20, 20, 20)
_TICK = Fraction(1, 1000)


def draw_skeleton(image: Image, points: Floats) -> None:
    """Draw one hand onto a picture."""
    width = max(1, round(float(spread(points)) / 22))
    joints = [(round(x), round(y)) for x, y in points[:, :2].tolist()]
    for number, (parent, joint) in enumerate(BONES):
        cv2.line(image, joints[parent], joints[joint], _DIGIT_COLOURS[number // 4], width, cv2.LINE_AA)
    for joint_place in joints:
        cv2.circle(image, joint_place, width, (255, 255, 255), -1, cv2.LINE_AA)


def annotate(image: Image, update: Update) -> Image:
    """A copy of a picture with the hands, their labels and the text drawn on."""
    picture = image.copy()
    height, width = picture.shape[:2]
    size = max(11, min(width, height) // 18)
    for hand in update.hands:
        best = update.candidates[hand.id][:1]
        colour = _KNOWN if best else _UNKNOWN
        x1, y1, x2, y2 = (
            round(edge) + margin * size // 3 for edge, margin in zip(hand.box, (-1, -1, 1, 1), strict=True)
        )
        draw_skeleton(picture, hand.points)
        cv2.rectangle(picture, (x1, y1), (x2, y2), colour, max(1, size // 12))
        tag = lettering(f"{best[0][0]} {best[0][1]:.0%}" if best else "?", size, colour)
        _paste(picture, tag, x1, y1 - len(tag))
    if update.text:
        caption = lettering(update.text[-120:], size * 4 // 3, _CAPTION)[:, -width:]  # The newest text stays in view.
        _paste(picture, caption, (width - caption.shape[1]) // 2, height - len(caption) - size // 3)
    return picture


def _paste(picture: Image, patch: Image, x: int, y: int) -> None:
    """Put a patch as near to (x, y) as keeps it inside the picture."""
    patch = patch[: picture.shape[0], : picture.shape[1]]
    height, width = patch.shape[:2]
    x, y = min(max(x, 0), picture.shape[1] - width), min(max(y, 0), picture.shape[0] - height)
    picture[y : y + height, x : x + width] = patch


class Overlay:
    """Writes an annotated photo or video: `with Overlay(path) as overlay: reader.read(source, watch=overlay.draw)`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path)
        self._suffix = self._path.suffix.lower()
        if self._suffix not in (*PICTURE_SUFFIXES, *_CODECS):
            raise HandspellError(
                f"{path}: an overlay's name must end in one of {', '.join((*PICTURE_SUFFIXES, *_CODECS))}"
            )
        self._open = ExitStack()
        self._video: tuple[OutputContainer, VideoStream] | None = None
        self._picture: Image | None = None
        self._tick = -1

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error is None and self._picture is not None:
            with replacing(self._path) as temporary:
                PIL.Image.fromarray(self._picture).save(temporary)
        if error is None and self._video:
            self._video[0].mux(self._video[1].encode(None))
        self._open.__exit__(kind, error, trace)

    def draw(self, frame: Frame, update: Update) -> None:
        """Add one frame."""
        picture = annotate(frame.image, update)
        if self._suffix in _CODECS:
            self._encode(picture, frame.time)
        elif self._picture is None:
            self._picture = picture
        else:
            raise HandspellError(f"{self._path}: the overlay of a video must be a video; end its name in .mp4")

    def _encode(self, picture: Image, time: float) -> None:
        import av  # Late, so that photos never wait for it.

        if self._video is None:
            temporary = self._open.enter_context(replacing(self._path))
            container = self._open.enter_context(av.open(temporary, "w"))
            codec = _CODECS[self._suffix]
            height, width = (side + side % 2 for side in picture.shape[:2])  # The codecs need even sides.
            stream = container.add_stream(codec, 30, _FAST[codec], time_base=_TICK, width=width, height=height)
            assert isinstance(stream, av.VideoStream)
            stream.codec_context.pix_fmt = "yuv420p"
            self._video = container, stream
        container, stream = self._video
        frame = av.VideoFrame.from_ndarray(picture, "rgb24")
        self._tick = max(round(time / _TICK), self._tick + 1)
        frame.pts, frame.time_base = self._tick, _TICK
        container.mux(stream.encode(frame))
