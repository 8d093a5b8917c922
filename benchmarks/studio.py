"""The studio's figures in docs/results.md: `python benchmarks/studio.py [PART]...`, on a quiet machine.

The clients run on the same machine, and send a real clip as JPEG frames of 640x480, 30 a second, without waiting.
"""

import functools
import json
import re
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import cv2
import httpx
import numpy as np
from common import DATA, HANDSPELL, row, run_parts
from websockets.sync.client import connect

from handspell.media.videos import Video

RATE = 30


@contextmanager
def studio():
    """Yield the server's address and its process."""
    with tempfile.TemporaryDirectory() as folder:
        command = [*HANDSPELL, "studio", "--no-browser", "--port", "0", "--folder", folder]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                yield re.search(r"http://([^/]+)", process.stderr.readline())[1], process
            finally:
                process.terminate()


@functools.cache
def frames() -> list[bytes]:
    with Video(DATA / "jsl-spelling" / "yakisoba.mp4") as video:
        wide = [cv2.resize(frame.image, (854, 480)) for frame in video.frames()]
    return [
        cv2.imencode(".jpg", image[:, 107:747, ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes() for image in wide
    ]


def play(address: str, count: int, rate: float = RATE) -> tuple[float, float]:
    """The replies a second, and the 95th percentile of their delay in ms."""
    with connect(f"ws://{address}/api/live?model=jsl", proxy=None) as link:
        link.send(frames()[0])
        link.recv()
        sent, delays, start = [0.0], [], time.perf_counter()

        def send() -> None:
            for number in range(count):
                time.sleep(max(start + number / rate - time.perf_counter(), 0))
                link.send(json.dumps({"time": 10 + number / RATE}))
                sent.append(time.perf_counter())
                link.send(frames()[number % len(frames())])

        threading.Thread(target=send).start()
        while (number := json.loads(link.recv())["frame"]) < count:
            delays.append(time.perf_counter() - sent[number])
    return (len(delays) + 1) / (time.perf_counter() - start), 1000 * float(np.percentile(delays, 95))


def ready() -> None:
    """from the command to the page with its models, and to the first frame's reply"""
    first, start = frames()[0], time.perf_counter()
    with studio() as (address, _):
        httpx.get(f"http://{address}/api/models", trust_env=False).raise_for_status()
        row("page", f"{time.perf_counter() - start:.1f} s")
        with connect(f"ws://{address}/api/live", proxy=None) as link:
            link.send(first)
            link.recv()
        row("first reply", f"{time.perf_counter() - start:.1f} s")


def clients() -> None:
    """20 seconds each (the slowest client's replies a second, and the worst 95th percentile of the delay)"""
    with studio() as (address, _), ThreadPoolExecutor() as pool:
        for count in (1, 4):
            rates, delays = zip(*pool.map(play, [address] * count, [20 * RATE] * count), strict=True)
            row(count, f"{min(rates):.0f}", f"{max(delays):.0f} ms")


def memory() -> None:
    """the server's memory while one client sends 20 minutes of frames, at six times their speed"""
    with studio() as (address, process), ThreadPoolExecutor() as pool:
        playing = pool.submit(play, address, 20 * 60 * RATE, 6 * RATE)
        for minutes, seconds in ((2, 19.9), (20, 179.1)):
            time.sleep(seconds)
            resident = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]
            row(f"{minutes} min", f"{int(resident) / 1024:.0f} MB")
        playing.result()


if __name__ == "__main__":
    run_parts(ready, clients, memory)
