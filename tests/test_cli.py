import json
import os
import shutil
import subprocess
import sys

import pytest
from helpers import bundled, perform, write_table

from handspell.core.landmarks import mirror


def test_bad_files_are_named_and_the_rest_are_read(cli, data, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.jpg").write_text("not a photo")
    (tmp_path / "half.jpg").write_bytes((data / "jsl-photos/a.jpg").read_bytes()[:2000])
    shutil.copy(data / "jsl-photos/a.jpg", tmp_path / "あ.jpg")
    bad = ["empty.mp4", "text.jpg", "half.jpg", "absent.png"]
    done = cli("read", *bad[:2], "あ.jpg", *bad[2:], "-m", "jsl", cwd=tmp_path, code=1, LC_ALL="C")
    assert done.stdout == "あ.jpg\tあ\n"
    assert [line.partition(":")[0] for line in done.stderr.splitlines()] == bad


def test_json_lines_have_the_documented_fields(cli, data):
    paths = [data / "asl-spelling/BE.mp4", data / "backgrounds/0000.jpg"]
    word, nothing = map(json.loads, cli("read", *paths, "--format", "jsonl").stdout.splitlines())
    assert nothing == {"source": str(paths[1]), "text": "", "signs": []}
    assert word["text"] == "BE"
    assert list(word["signs"][0]) == ["label", "score", "hand", "box", "start", "end"]


@pytest.mark.parametrize("side", [lambda points: points, mirror], ids=["right", "left"])
def test_a_table_gives_a_line_for_each_clip(cli, tmp_path, side):
    words = ["かがみ", "ぱすた"]
    clips = [(f"c{n}", "", "", [(t, side(p)) for t, p in perform(bundled("jsl"), w)]) for n, w in enumerate(words)]
    done = cli("read", write_table(tmp_path / "synthetic.csv", clips), "-m", "jsl")
    assert done.stdout == "c0\tかがみ\nc1\tぱすた\n"


def test_subtitles_for_several_clips_go_into_a_folder(cli, data, tmp_path):
    clips = [data / "asl-spelling/BE.mp4", data / "asl-spelling/HE.mp4"]
    assert "name a folder" in cli("read", *clips, "--format", "srt", code=2).stderr
    cli("read", *clips, "--format", "srt", "-o", tmp_path / "subtitles")
    assert (tmp_path / "subtitles/HE.srt").read_text().splitlines()[2] == "HE"


def test_an_output_never_replaces_an_input_or_a_good_result_with_nothing(cli, tmp_path):
    for name in ("photo.jpg", "out.txt"):
        (tmp_path / name).write_text("precious")
    cli("read", "photo.jpg", "--overlay", "photo.jpg", cwd=tmp_path, code=2)
    cli("read", "photo.jpg", "-o", "photo.jpg", cwd=tmp_path, code=2)
    cli("read", "photo.jpg", "-o", "out.txt", cwd=tmp_path, code=1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"] * 2


def test_without_the_networks_the_message_says_what_to_put_where(cli, data, tmp_path):
    offline = {"HANDSPELL_MODELS": "", "HANDSPELL_CACHE": str(tmp_path), "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": ""}
    done = cli("read", data / "jsl-photos/a.jpg", code=1, PIP_CONFIG_FILE=os.devnull, **offline)
    assert "hand_landmark_full.tflite" in done.stderr
    assert str(tmp_path / "downloads") in done.stderr


def test_full_precision_reads_the_same(cli, data):
    assert cli("read", data / "jsl-spelling/masuku.mp4", "-m", "jsl", HANDSPELL_PRECISION="f32").stdout == "ますく\n"


def test_models_says_how_each_was_checked(cli):
    models = [json.loads(line) for line in cli("models", "--json").stdout.splitlines()]
    assert len(models) == 8
    assert all(model["checked"] and all(source["terms"] for source in model["sources"]) for model in models)
    assert "Barczak" in cli("models", "asl").stdout


def test_reading_sends_no_telemetry_and_loads_no_training_library(tmp_path):
    program = """
import sys
events = []
outward = ("socket.", "urllib.", "subprocess.", "os.fork")
sys.addaudithook(lambda event, _: event.startswith(outward) and events.append(event))
import handspell, numpy
handspell.read(numpy.zeros((64, 64, 3), numpy.uint8))
loaded = {name.partition(".")[0] for name, module in sys.modules.items() if module}
print(events, loaded & {"openvino", "openvino_telemetry", "torch", "sklearn"})
"""
    # OpenVINO keeps quiet by itself where CI is set, which would let this pass for the wrong reason.
    environment = {name: value for name, value in os.environ.items() if name not in ("CI", "TF_BUILD", "JENKINS_URL")}
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, env=environment | {"HOME": str(tmp_path)}
    )
    assert done.stdout.strip() == b"[] {'openvino'}", done.stderr
    assert not list(tmp_path.iterdir())
