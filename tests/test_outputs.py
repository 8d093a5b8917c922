import csv
import json

import numpy as np
import PIL.Image
import pympi
import pysubs2
import pytest
from helpers import frames_of

import handspell
from handspell import Reading, Sign, Word
from handspell.core.files import replacing
from handspell.outputs.lettering import lettering

MARKUP = '=1+1 <b>{\\an8}&"が'


def reading(label):
    signs = (Sign(label, 0.9, 0, (1, 2, 3, 4), 3661.25, 3663), Sign(label, 0.8, 1, (5, 6, 7, 8), 3662, 3664))
    return Reading("clip.mp4", tuple(Word(label, sign.start, sign.end) for sign in signs), signs)


@pytest.mark.parametrize("suffix", ["srt", "vtt"])
def test_subtitles_open_in_another_library(tmp_path, suffix):
    handspell.save(reading("すし"), tmp_path / f"out.{suffix}")
    cues = [(cue.start, cue.end, cue.text) for cue in pysubs2.load(str(tmp_path / f"out.{suffix}"))]
    assert cues == [(3661250, 3663000, "すし"), (3662000, 3664000, "すし")]


def test_labels_stay_text_in_every_format(tmp_path):
    for suffix in ("jsonl", "csv", "srt", "vtt", "eaf"):
        handspell.save(reading(MARKUP), tmp_path / f"out.{suffix}")
    text = {path.suffix: path.read_text(encoding="utf-8-sig") for path in tmp_path.iterdir()}
    assert json.loads(text[".jsonl"])["signs"][0]["label"] == MARKUP
    assert next(csv.DictReader(text[".csv"].splitlines()))["label"] == f"'{MARKUP}"
    assert "<b>" not in text[".srt"] + text[".vtt"]
    assert "{\\" not in text[".srt"]
    document = pympi.Eaf(str(tmp_path / "out.eaf"))
    assert document.get_annotation_data_for_tier("words") == [(3661250, 3663000, MARKUP)]
    assert document.get_annotation_data_for_tier("hand 1") == [(3662000, 3664000, MARKUP)]


def test_kana_and_cyrillic_are_drawn_as_themselves():
    labels = [label for name in ("jsl", "ukrainian") for label in handspell.load_model(name).labels]
    assert len({lettering(label, 32, (0, 0, 0)).tobytes() for label in labels}) == len(labels)


def test_the_overlay_of_a_photo(cli, data, tmp_path):
    photo = data / "jsl-photos/a.jpg"
    assert cli("read", photo, "-m", "jsl", "--overlay", tmp_path / "out.png").stdout == "あ\n"
    changed = (np.asarray(PIL.Image.open(tmp_path / "out.png")) != np.asarray(PIL.Image.open(photo))).any(axis=2)
    assert 0.005 < changed.mean() < 0.3


@pytest.mark.parametrize("suffix", ["mp4", "webm"])
def test_the_overlay_of_a_video_keeps_its_frames_and_times(cli, data, tmp_path, suffix):
    clip = data / "jsl-letter-clips/a.mp4"
    assert cli("read", clip, "-m", "jsl", "--overlay", tmp_path / f"out.{suffix}").stdout == "あ\n"
    times = [[time for time, _ in frames_of(path)] for path in (clip, tmp_path / f"out.{suffix}")]
    assert times[1] == pytest.approx(times[0], abs=0.002)


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    def interrupted():
        with replacing(tmp_path / "kept") as temporary:
            temporary.write_text("half")
            raise KeyboardInterrupt

    (tmp_path / "kept").write_text("whole")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["whole"]
