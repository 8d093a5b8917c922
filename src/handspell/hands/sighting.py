"""The hands in a file."""

from dataclasses import replace
from pathlib import Path

from handspell.core import Hand, Sighting
from handspell.core.pace import LOOKS_PER_SECOND
from handspell.hands.finder import Finder
from handspell.hands.tracker import Tracker
from handspell.media.folders import is_photo
from handspell.media.photos import read_photo

_ENOUGH_PIXELS = 900  # On the short side: a far hand still gets more than the networks can use.


def hands_in_photo(finder: Finder, path: Path) -> list[Hand]:
    """The hands in a photo, in the pixels of the upright photo at its full size."""
    photo = read_photo(path, _ENOUGH_PIXELS)
    return [replace(hand, points=hand.points * photo.shrink) for hand in finder.find(photo.image)]


def hands_in_file(finder: Finder, path: Path) -> list[Sighting]:
    """Every sighting in a photo or a clip."""
    if is_photo(path):
        return [(0.0, hands_in_photo(finder, path))]
    from handspell.media.videos import Video  # Late, so that photos never wait for FFmpeg to load.

    tracker = Tracker(finder)
    with Video(path, threads=1) as video:
        return [(frame.time, tracker.track(frame) or []) for frame in video.frames(LOOKS_PER_SECOND)]
