import json
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import safetensors
import safetensors.numpy
from helpers import bundled, copy_photos, perform, read_points, write_table

import handspell
from handspell import Hand, Reader
from handspell.core import ModelError
from handspell.core.landmarks import mirror
from handspell.datasets import Dataset, Sample
from handspell.methods.model import BUNDLED
from handspell.notation import parse_description
from handspell.spelling.options import Options
from handspell.spelling.transcriber import transcribe

GESTURES = parse_description("""
[signs.point]
index = "straight"
[signs.hello]
fingers = "straight"
thumb = "out"
movement = "left, right, left"
[signs.stop]
fingers = "straight"
thumb = "out"
""")


def share_read_as(model, folder, label):
    return np.mean([reading.text == label for reading in Reader(model).read_all(folder)])


@pytest.mark.parametrize("method", ["landmarks", "linear", "contour-dtw", "wedges", "template"])
def test_every_light_method_learns_from_photos_and_survives_saving(data, tmp_path, method):
    taught = handspell.teach(copy_photos(data / "nus2", tmp_path / "few", "abg", 15), method=method).model
    taught.save(tmp_path / "model")
    unseen = copy_photos(data / "nus2", tmp_path / "unseen", "abg", 20, skip=100)
    results = [handspell.evaluate(unseen, model=model) for model in (taught, tmp_path / "model")]
    assert results[0].accuracy >= 0.93
    assert [outcome.score for outcome in results[0].outcomes] == [outcome.score for outcome in results[1].outcomes]


def test_a_sign_that_was_not_taught_is_unknown_without_a_none_folder(data, tmp_path):
    model = handspell.teach(copy_photos(data / "hagrid-crops", tmp_path / "few", ["ok", "peace"], 25)).model
    unseen = copy_photos(data / "hagrid-crops", tmp_path / "unseen", ["ok", "fist", "call"], 30, skip=100)
    assert share_read_as(model, unseen / "ok", "ok") >= 0.9
    assert min(share_read_as(model, unseen / label, "") for label in ("fist", "call")) >= 0.9


def test_a_description_alone_reads_real_photos(cli, data, tmp_path):
    (tmp_path / "two.toml").write_text('[signs."палець"]\nindex = "straight"\n[signs."拳"]\n', encoding="utf-8")
    cli("teach", tmp_path / "two.toml", "-o", tmp_path / "two.handspell")
    photos = copy_photos(data / "hagrid-crops", tmp_path / "photos", ["one", "fist"], 30)
    assert share_read_as(tmp_path / "two.handspell", photos / "one", "палець") >= 0.85
    assert share_read_as(tmp_path / "two.handspell", photos / "fist", "拳") >= 0.85


def test_a_new_sign_on_top_of_a_bundled_alphabet(data, tmp_path):
    model = handspell.teach("asl", copy_photos(data / "hagrid-crops", tmp_path / "mine", ["dislike"], 5)).model
    unseen = copy_photos(data / "hagrid-crops", tmp_path / "unseen", ["dislike"], 30, skip=100)
    assert share_read_as(model, unseen, "dislike") >= 0.8
    assert handspell.read(data / "asl-spelling/YEAR.mp4", model).text == "YEAR"


def test_moving_signs_are_learnt_from_synthetic_clips(tmp_path):
    clips = [(f"{label}{n}", label, "", perform(GESTURES, [label], n)) for label in GESTURES.signs for n in range(5)]
    model = handspell.teach(write_table(tmp_path / "clips.csv", clips)).model
    assert [sign.label for sign in model.manifest.signs if sign.movement is not None] == ["hello"]
    assert read_points(model, perform(GESTURES, ["stop", "point", "hello"], 99)).text == "stop point hello"


def test_moving_signs_are_learnt_from_real_tracks(data):
    samples = [
        sample for sample in handspell.load_dataset(data / "jsl-tracks.csv").samples if sample.label in "かがのもひ"
    ]
    model = handspell.teach(Dataset("first", samples[::2])).model
    assert handspell.evaluate(Dataset("second", samples[1::2]), model=model).accuracy >= 0.9


