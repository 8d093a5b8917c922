"""Text as pixels. OpenCV's own fonts cannot be relied on beyond ASCII."""

import functools
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont

from handspell.core import Image

FONT = Path(__file__).parent / "font" / "MPLUS1p-subset.ttf"
_NOT_BUNDLED = re.compile("[^ -~\xa0-ſΑ-ωЀ-џҐґぁ-ゖァ-ー]")


@functools.lru_cache(maxsize=256)
def lettering(text: str, size: int, backdrop: tuple[int, int, int], ink: str = "white") -> Image:
    """A small picture of text on a colour."""
    font = PIL.ImageFont.truetype(_font_for("".join(sorted(set(_NOT_BUNDLED.findall(text))))), size)
    picture = PIL.Image.new("RGB", (round(font.getlength(text) + 0.6 * size), round(1.4 * size)), backdrop)
    PIL.ImageDraw.Draw(picture).text((0.3 * size, 0.68 * size), text, ink, font, anchor="lm")
    return np.asarray(picture)


@functools.lru_cache(maxsize=256)
def _font_for(characters: str) -> str:
    """The bundled font has Latin, Greek, Cyrillic and kana. For other scripts the system is asked, if it can be."""
    if characters and (matcher := shutil.which("fc-match")):
        pattern = ":scalable=true:color=false:charset=" + " ".join(f"{ord(each):x}" for each in characters)
        found = subprocess.run(
            [matcher, "--format=%{file}", pattern], capture_output=True, text=True, check=False
        ).stdout
        return found or str(FONT)
    return str(FONT)
