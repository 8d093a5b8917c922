"""The one way that photos are decoded."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TypeAlias

import numpy as np
import PIL.Image
import PIL.ImageOps

from handspell.core import Image, InputError

Picture: TypeAlias = np.ndarray | PIL.Image.Image

PHOTO_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp", ".tif", ".tiff", ".avif", ".heic", ".heif", ".hif"}
)
MAX_PIXELS = 170_000_000
_FORMATS = ["JPEG", "PNG", "WEBP", "BMP", "TIFF", "AVIF", "GIF"]
_BACKDROP = (128, 128, 128)


@dataclass(frozen=True, eq=False)
class Photo:
    """A decoded photo, turned upright."""

    image: Image
    shrink: float = 1.0
    """Multiply positions in `image` by this to get positions in the photo at its full size."""


def read_photo(path: Path, enough: int | None = None) -> Photo:
    """Decode a photo. A JPEG is decoded at a fraction of its size if its short side then still has `enough` pixels."""
    return decode_photo(path, str(path), enough)


def read_mask(path: Path, image: Image) -> Image:
    """The mask of a picture, at that picture's size: 255 where the file is bright or, if it holds 0 and 1, is 1."""
    shades = read_photo(path).image.max(axis=2)
    shades = np.asarray(PIL.Image.fromarray(shades).resize(image.shape[1::-1], PIL.Image.Resampling.BILINEAR))
    mask: Image = (shades > shades.max() / 2) * np.uint8(255)
    return mask


def decode_photo(file: Path | BinaryIO, name: str, enough: int | None = None, most: int = MAX_PIXELS) -> Photo:
    """As `read_photo`, from anywhere. `name` is for messages, and `most` the limit on pixels."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow warns of odd metadata, and of sizes that MAX_PIXELS allows.
            picture = _open(file)
        with picture:
            width, height = picture.size
            if width * height > most:
                raise InputError(f"{name}: {width}x{height} is over the limit of {most:,} pixels")
            if enough:
                picture.draft(None, (enough, enough))
            shrink = width / picture.width
            PIL.ImageOps.exif_transpose(picture, in_place=True)
            return Photo(to_rgb(picture), shrink)
    except PIL.UnidentifiedImageError as error:
        raise InputError(f"{name}: not a photo in a known format") from error
    except PIL.Image.DecompressionBombError as error:
        raise InputError(f"{name}: over the limit of {most:,} pixels") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or f"damaged photo ({' '.join(str(error).split())})"
        raise InputError(f"{name}: {cause}") from error


def _open(file: Path | BinaryIO) -> PIL.Image.Image:
    try:
        return PIL.Image.open(file, formats=_FORMATS)
    except PIL.UnidentifiedImageError:
        import pillow_heif  # Late, because most runs never need it.

        pillow_heif.register_heif_opener()
        return PIL.Image.open(file, formats=["HEIF"])


def to_rgb(picture: PIL.Image.Image) -> Image:
    """Any of Pillow's modes as 8-bit RGB."""
    if picture.mode.startswith(("I", "F")):
        # Pillow would clip deep greys at 255. Scaling by the peak also serves 10- and 12-bit data in 16-bit files.
        grey = np.nan_to_num(np.asarray(picture, dtype=np.float32)).clip(min=0)
        picture = PIL.Image.fromarray((grey * (255 / (grey.max() or 1))).round().astype(np.uint8))
    if picture.has_transparency_data:
        # Whatever colours lie hidden under transparent pixels must not be seen.
        backdrop = PIL.Image.new("RGBA", picture.size, _BACKDROP)
        picture = PIL.Image.alpha_composite(backdrop, picture.convert("RGBA"))
    return np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))


def as_image(array: Picture) -> Image:
    """Check a caller's picture, which may be grey, RGB or RGBA, and return it as RGB."""
    if isinstance(array, PIL.Image.Image):
        return to_rgb(PIL.ImageOps.exif_transpose(array))
    channels = array.shape[2] if array.ndim == 3 else 1
    if array.dtype != np.uint8 or array.ndim not in (2, 3) or channels not in (1, 3, 4) or array.size == 0:
        raise InputError(f"expected a uint8 RGB picture shaped (height, width, 3), got {array.dtype} {array.shape}")
    if channels == 3:
        return np.ascontiguousarray(array)
    return to_rgb(PIL.Image.fromarray(array.reshape(array.shape[:2]) if channels == 1 else array))
