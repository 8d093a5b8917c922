"""The timings of docs/results.md: `python benchmarks/speed.py [PART]...`, on a quiet machine.

Each is of a whole process with default settings. PEER_PYTHON names a Python that has mediapipe==0.10.21, and the
baseline script, peer.py, lies beside the recordings' folder.
"""

import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import av
from common import DATA, HANDSPELL, measure, row, run_parts

import handspell
from handspell.media.folders import files_in
from handspell.notation import bundled_description
from handspell.runtime.networks import network_path


def against_peer(name: str, model: str) -> None:
    files = files_in(DATA / name)
    peer = measure(os.environ["PEER_PYTHON"], DATA.parent / "peer.py", "speed", *files)[0]
    cells = []
    for asked in ("", "f32"):
        measure(*HANDSPELL, "read", *files[:2], "-m", model, HANDSPELL_PRECISION=asked)  # Compiles the networks.
        ours = measure(*HANDSPELL, "read", *files, "-m", model, HANDSPELL_PRECISION=asked)[0]
        cells.append(f"{ours:.1f} s, {peer / ours:.1f}x")
    row(name, len(files), f"{peer:.1f} s", *cells)


def video() -> None:
    """against MediaPipe (files, MediaPipe, handspell by default, handspell in f32)"""
    against_peer("jsl-spelling", "jsl")
    against_peer("asl-spelling", "asl")


def photos() -> None:
    """against MediaPipe"""
    for name in ("nus2", "hagrid-crops", "asl-boxes-yolo"):
        against_peer(name, "gestures")


def start() -> None:
    """one photo from a cold process, median of seven; and the same photo in a running Python"""
    photo = DATA / "jsl-photos" / "a.jpg"
    row("command", f"{statistics.median(measure(*HANDSPELL, 'read', photo, '-m', 'jsl')[0] for _ in range(7)):.2f} s")
    reader, times = handspell.Reader("jsl"), []
    for _ in range(21):
        began = time.perf_counter()
        reader.read(photo)
        times.append(time.perf_counter() - began)
    row("`Reader.read`", f"{1000 * statistics.median(times):.0f} ms")


def memory() -> None:
    """one real clip, scaled to 1080p and repeated for one minute and for ten"""
    with tempfile.TemporaryDirectory() as folder:
        with av.open(DATA / "jsl-spelling" / "yakisoba.mp4") as source, av.open(f"{folder}/once.mp4", "w") as target:
            stream = target.add_stream("h264", rate=30, width=1920, height=1080, options={"preset": "veryfast"})
            for count, frame in enumerate(source.decode(video=0), start=1):
                frame.pts, frame.time_base = count, 1 / stream.codec_context.framerate
                target.mux(stream.encode(frame))
            target.mux(stream.encode(None))
        for minutes in (1, 10):
            Path(folder, "list.txt").write_text("file once.mp4\n" * round(1800 * minutes / count))
            with av.open(f"{folder}/list.txt", format="concat") as source, av.open(f"{folder}/long.mp4", "w") as target:
                stream = target.add_stream_from_template(source.streams.video[0])
                for packet in (packet for packet in source.demux() if packet.size):
                    packet.stream = stream
                    target.mux(packet)
            seconds, peak = measure(*HANDSPELL, "read", f"{folder}/long.mp4", "-m", "jsl")
            row(f"{minutes} min", f"{seconds:.0f} s", f"{peak:.0f} MB")


def teaching() -> None:
    """`handspell teach` with no landmarks cached"""
    with tempfile.TemporaryDirectory() as folder:
        few = Path(folder, "few")
        for photo in (photo for label in "abcdefghij" for photo in files_in(DATA / "nus2" / label)[:5]):
            (few / photo.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copy(photo, few / photo.parent.name)
        own = {"HANDSPELL_CACHE": folder, "HANDSPELL_MODELS": str(network_path("hand_landmark_full").parent)}
        measure(*HANDSPELL, "read", few, **own)  # Compiles the networks.
        cases = {"50 photos": few, "1,500 photos": DATA / "nus2", "33 letters": bundled_description("ukrainian")}
        for title, source in cases.items():
            row(title, f"{measure(*HANDSPELL, 'teach', source, '-o', f'{folder}/model', **own)[0]:.1f} s")


if __name__ == "__main__":
    run_parts(video, photos, start, memory, teaching)
