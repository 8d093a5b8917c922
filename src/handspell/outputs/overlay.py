"""Photos and videos with the hands, their labels and the text drawn on."""

import os
from contextlib import ExitStack
from pathlib import Path
from types import TracebackType

import cv2
import PIL.Image

from handspell.core import Floats, Frame, HandspellError, Image, Update
from handspell.core.files import replacing
from handspell.core.landmarks import BONES, spread
from handspell.outputs.lettering import lettering
from handspell.outputs.video import CODECS, VideoWriter

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff")
_DIGIT_COLOURS = ((230, 159, 0), (86, 180, 233), (0, 200, 140), (240, 228, 66), (230, 120, 190))
_KNOWN, _UNKNOWN, _CAPTION = (0, 114, 178), (95, 95, 95), (20, 20, 20)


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
    size = max(11, min(picture.shape[:2]) // 18)
    for hand in update.hands:
        best = update.candidates[hand.id][:1]
        colour = _KNOWN if best else _UNKNOWN
        x1, y1, x2, y2 = (
            round(edge) + margin * size // 3 for edge, margin in zip(hand.box, (-1, -1, 1, 1), strict=True)
        )
        if hand.jointed:
            draw_skeleton(picture, hand.points)
        cv2.rectangle(picture, (x1, y1), (x2, y2), colour, max(1, size // 12))
        tag = lettering(f"{best[0][0]} {best[0][1]:.0%}" if best else "?", size, colour)
        paste(picture, tag, x1, y1 - len(tag))
    draw_caption(picture, update.text)
    return picture


def draw_caption(picture: Image, text: str) -> None:
    """Write at the foot of a picture. Where the text is too long, its end stays in view."""
    height, width = picture.shape[:2]
    size = max(14, min(width, height) // 14)
    if text:
        caption = lettering(text[-120:], size, _CAPTION)[:, -width:]
        paste(picture, caption, (width - caption.shape[1]) // 2, height - len(caption) - size // 4)


def paste(picture: Image, patch: Image, x: int, y: int) -> None:
    """Put a patch as near to (x, y) as keeps it inside the picture."""
    patch = patch[: picture.shape[0], : picture.shape[1]]
    height, width = patch.shape[:2]
    x, y = min(max(x, 0), picture.shape[1] - width), min(max(y, 0), picture.shape[0] - height)
    picture[y : y + height, x : x + width] = patch


def save_picture(picture: Image, path: Path) -> None:
    """Write a picture in the format that its suffix names."""
    with replacing(path) as temporary:
        PIL.Image.fromarray(picture).save(temporary)


class Overlay(ExitStack):
    """Writes an annotated photo or video: `with Overlay(path) as overlay: reader.read(source, watch=overlay.draw)`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__()
        self._path = Path(path)
        suffix, suffixes = self._path.suffix.lower(), (*PICTURE_SUFFIXES, *CODECS)
        if suffix not in suffixes:
            raise HandspellError(f"{path}: an overlay's name must end in one of {', '.join(suffixes)}")
        self._video = self.enter_context(VideoWriter(self._path)) if suffix in CODECS else None
        self._picture: Image | None = None
        self.push(self._save)

    def draw(self, frame: Frame, update: Update) -> None:
        """Add one frame."""
        picture = annotate(frame.image, update)
        if self._video:
            self._video.write(picture, frame.time)
        elif self._picture is None:
            self._picture = picture
        else:
            raise HandspellError(f"{self._path}: the overlay of a video must be a video; end its name in .mp4")

    def _save(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        if error is None and self._picture is not None:
            save_picture(self._picture, self._path)
