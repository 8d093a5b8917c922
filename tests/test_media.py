import av
import numpy as np
import PIL.Image
import PIL.ImageOps
import pillow_heif
import pytest
from helpers import frames_of, write_video

import handspell
from handspell import InputError
from handspell.media import photos
from handspell.media.folders import files_in

WORD = "jsl-spelling/kumamoto.mp4", "くまもと"


@pytest.fixture(scope="module")
def photo(data):
    return PIL.Image.open(data / "hagrid-crops/peace/000.jpg").convert("RGB")


@pytest.fixture(scope="module")
def clip(data):
    return frames_of(data / WORD[0])


def deep_grey(picture):
    return PIL.Image.fromarray(np.asarray(picture.convert("L")).astype(np.uint16) * 257)


@pytest.mark.parametrize(
    ("name", "convert"),
    [
        *((f"写真 é.{suffix}", lambda p: p) for suffix in ("JPG", "png", "webp", "bmp", "tiff", "heic")),
        ("alpha.png", lambda p: p.convert("RGBA")),
        ("palette.png", lambda p: p.quantize()),
        ("grey.jpg", lambda p: p.convert("L")),
        ("cmyk.jpg", lambda p: p.convert("CMYK")),
        ("deep.png", deep_grey),
        ("deep.tif", deep_grey),
    ],
)
def test_every_kind_of_photo_reads_alike(photo, tmp_path, name, convert):
    if name.endswith("heic"):
        pillow_heif.from_pillow(photo).save(tmp_path / name)
    else:
        convert(photo).save(tmp_path / name)
    assert handspell.read(tmp_path / name, "gestures").text == "peace"


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_turns_are_undone(tmp_path, orientation):
    upright = PIL.Image.fromarray(np.random.default_rng(0).integers(256, size=(6, 4, 3), dtype=np.uint8))
    ways = PIL.Image.Transpose
    stored = [None, ways.FLIP_LEFT_RIGHT, ways.ROTATE_180, ways.FLIP_TOP_BOTTOM, ways.TRANSPOSE, ways.ROTATE_90]
    way = [*stored, ways.TRANSVERSE, ways.ROTATE_270][orientation - 1]
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    (upright if way is None else upright.transpose(way)).save(tmp_path / "turned.png", exif=exif)
    assert np.array_equal(photos.read_photo(tmp_path / "turned.png").image, upright)


def test_a_large_photo_gives_boxes_at_its_full_size(photo, tmp_path):
    photo.save(tmp_path / "small.jpg")
    photo.resize((photo.width * 20, photo.height * 20)).save(tmp_path / "large.jpg")
    small, large = (handspell.read(tmp_path / f"{name}.jpg", "gestures").signs[0] for name in ("small", "large"))
    assert large.label == "peace"
    assert np.allclose(np.array(large.box) / 20, small.box, atol=0.05 * photo.height)


def test_a_photo_past_the_limit_is_refused(tmp_path):
    PIL.Image.new("1", (14_000, 14_000)).save(tmp_path / "huge.png")
    with pytest.raises(InputError, match="over the limit"):
        photos.read_photo(tmp_path / "huge.png")


@pytest.mark.parametrize("turn", [90, 180, -90])
def test_a_turned_phone_video_reads_alike(clip, tmp_path, turn):
    stored = [(time, np.rot90(image, -turn // 90)) for time, image in clip]
    assert handspell.read(write_video(tmp_path / "phone.mov", stored, turn=turn), "jsl").text == WORD[1]


def test_a_variable_frame_rate_keeps_its_real_times(data, clip, tmp_path):
    uneven = clip[: len(clip) // 2 : 3] + clip[len(clip) // 2 :]
    reading = handspell.read(write_video(tmp_path / "指文字 100%d.webm", uneven, "vp9"), "jsl")
    assert reading.text == WORD[1]
    assert reading.words[0].end == pytest.approx(handspell.read(data / WORD[0], "jsl").words[0].end, abs=0.4)


def test_a_video_cut_short_is_read_as_far_as_it_goes(cli, clip, tmp_path):
    whole = write_video(tmp_path / "whole.mkv", clip)
    with av.open(whole) as source, av.open(tmp_path / "cut.mp4", "w", options={"movflags": "faststart"}) as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        for packet in source.demux():
            if packet.size:
                packet.stream = stream
                target.mux(packet)
    content = (tmp_path / "cut.mp4").read_bytes()
    (tmp_path / "cut.mp4").write_bytes(content[: len(content) // 2])
    done = cli("read", tmp_path / "cut.mp4", "-m", "jsl")
    assert done.stdout.startswith(WORD[1][0])
    assert "cut short" in done.stderr


def test_metadata_that_is_not_utf8_does_no_harm(tmp_path):
    with av.open(tmp_path / "old.mkv", "w") as container:
        container.metadata["title"] = "TITLE-HERE"
        stream = container.add_stream("h264", width=64, height=64)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((64, 64, 3), np.uint8))) + stream.encode(None))
    (tmp_path / "old.mkv").write_bytes(
        (tmp_path / "old.mkv").read_bytes().replace(b"TITLE-HERE", b"caf\xe9 \x8ew\x95\xb6!")
    )
    assert len(frames_of(tmp_path / "old.mkv")) == 1


def test_a_sound_file_has_no_video_stream(tmp_path):
    with av.open(tmp_path / "sound.mp4", "w") as container:
        stream = container.add_stream("aac", rate=8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        frame.rate = 8000
        container.mux(stream.encode(frame) + stream.encode(None))
    with pytest.raises(InputError, match="no video stream"):
        handspell.read(tmp_path / "sound.mp4")


def test_folders_are_read_in_natural_order_without_hidden_files(tmp_path):
    for name in ("10.jpg", "2.JPG", "._2.jpg", "notes.txt", "__MACOSX/3.jpg", "sub/1.mp4"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [path.name for path in files_in(tmp_path)] == ["2.JPG", "10.jpg", "1.mp4"]
