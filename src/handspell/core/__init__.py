"""The types that every other package shares. Positions are in pixels and times in seconds."""

from handspell.core.arrays import Floats, Image, Ints
from handspell.core.cutout import Cutout
from handspell.core.errors import DescriptionError, DownloadError, HandspellError, InputError, ModelError
from handspell.core.hand import Box, Exposure, Frame, Hand, Sighting, Track
from handspell.core.reading import Reading, Sign, Update, Word

__all__ = [
    "Box",
    "Cutout",
    "DescriptionError",
    "DownloadError",
    "Exposure",
    "Floats",
    "Frame",
    "Hand",
    "HandspellError",
    "Image",
    "InputError",
    "Ints",
    "ModelError",
    "Reading",
    "Sighting",
    "Sign",
    "Track",
    "Update",
    "Word",
]
