"""Ordinary files and scenes that trip up other tools. The scenes are put together from real recordings."""

import unicodedata
from fractions import Fraction

import av
import cv2
import numpy as np
import PIL.Image
import pytest
from helpers import copy_photos, frames_of, write_video

import handspell
from handspell import Reader
from handspell.core.landmarks import palm_length
from handspell.hands.graph_cut import cut_hands
from handspell.hands.sighting import Sight
from handspell.media.photos import read_photo


@pytest.fixture(scope="module")
def memo(data):
    return frames_of(data / "jsl-spelling/memo.mp4")


def text_of(path):
    return handspell.read(path, "jsl").text


def encode(path, frames, codec, rate=30, format=None, **options):
    with av.open(path, "w", format) as container:
        height, width = frames[0][1].shape[:2]
        stream = container.add_stream(codec, rate, width=width, height=height, **options)
        for time, image in frames:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            frame.pts, frame.time_base = round(time * rate), Fraction(1, rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def resized(frames, size):
    return [(time, cv2.resize(image, size, interpolation=cv2.INTER_AREA)) for time, image in frames]


def test_webm_that_claims_1000_frames_a_second(memo, tmp_path):
    path = encode(
        tmp_path / "browser.webm",
        resized(memo, (480, 270)),
        "vp8",
        1000,
        bit_rate=10**8,
        options={"deadline": "realtime"},
    )
    with av.open(path) as container:
        assert container.streams.video[0].average_rate == 1000
    reading = handspell.read(path, "jsl")
    assert reading.text == "めも"
    assert memo[-1][0] / 2 < reading.signs[-1].end < memo[-1][0] + 0.2


def test_a_size_change_in_the_middle_of_a_stream(memo, tmp_path):
    held = handspell.read(write_video(tmp_path / "whole.mp4", memo), "jsl").signs[0]
    cut = next(n for n, (time, _) in enumerate(memo) if time > (held.start + held.end) / 2)
    parts = resized(memo[:cut], (640, 360)), resized(memo[cut:], (384, 216))
    joined = b"".join(
        encode(tmp_path / "part.ts", each, "h264", options={"preset": "ultrafast"}).read_bytes() for each in parts
    )
    (path := tmp_path / "call.ts").write_bytes(joined)
    assert len({image.shape for _, image in frames_of(path)}) == 2
    assert text_of(path) == "めも"


def test_ten_bit_hevc(memo, tmp_path):
    options = {"preset": "ultrafast", "x265-params": "log-level=none"}
    path = encode(
        tmp_path / "phone.mov", resized(memo[::2], (640, 360)), "hevc", pix_fmt="yuv420p10le", options=options
    )
    assert text_of(path) == "めも"


def test_4k(memo):
    stream = Reader("jsl").stream()
    for time, image in memo[::2]:
        stream.push(cv2.resize(image, (3840, 2160)), time)
    assert stream.finish().text == "めも"


def test_4k_from_a_file(data, tmp_path):
    image = cv2.resize(read_photo(data / "jsl-photos/ro.jpg").image, (3840, 2160))
    assert text_of(write_video(tmp_path / "4k.mp4", [(n / 15, image) for n in range(9)])) == "ろ"


def test_48_megapixels(data, tmp_path):
    PIL.Image.open(data / "jsl-photos/ro.jpg").resize((8000, 6000), PIL.Image.Resampling.BILINEAR).save(
        tmp_path / "big.jpg"
    )
    (sign,) = handspell.read(tmp_path / "big.jpg", "jsl").signs
    assert sign.label == "ろ"
    assert 2000 < sign.box[0] < 4000 < sign.box[2] < 6000


@pytest.mark.parametrize("light", [1, 0.25])
def test_grey_video_in_full_and_in_dim_light_with_noise(memo, tmp_path, light):
    rng = np.random.default_rng(0)
    greys = [(t, cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) * light) for t, image in resized(memo[::2], (640, 360))]
    noisy = [
        (t, np.dstack([(grey + rng.normal(0, 2, grey.shape)).clip(0, 255).astype(np.uint8)] * 3)) for t, grey in greys
    ]
    assert text_of(write_video(tmp_path / "grey.mp4", noisy)) == "めも"


def room(data, size=(1280, 720)):
    return cv2.resize(read_photo(data / "backgrounds/0000.jpg").image, size)


