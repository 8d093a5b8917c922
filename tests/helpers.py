"""Files and synthetic signers for the tests."""

import shutil
from fractions import Fraction

import av
import numpy as np

from handspell import Hand, load_model
from handspell.media.videos import Video
from handspell.notation import bundled_description, load_description
from handspell.spelling.options import Options
from handspell.spelling.transcriber import transcribe
from handspell.synth.performance import Signer, Style, film

COLUMNS = [f"{axis}{joint}" for joint in range(21) for axis in "xy"]
# The command line, as it is in the base install.
WITHOUT_TRAIN = """
import sys
from importlib.machinery import PathFinder

hidden, find = {"torch", "torchvision", "timm", "lightning", "onnx", "optuna", "ray"}, PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in hidden else find(name, *rest)
from handspell.cli import main

main()
"""
STEADY = Style(variety=0.3)


def frames_of(path):
    with Video(path) as video:
        return [(frame.time, frame.image) for frame in video.frames()]


def write_video(path, frames, codec="h264", turn=0):
    """Encode (time, RGB picture) pairs. `turn` is what a phone would note, in degrees anticlockwise."""
    tick = Fraction(1, 1000)
    options = {"h264": {"preset": "ultrafast", "crf": "16"}, "vp9": {"deadline": "realtime", "cpu-used": "8"}}
    with av.open(path, "w") as container:
        height, width = (side // 2 * 2 for side in frames[0][1].shape[:2])
        stream = container.add_stream(codec, 30, options[codec], time_base=tick, width=width, height=height)
        if turn:
            stream.set_display_rotation(turn)
        for time, image in frames:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            frame.pts, frame.time_base = round(time * 1000), tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def copy_photos(source, target, labels, count, skip=0):
    """A folder for each label, with some of its photos."""
    for label in labels:
        (target / label).mkdir(parents=True)
        for photo in sorted((source / label).iterdir())[skip:][:count]:
            shutil.copy(photo, target / label)
    return target


def bundled(name):
    return load_description(bundled_description(name))


def perform(description, labels, seed=0, style=STEADY, rate=30):
    """The landmarks, in pixels, of a synthetic signer who makes some signs."""
    rng = np.random.default_rng(seed)
    track = film(Signer(rng, takes=4).perform([description.signs[label][0] for label in labels], style, rate), rng)
    return [(time, 100 * points + (300, 300, 0)) for time, points in zip(track.times, track.points, strict=True)]


def read_points(model, frames, rightness=1.0, **options):
    model = load_model(model) if isinstance(model, str) else model
    sightings = [(time, [] if points is None else [Hand(points, rightness)]) for time, points in frames]
    return transcribe(model, Options(**options), sightings).finish("synthetic")


def write_table(path, clips):
    """A landmark table of (clip, label, signer, frames)."""
    rows = [["clip", "label", "signer", "time", *COLUMNS]]
    for *names, frames in clips:
        rows += [[*names, f"{time:.3f}", *(f"{n:.2f}" for n in points[:, :2].ravel())] for time, points in frames]
    path.write_text("".join(",".join(row) + "\n" for row in rows), encoding="utf-8")
    return path
