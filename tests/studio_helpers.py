"""A real studio in a process of its own, and a real browser."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import av
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@contextmanager
def running_studio(folder, *arguments, **environment):
    command = [sys.executable, "-m", "handspell", "studio", "--no-browser", "--port", "0", "--folder", folder]
    with subprocess.Popen(
        [*command, *arguments], stderr=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            yield re.search(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.kill()  # As a crash would: nothing may depend on a tidy end.
        assert "Traceback" not in (complaints := process.stderr.read()), complaints


def as_camera(clip, path):
    with av.open(clip) as source, av.open(path, "w") as target:
        own = source.streams.video[0].codec_context
        stream = target.add_stream("rawvideo", 30, width=own.width, height=own.height, pix_fmt="yuv420p")
        for frame in source.decode(video=0):
            frame.pts = None
            target.mux(stream.encode(frame))
    return [
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        f"--use-file-for-fake-video-capture={path}",
    ]


@contextmanager
def opened(url, flags=(), width=1280):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*flags, "--disable-background-networking"])
        page, faults = browser.new_page(viewport={"width": width, "height": 800}), []
        page.on("pageerror", faults.append)
        page.on(
            "request", lambda request: request.url.startswith((url, "blob:", "data:")) or faults.append(request.url)
        )
        page.on("dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else faults.append(dialog.message))
        page.goto(url)
        expect(page.get_by_label("Model")).to_have_value("asl")
        yield page
        browser.close()
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True)).press(
        "Enter"
    )