def sprite(path, length):
    """A photo's hand and its mask, scaled so that the hand is so many pixels long."""
    image = read_photo(path).image
    hands = Sight().find(image)[:1]
    scale = length / np.ptp(hands[0].points[:, :2], axis=0).max()
    return [
        cv2.resize(each, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        for each in (image, cut_hands(image, hands))
    ]


def pasted(picture, hand, x, y):
    image, mask = hand
    picture = picture.copy()
    picture[y : y + mask.shape[0], x : x + mask.shape[1]][mask > 127] = image[mask > 127]
    return picture


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_a_hand_at_three_metres(data, size):
    reader, photos, streams = Reader("gestures"), [], []
    for path in sorted((data / "gesture-boxes-voc").glob("vectory*.jpg"))[::7]:
        # A webcam that sees 65 degrees across takes in 3.8 m there, and a palm is 0.095 m long.
        person = read_photo(path).image
        scale = size[0] * 0.095 / 3.8 / float(palm_length(Sight().find(person)[0].points))
        far = cv2.resize(person, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        down, across = np.subtract(size[::-1], far.shape[:2]) // 2
        picture, stream = np.pad(far, ((down, down), (across, across), (0, 0)), "edge"), reader.stream()
        for number in range(45):
            stream.push(picture, number / 15)
        photos.append(reader.read(picture))
        streams.append(stream.finish())
    for readings in (photos, streams):
        assert all(reading.signs for reading in readings)
        assert np.mean([set(reading.text.split()) == {"peace"} for reading in readings]) >= 0.8


def test_hands_that_cross_are_both_read_before_and_after(data):
    peace, like = (
        sprite(path, 170) for path in (sorted((data / "massey/V").iterdir())[0], data / "hagrid-crops/like/000.jpg")
    )
    stream, background = Reader("gestures").stream(), room(data, (960, 540))
    for number, share in enumerate(np.concatenate([np.zeros(15), np.linspace(0, 1, 20), np.ones(25)])):
        picture = pasted(background, peace, round(80 + 520 * share), 120)
        update = stream.push(pasted(picture, like, round(600 - 520 * share), 150), number / 15)
        if number in (14, 59):
            labels = [update.candidates[hand.id][0][0] for hand in sorted(update.hands, key=lambda hand: hand.box[0])]
            assert labels == (["peace", "like"] if number == 14 else ["like", "peace"])
    assert set(stream.finish().text.split()) == {"peace", "like"}


def test_a_hand_over_the_face(data):
    face = cv2.resize(
        read_photo(data / "backgrounds/1700.jpg").image[20:110, :90], (480, 480), interpolation=cv2.INTER_CUBIC
    )
    assert handspell.read(face, "gestures").signs == ()
    hand = sprite(sorted((data / "massey/V").iterdir())[0], 220)
    assert handspell.read(pasted(face, hand, 80, 130), "gestures").text == "peace"


def test_of_two_people_the_one_who_spells_is_read(data, memo):
    other = frames_of(data / "jsl-spelling/masuku.mp4")[0][1]
    stream = Reader("jsl").stream()
    for time, image in memo:
        stream.push(np.hstack([other, image]), time)
    assert stream.finish().text == "めも"


def test_two_people_gesture_at_once(data):
    photos = [min((data / "gesture-boxes-voc").glob(f"{name}*.jpg")) for name in ("vectory", "okay")]
    alone = [handspell.read(each, "gestures").text for each in photos]
    assert all(alone)
    assert handspell.read(np.hstack([read_photo(each).image for each in photos]), "gestures").text == " ".join(alone)


def test_a_second_clip_owes_nothing_to_the_first(data):
    reader, paths = Reader("jsl"), [data / f"jsl-spelling/{name}.mp4" for name in ("masuku", "memo")]
    assert [reader.read(each) for each in paths][1] == Reader("jsl").read(paths[1]) == list(reader.read_all(paths))[1]


def test_decomposed_names_and_a_listing_from_excel(data, tmp_path):
    copy_photos(data / "nus2", tmp_path, "ab", 2)
    for old, label in (("a", "が"), ("b", "Й")):
        (tmp_path / old).rename(tmp_path / unicodedata.normalize("NFD", label))
    from_folders = handspell.load_dataset(tmp_path).samples
    rows = [f"{label}\\{number:03}.JPG;{label};Zoë;" for label in "Йが" for number in range(2)]
    (tmp_path / "Labels.csv").write_bytes(
        "\r\n".join(["sep=;", "File;Label;Signer;", *rows, ";;;"]).encode("utf-8-sig")
    )
    listed = handspell.load_dataset(tmp_path)
    assert not listed.problems
    assert [(each.path, each.label) for each in listed.samples] == [(each.path, each.label) for each in from_folders]
    assert {each.label for each in listed.samples} == {"が", "Й"}
    (tmp_path / "Labels.csv").write_bytes("file,label\r\nЙ\\000.jpg,Й".encode("cp1251"))
    with pytest.raises(handspell.InputError, match="CSV UTF-8"):
        handspell.load_dataset(tmp_path)
