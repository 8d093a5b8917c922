"""The whole path from pixels to text, on real recordings."""

import cv2
import numpy as np
import PIL.Image
import pytest
from helpers import frames_of

import handspell
from handspell import InputError, Reader
from handspell.datasets import Dataset
from handspell.media import cameras


def streamed(model, frames):
    stream = Reader(model).stream()
    updates = [stream.push(image, time) for time, image in frames]
    return stream.finish(), updates


@pytest.fixture(scope="module")
def clip(data):
    return frames_of(data / "jsl-spelling/yakisoba.mp4")


@pytest.mark.parametrize(
    ("model", "file", "text"),
    [
        ("jsl", "jsl-spelling/giron.mp4", "ぎろん"),
        ("jsl", "jsl-spelling/memo.mp4", "めも"),
        ("jsl", "jsl-spelling/su-pu.mp4", "すーぷ"),
        ("jsl", "jsl-spelling/kiwotsukeru.mp4", "きをつける"),
        ("jsl", "jsl-spelling/poketto.mp4", "ぽけっと"),
        ("asl", "asl-spelling/ALL.mp4", "ALL"),
        ("asl", "asl-spelling/YEAR.mp4", "YEAR"),
    ],
)
def test_spelled_words(data, model, file, text):
    assert handspell.read(data / file, model).text == text


def test_a_stream_gives_what_the_file_gives_and_its_text_grows(data, clip):
    reading, updates = streamed("jsl", clip)
    assert reading.text == handspell.read(data / "jsl-spelling/yakisoba.mp4", "jsl").text == "やきそば"
    assert {"", "や", "やき", "やきそ"} <= {update.text for update in updates}
    assert len({hand.id for update in updates for hand in update.hands}) == 1


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda frames: [(t, image[:, ::-1]) for t, image in frames], id="mirrored"),
        pytest.param(lambda frames: frames[::2], id="half the frames"),
        pytest.param(lambda frames: [(t, cv2.resize(image, None, fx=0.5, fy=0.5)) for t, image in frames], id="small"),
        pytest.param(lambda frames: [(t, np.pad(im, ((0, 0), (500, 200), (0, 0)))) for t, im in frames], id="wide"),
        pytest.param(lambda frames: [(t, image // 3) for t, image in frames], id="dim"),
        pytest.param(lambda frames: [(t, im * (n % 60 > 5)) for n, (t, im) in enumerate(frames, 20)], id="dropouts"),
    ],
)
def test_the_text_does_not_depend_on(clip, change):
    assert streamed("jsl", change(clip))[0].text == "やきそば"


def test_a_pause_between_words_is_a_space(data, clip):
    second = [(clip[-1][0] + 2 + time, image) for time, image in frames_of(data / "jsl-spelling/masuku.mp4")]
    assert streamed("jsl", clip + second)[0].text == "やきそば ますく"


def test_no_hand_an_unknown_sign_and_a_sign_are_three_answers(data):
    reader = Reader("gestures")
    assert reader.read(data / "backgrounds/0000.jpg").signs == ()
    assert [sign.label for sign in reader.read(data / "hagrid-crops/like/000.jpg").signs] == ["like"]
    unknown = sorted((data / "massey/Q").iterdir())[0]
    assert [sign.label for sign in reader.read(unknown).signs] == [None]
    assert Reader("gestures", isolated=True).read(unknown).text in reader.model.labels


def test_backgrounds_give_almost_no_text(data):
    readings = list(Reader("jsl").read_all(data / "backgrounds"))
    assert sum(bool(reading.text) for reading in readings) <= 0.01 * len(readings)


def test_several_gestures_at_once_are_read_from_left_to_right(data):
    canvas = PIL.Image.new("RGB", (900, 400), "grey")
    for left, label in zip((30, 330, 630), ("peace", "like", "ok"), strict=True):
        crop = PIL.Image.open(data / f"hagrid-crops/{label}/000.jpg")
        canvas.paste(crop.resize((crop.width * 220 // crop.height, 220)), (left, 90))
    assert handspell.read(canvas, "gestures").text == "peace like ok"
    assert streamed("gestures", [(n / 15, canvas) for n in range(30)])[0].text == "peace like ok"


def test_a_camera_is_read_until_it_is_interrupted(monkeypatch, clip):
    class Camera:
        released = False

        def __init__(self, index):
            self.frames, self.time = iter(clip), 0.0

        def read(self):
            try:
                Camera.time, image = next(self.frames)
            except StopIteration:
                raise KeyboardInterrupt from None
            return True, image[..., ::-1].copy()

        def set(self, *_):
            pass

        def release(self):
            Camera.released = True

    monkeypatch.setattr(cv2, "VideoCapture", Camera)
    monkeypatch.setattr(cameras, "time", type("Clock", (), {"monotonic": lambda: Camera.time}))
    assert handspell.read("camera:0", "jsl").text == "やきそば"
    assert Camera.released


def test_frames_must_be_pictures_in_order():
    stream = Reader().stream()
    with pytest.raises(InputError, match="uint8"):
        stream.push(np.zeros((8, 8, 3)), 0)
    stream.push(np.zeros((8, 8, 3), np.uint8), 1)
    with pytest.raises(InputError, match="order of time"):
        stream.push(np.zeros((8, 8, 3), np.uint8), 0.5)


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000, 3), (3000, 2, 4)])
def test_odd_pictures_have_no_hand(shape):
    assert handspell.read(np.full(shape, 200, np.uint8)).signs == ()


@pytest.mark.parametrize(
    ("model", "dataset", "least"),
    [
        ("jsl", "jsl-stills.csv", 0.95),
        ("jsl", "jsl-photos", 0.87),
        ("gestures", "hagrid-crops", 0.95),
        ("csl-numbers", "chinese-numbers", 0.92),
        ("ukrainian", "cyrillic-photos", 0.8),
    ],
)
def test_bundled_models_keep_their_accuracy(data, model, dataset, least):
    assert handspell.evaluate(data / dataset, model=model).accuracy >= least


def test_spelled_words_keep_their_error_rate(data):
    samples = handspell.load_dataset(data / "jsl-spelling").samples[::5]
    assert handspell.evaluate(Dataset("every fifth word", samples), model="jsl").cer <= 0.15
