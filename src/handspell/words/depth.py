"""Kinect-style recordings: a table of joints, and 16-bit depth frames. docs/words.md gives the format."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from handspell.core import Cutout, InputError
from handspell.hands.cutouts import cut_out, nearness
from handspell.media.delimited import parse_number, read_columns
from handspell.words.signing import MAX_SECONDS, TOO_LONG, Signing, bridged, evenly, roles

JOINTS = "joints.csv"
_POSITIONS = [f"{joint}_{axis}" for joint in ("head", "right_hand", "left_hand") for axis in "xyz"]
_COLUMNS = {name: (name.replace("_", ""),) for name in ("time", "depth", *_POSITIONS, "focal")}
_FACE = 0.2  # Metres.
_REACH = 0.115  # Metres from the hand's joint within which a pixel is of the hand.
_KINECT_FOCAL = 365.5 / 512  # In the picture's widths.


def read_depth_recording(table: Path) -> Signing:
    """The signing in a joints.csv, with the pixels of the frames that it names."""
    if not table.is_file():
        raise InputError(f"a depth recording's folder must hold {JOINTS}")
    needed, files, numbers = ["time", "depth", *_POSITIONS], [], []
    for line, cells in read_columns(table, _COLUMNS, needed, ", ".join(needed)):
        try:
            given = [parse_number(cells[key]) if cells.get(key) else np.nan for key in (*_POSITIONS, "focal")]
            numbers.append([parse_number(cells["time"]), *given])
        except ValueError as error:
            raise InputError(f"{table}, line {line}: {error}") from None
        files.append(table.parent / cells["depth"].replace("\\", "/"))
        if len(files) > 240 * MAX_SECONDS:
            raise InputError(TOO_LONG)
    times, joints, focals = np.split(np.reshape(numbers, (-1, 11)), [1, 10], axis=1)
    joints = joints.reshape(-1, 3, 3)
    if not len(heads := joints[np.isfinite(joints[:, 0]).all(axis=1), 0]):
        raise InputError("it has no head to measure places from")
    stamps, places = evenly(times[:, 0], (joints[:, 1:] - np.median(heads, axis=0)) * (1, -1, 1) / _FACE)
    order, kept, left = roles(places, np.full((len(places), 2), 0.5))
    places, stamps, hand = places[kept][:, order], stamps[kept], joints[:, 1 + order[0]]
    places[:, 0] = bridged(places[:, 0])

    def cut(frame: int) -> Cutout | None:
        row = int(np.nanargmin(np.abs(times[:, 0] - stamps[frame]) + 0 * hand.sum(axis=1)))
        cutout = _hand_in(files[row], hand[row], float(focals[row, 0]))
        return cutout.mirrored() if cutout and left else cutout

    signing = Signing(places, depth=True)
    return replace(signing.mirrored() if left else signing, cut=cut)


def _hand_in(file: Path, joint: np.ndarray, focal: float) -> Cutout | None:
    content = np.fromfile(file, np.uint8) if file.is_file() else np.zeros(0, np.uint8)
    millimetres = cv2.imdecode(content, cv2.IMREAD_UNCHANGED) if content.size else None
    if millimetres is None or millimetres.dtype != np.uint16 or millimetres.ndim != 2:
        raise InputError(f"its frame {file.name} is missing, or is not a 16-bit grey picture")
    height, width = millimetres.shape
    rows, columns = np.ogrid[:height, :width]
    depths = millimetres / 1000
    scale = depths / (focal if focal > 0 else _KINECT_FOCAL * width)
    apart = ((columns + 0.5 - width / 2) * scale - joint[0]) ** 2 + ((height / 2 - rows - 0.5) * scale - joint[1]) ** 2
    mask = (apart + (depths - joint[2]) ** 2 < _REACH**2).view(np.uint8)
    found = cut_out(mask, nearness(millimetres, mask))
    return found[0] if found else None