@pytest.mark.parametrize("described", [True, False])
def test_a_synthetic_two_handed_sign_needs_both_hands(described):
    def hands(label, seed, both):
        frames = perform(bundled("asl"), label, seed)
        points = frames[len(frames) // 2][1]
        points = points - points[9]
        return [Hand(points, 1.0), Hand(mirror(points) + (200, 0, 0), 0.0, id=1)][: 1 + both]

    def text(shown):
        return transcribe(model, Options(), [(n / 15, shown) for n in range(20)]).finish("").text

    vee = 'index = "straight"\nmiddle = "straight"\nspacing = "spread"\n'
    examples = [
        Sample("", label, sightings=[(0.0, hands("V", n, label == "two"))])
        for label in ("one", "two")
        for n in range(8)
    ]
    description = parse_description(f'[signs.one]\n{vee}[signs.two]\n{vee}other_hand = "same"')
    model = handspell.teach(description if described else Dataset("synthetic", examples)).model
    assert (text(hands("V", 50, True)), text(hands("V", 50, False))) == ("two", "one")


def test_teaching_reports_what_it_left_out_and_what_looks_alike(cli, data, tmp_path):
    folder = copy_photos(data / "nus2", tmp_path / "signs", "ag", 5)
    copy_photos(data / "nus2", tmp_path / "again", "a", 5).joinpath("a").rename(folder / "twin")
    (folder / "empty").mkdir()
    (folder / "a/broken.jpg").write_bytes(b"\xff\xd8\xff")
    PIL.Image.new("RGB", (99, 99)).save(folder / "g/blank.png")
    done = cli("teach", folder, "-o", tmp_path / "model", code=1)
    for part in ("empty: this class is empty", "broken.jpg: ", "blank.png: no hand", "'a' and 'twin' are hard"):
        assert part in done.stderr
    assert handspell.load_model(tmp_path / "model").labels == ("a", "g", "twin")


def test_the_same_seed_gives_the_same_model():
    first, again, other = (
        handspell.teach(GESTURES, seed=seed, settings={"effort": 0.05}).model.classifier.arrays() for seed in (1, 1, 2)
    )
    assert np.array_equal(first["weights.0"], again["weights.0"])
    assert not np.array_equal(first["weights.0"], other["weights.0"])


def test_a_mistake_leaves_the_earlier_model(cli, tmp_path):
    (tmp_path / "model").write_text("earlier")
    (tmp_path / "typo.toml").write_text('[signs.A]\nthumb = "owt"')
    assert "typo.toml: sign 'A': thumb" in cli("teach", "typo.toml", "-o", "model", cwd=tmp_path, code=1).stderr
    assert "effort" in cli("teach", "asl", "-o", "model", "--set", "speed=1", cwd=tmp_path, code=1).stderr
    assert (tmp_path / "model").read_text() == "earlier"


def test_bundled_models_are_small():
    assert max(path.stat().st_size for path in BUNDLED.iterdir()) < 2_000_000


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-100], lambda b: b[:-1] + bytes([b[-1] ^ 1]), lambda b: b"", lambda b: b[9:]]
)
def test_a_damaged_model_is_refused(tmp_path, damage):
    (tmp_path / "model").write_bytes(damage((BUNDLED / "asl.handspell").read_bytes()))
    with pytest.raises(ModelError, match="damaged"):
        handspell.load_model(tmp_path / "model")


def test_a_newer_model_is_refused_in_one_line(cli, tmp_path):
    safetensors.numpy.save_file({"a": np.zeros(1)}, tmp_path / "model", {"handspell": json.dumps({"format": 2})})
    (line,) = cli("models", tmp_path / "model", code=1).stderr.splitlines()
    assert "newer handspell" in line


@pytest.mark.parametrize("file", sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda file: file.stem)
def test_models_from_earlier_releases_open_and_read(data, tmp_path, file):
    """They were taught from a description of V and B, or from its renders."""
    assert handspell.evaluate(copy_photos(data / "massey", tmp_path, "VB", 6), model=file).accuracy >= 0.8
