"""Signings from videos and .pose files, alone or as labelled recordings."""

import os
import struct
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from handspell.core import Box, Cutout, Floats, Hand, InputError
from handspell.core.labels import clean_label
from handspell.datasets import load_dataset
from handspell.hands.faces import find_face
from handspell.hands.sighting import Sight, with_cutout
from handspell.media.folders import VIDEO_SUFFIXES, files_in, is_photo
from handspell.media.videos import Video
from handspell.methods.interface import Progress
from handspell.runtime.engine import cores
from handspell.runtime.parallel import in_order
from handspell.words.depth import JOINTS, read_depth_recording
from handspell.words.signing import MAX_SECONDS, TOO_LONG, Signing

SUFFIXES = VIDEO_SUFFIXES | {".pose"}
_MAX_POSE_BYTES = 200_000_000
_FACE_EVERY = 0.3  # Seconds. A hand often hides the face, so several looks are taken.


def read_signing(source: str | os.PathLike[str], workers: int = 1) -> Signing:
    """The one word in a video, a .pose file, or a depth recording's folder."""
    path = Path(source)
    if not path.exists():
        raise InputError(f"{path}: no such file")
    if is_photo(path):
        raise InputError(f"{path}: a word moves, so it needs a video and not a photo")
    try:
        if path.is_dir() or path.name.lower() == JOINTS:
            return read_depth_recording(path / JOINTS if path.is_dir() else path)
        return _from_pose(path) if path.suffix.lower() == ".pose" else _from_video(path, workers)
    except InputError as error:
        raise InputError(
            str(error) if str(error).startswith(str(path.parent / path.name)) else f"{path}: {error}"
        ) from None


def read_recordings(
    location: str | os.PathLike[str], progress: Progress | None = None
) -> tuple[list[tuple[str, Signing]], list[str]]:
    """(word, signing) pairs, and what had to be left out. Words come from labels.csv, subfolders, or files' names."""
    folder = Path(location)
    if folder.is_dir() and not (folder / "labels.csv").is_file():
        files = [
            (clean_label(p.stem if p.parent == folder else p.relative_to(folder).parts[0]), p)
            for p in files_in(folder, SUFFIXES)
        ]
        problems = []
    else:
        dataset = load_dataset(folder)
        files, problems = [(sample.label, sample.path) for sample in dataset.samples if sample.path], dataset.problems
    if not files:
        raise InputError(f"{folder}: no videos or .pose files in it")
    recordings = []
    results = in_order(lambda each: read_signing(each[1], cores()), files, cores())
    for done, ((word, _), result) in enumerate(zip(files, results, strict=True), start=1):
        if isinstance(result, InputError):
            problems.append(str(result))
        else:
            recordings.append((word, result))
        if progress:
            progress(done / len(files))
    return recordings, problems


def _from_video(path: Path, workers: int) -> Signing:
    track, times, seen, faces, next_look = Sight(workers).tracker(), [], [], list[Box](), 0.0
    with Video(path) as video:
        for frame in video.frames():
            if frame.time > MAX_SECONDS or (video.duration or 0) > MAX_SECONDS:
                raise InputError(TOO_LONG)
            if (hands := track(frame)) is not None:
                times.append(frame.time)
                seen.append(hands)
            if frame.time >= next_look and len(faces) < 7:
                next_look, faces = frame.time + _FACE_EVERY, faces + [face for face in [find_face(frame.image)] if face]
    if not any(seen):
        raise InputError("no hand was found in it")
    if not faces:
        raise InputError("no face was found in it, and places are measured from the face")
    points = np.full((len(seen), max(map(len, seen)), 21, 3), np.nan)
    for row, hands in zip(points, seen, strict=True):
        row[: len(hands)] = np.reshape([hand.points for hand in hands], (-1, 21, 3))
    x1, y1, x2, y2 = np.median(faces, axis=0)
    signing, stamps, left = Signing.with_sources(np.array(times), points, (x1, y1, x2, y2))

    def cut(frame: int) -> Cutout | None:
        assert signing.points is not None
        own = signing.points[frame, 0] * (-1 if left else 1, 1, 1) * (y2 - y1) + ((x1 + x2) / 2, (y1 + y2) / 2, 0)
        with Video(path) as again:
            image = next(each.image for each in again.frames() if each.time >= stamps[frame] - 0.02)
        cutout = with_cutout(image, Hand(own)).cutout
        return cutout.mirrored() if cutout and left else cutout

    return replace(signing, cut=cut)


def _from_pose(path: Path) -> Signing:
    from pose_format import Pose  # Late, because most runs never need it.

    if path.stat().st_size > _MAX_POSE_BYTES:
        raise InputError(f"over the limit of {_MAX_POSE_BYTES:,} bytes")
    try:
        pose = Pose.read(path.read_bytes())
        data = np.where(np.asarray(pose.body.confidence)[:, 0, :, None] > 0, np.asarray(pose.body.data)[:, 0], np.nan)
        data, step = np.pad(data, ((0, 0), (0, 0), (0, 3 - data.shape[2]))), 1 / pose.body.fps
    except (struct.error, ValueError, TypeError, IndexError, ArithmeticError, NotImplementedError, EOFError) as error:
        raise InputError("not a .pose file that can be read") from error
    names = [(part.name.lower(), point.lower()) for part in pose.header.components for point in part.points]
    parts = [
        part.name.lower() for part in pose.header.components if "hand" in part.name.lower() and len(part.points) == 21
    ]
    hands = data[
        :,
        np.array([[n for n, (part, _) in enumerate(names) if part == each] for each in parts], dtype=int).reshape(
            -1, 21
        ),
    ]
    if any(part.endswith("_landmarks") for part in parts):
        hands[..., 2] *= pose.header.dimensions.width  # MediaPipe's x and y are stored in pixels, but not its z.
    return Signing.of(np.arange(len(data)) * step, hands, _face_in(data, names))


def _face_in(data: Floats, names: Sequence[tuple[str, str]]) -> Box:
    """From the face's own points, or else from the nose and shoulders."""

    def usual(wanted: list[int]) -> Floats:
        chosen = data[:, wanted, :2]
        whole = chosen[np.isfinite(chosen).all(axis=(1, 2))]
        middle: Floats = np.median(whole, axis=0) if whole.size else np.zeros((0, 2))
        return middle

    if len(face := usual([n for n, (part, _) in enumerate(names) if "face" in part])):
        return face[:, 0].min(), face[:, 1].min(), face[:, 0].max(), face[:, 1].max()
    body = [
        n for n, (part, point) in enumerate(names) if "world" not in part and (point == "nose" or "shoulder" in point)
    ]
    if len(marks := usual(body)) != 3:
        raise InputError("it has no face to measure places from")
    (x, y), half = marks[0], 0.28 * float(np.linalg.norm(marks[1] - marks[2]))
    return x - half, y - 1.2 * half, x + half, y + 0.8 * half
