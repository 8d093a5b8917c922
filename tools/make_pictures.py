"""Remake the pictures in docs/, and the demo's clip: `python tools/make_pictures.py`. All show the rendered hand.

The studio's screenshots need Chromium, as its tests do.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import PIL.Image

import handspell
from handspell.cli.demo import CLIP

ROOT = Path(__file__).resolve().parents[1]
PICTURES = ROOT / "docs" / "pictures"
sys.path.append(str(ROOT / "tests"))
from studio_helpers import as_camera, opened, press, running_studio  # noqa: E402


def charts() -> None:
    for name in handspell.bundled_names():
        handspell.spell(None, name, PICTURES / f"{name}.webp", size=160)


def demo(scratch: Path) -> None:
    handspell.spell("hello world", "asl", CLIP, speed=1.2, captions=False)
    handspell.spell("hello", "asl", scratch / "hello.mp4", size=240, speed=1.2, captions=False)
    with handspell.Overlay(PICTURES / "demo.gif") as overlay:
        handspell.Reader("asl").read(scratch / "hello.mp4", overlay.draw)


def samples(scratch: Path) -> None:
    handspell.synthesise("asl", scratch / "stills", 16)
    tiles = [np.asarray(PIL.Image.open(path)) for path in sorted((scratch / "stills" / "images").iterdir())]
    PIL.Image.fromarray(np.vstack([np.hstack(tiles[:8]), np.hstack(tiles[8:])])).save(PICTURES / "synth.webp")


def stages(scratch: Path) -> None:
    handspell.spell("w", "asl", scratch / "w.png", size=400)
    PIL.Image.open(scratch / "w.png").crop((2, 2, 402, 402)).save(scratch / "w.png")
    handspell.draw_stages(scratch / "w.png", PICTURES / "stages.webp")


def studio(scratch: Path) -> None:
    handspell.spell("wolf", "asl", scratch / "wolf.mp4", size=480, speed=0.4, tone=0.6, captions=False)
    camera = as_camera(scratch / "wolf.mp4", scratch / "camera.y4m")
    with running_studio(scratch / "sets") as url, opened(url, camera) as page:

        def shoot(view: str, when: str) -> None:
            page.locator(when).first.wait_for(timeout=60_000)
            page.screenshot(path=scratch / "shot.png", style="#folder { display: none }")
            PIL.Image.open(scratch / "shot.png").save(PICTURES / f"studio-{view}.webp")

        press(page, "Start the camera")
        page.locator("#device option:has-text('/')").evaluate("option => { option.text = 'Rendered clip' }")
        shoot("read", "section:has(#text:has-text('WOL')) #candidates li:first-child:has-text('L')")
        press(page, "Practise")
        page.get_by_label("Word").fill("love")
        press(page, "Start")
        page.locator("#letters .done").first.wait_for(timeout=60_000)
        shoot("practise", "#lesson:has(#target:text('V')) #hint:has-text('ring')")
        press(page, "Teach")
        for count, label in enumerate(("howl", "howl", "growl"), start=1):
            page.locator("#label").fill(label)
            press(page, "Record a take")
            page.locator("#takes figure").nth(count - 1).wait_for()
        page.wait_for_timeout(1000)
        shoot("teach", "#takes video")
        press(page, "Pose")
        page.locator("#pose-index").select_option("curved")
        page.locator("#pose-thumb").select_option("touching index")
        page.get_by_text("Index joints").click()
        page.wait_for_timeout(1500)
        shoot("pose", "#pose-picture[src]")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        charts()
        for make in (demo, samples, stages, studio):
            make(Path(folder))
