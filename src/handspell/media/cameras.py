"""Cameras as streams of frames."""

import re
import time
from collections.abc import Iterator

import cv2

from handspell.core import Frame, InputError


def camera_index(source: str) -> int | None:
    """The N of `camera:N`, or None for any other source."""
    match = re.fullmatch(r"camera:(\d{1,3})", source)
    return int(match[1]) if match else None


def camera_frames(index: int) -> Iterator[Frame]:
    """Yield a camera's frames, timed by the clock, until it stops or the caller does."""
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # One clear line beats its back ends' several.
    camera = cv2.VideoCapture(index)
    try:
        camera.set(cv2.CAP_PROP_BUFFERSIZE, 1)  # A slow reader gets fresh frames, not a backlog.
        delivered, image = camera.read()
        if not delivered:
            raise InputError(f"camera:{index}: no picture; check that it is connected, allowed, and not in use")
        start = time.monotonic()
        while delivered:
            yield Frame(cv2.cvtColor(image, cv2.COLOR_BGR2RGB), time.monotonic() - start)  # type: ignore[arg-type]
            delivered, image = camera.read()
    finally:
        camera.release()
