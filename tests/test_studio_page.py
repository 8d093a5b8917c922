"""The page in Chromium, with real clips as its camera."""

import pytest
from helpers import frames_of, write_video
from playwright.sync_api import expect
from studio_helpers import CHROMIUM, as_camera, opened, press, running_studio

import handspell

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with running_studio(tmp_path_factory.mktemp("studio")) as url:
        yield url


def test_reading_and_practising_from_the_camera(url, data, tmp_path):
    with opened(url, as_camera(data / "jsl-spelling/masuku.mp4", tmp_path / "camera.y4m")) as page:
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.get_by_label("Model").select_option("jsl")
        press(page, "Start the camera")
        expect(page.locator("#candidates")).to_contain_text("す")
        expect(page.get_by_role("log")).to_contain_text("ますく")
        press(page, "Practise")
        page.get_by_label("Word").fill("スク")
        page.keyboard.press("Enter")
        expect(page.locator("#hint")).to_have_text("Well done: the whole word!")
        page.get_by_label("Word").fill("い")
        page.keyboard.press("Enter")
        expect(page.locator("#hint")).to_contain_text("finger")
        expect(page.locator("#letters img")).to_have_js_property("naturalWidth", 240)
        expect(page.locator("#example")).to_have_js_property("videoHeight", 300)
        press(page, "Read")
        press(page, "Stop the camera")
        press(page, "Copy")
        expect(page.locator("#copy")).to_have_text("Copied")
        assert "ますく" in page.evaluate("navigator.clipboard.readText()")
        press(page, "Clear")
        expect(page.get_by_role("log")).to_have_text("")


def test_a_video_gives_a_timeline_and_subtitles(url, data):
    with opened(url) as page:
        page.locator("#file").set_input_files(data / "asl-spelling/YEAR.mp4")
        expect(page.locator("#timeline button")).to_have_text(list("YEAR"))
        with page.expect_download() as download:
            press(page, "Subtitles (SRT)")
        assert (download.value.suggested_filename, download.value.path().read_text().split()[-1]) == (
            "YEAR.srt",
            "YEAR",
        )


def test_teaching_fitting_and_trying(url, data, tmp_path):
    label = "<img src=x onerror=alert(1)>"
    held = handspell.read(clip := data / "jsl-letter-clips/ru.mp4", "jsl", isolated=True).signs[0]
    frames = [(time, image) for time, image in frames_of(clip) if abs(time - (held.start + held.end) / 2) < 0.3]
    with opened(url, as_camera(write_video(tmp_path / "held.mp4", frames), tmp_path / "camera.y4m")) as page:
        press(page, "Start the camera")
        press(page, "Teach")
        page.locator("#label").fill(label)
        expect(page.locator("#camera-off")).to_be_hidden()
        for count in (1, 2):
            press(page, "Record a take")
            expect(page.locator("#takes figure")).to_have_count(count)
        page.reload()
        expect(page.locator("#takes b")).to_have_text(label)
        press(page, "Pose")
        page.locator("#pose-little").select_option("hooked")
        before = page.locator("#pose-picture").get_attribute("src")
        page.get_by_text("Index joints").press("Enter")
        page.get_by_label("Index: Middle joint").press("End")
        expect(page.locator("#pose-picture")).not_to_have_attribute("src", before or "")
        page.locator("#pose-label").fill("posed")
        press(page, "Save to the set")
        expect(page.locator("#pose-status")).to_have_text("Saved “posed”.")
        press(page, "Train")
        expect(page.locator("#report")).to_contain_text("Ready: 2 signs")
        press(page, "Start the camera")
        press(page, "Teach")
        expect(page.locator("#tried")).to_contain_text(label)
        with page.expect_download() as download:
            press(page, "Save the model")
        assert handspell.load_model(download.value.path()).labels == ("posed", label)
        press(page, "Pose")
        press(page, "Fit to my hand")
        expect(page.locator("#pose-status")).to_have_text("Fitted to your hand.")

        def bend(finger):
            return sum(int(page.get_by_label(f"{finger}: {joint} joint").input_value()) for joint in ("Base", "Middle"))

        assert bend("Index") + 40 < bend("Ring")


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--use-fake-device-for-media-stream", "--deny-permission-prompts"], "refused"), ([], "No camera")],
)
def test_a_refused_or_missing_camera_is_explained(url, flags, message):
    with opened(url, flags) as page:
        press(page, "Start the camera")
        expect(page.locator("#camera-message")).to_contain_text(message)


def test_every_view_fits_a_phone(url):
    with opened(url, width=360) as page:
        for view in ("Practise", "Teach", "Pose", "Read"):
            press(page, view)
            expect(page.get_by_role("link", name=view, exact=True)).to_have_attribute("aria-current", "page")
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
