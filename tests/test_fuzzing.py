"""Damaged copies of good files go through our parsers. Only errors that are written for the user may come out.

HANDSPELL_FUZZ sets how many copies each parser gets.
"""

import json
import os
import re
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from helpers import COLUMNS
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import handspell
from handspell import Hand, HandspellError
from handspell.datasets import with_hands
from handspell.datasets.boxing import Boxing
from handspell.notation import bundled_description, load_description
from handspell.outputs.formats import render
from handspell.runtime.model_file import write_model_file
from handspell.spelling.options import Options
from handspell.spelling.transcriber import transcribe
from handspell.synth.takes import sample_takes

fuzzed = settings(
    max_examples=int(os.environ.get("HANDSPELL_FUZZ", 120)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
NASTY = [
    *(
        "",
        "0",
        "-1",
        "1.5",
        "1e400",
        "1e30",
        "nan",
        "NaN",
        "inf",
        "Infinity",
        "9" * 5000,
        "true",
        "null",
        "[]",
        "{}",
        "[[1]]",
    ),
    *(
        '""',
        '"x"',
        '["a"]',
        '{"a": 1}',
        "{a = 1}",
        "1979-05-27",
        "..",
        "/",
        "\0",
        "\n",
        '"',
        ",",
        ";",
        "が",
        '"\\ud800"',
        "[" * 3000,
    ),
]
WORDS = re.compile(r'"[^"\n]*"|[\w.-]+|\W')
edits = st.lists(
    st.tuples(st.randoms(use_true_random=True), st.sampled_from(NASTY) | st.none()), min_size=1, max_size=3
)


def damaged(text, changes):
    """Words are replaced by nasty values, or by other words of the same file."""
    words = WORDS.findall(text)
    places = [number for number, word in enumerate(words) if word[0].isalnum() or len(word) > 1]
    for rng, new in changes:
        words[rng.choice(places) if rng.random() < 0.85 else rng.randrange(len(words))] = (
            words[rng.choice(places)] if new is None else new
        )
    return "".join(words)


def use_description(path):
    for forms in load_description(path).signs.values():
        assert np.isfinite(sample_takes(forms[0], 2, np.random.default_rng(0)).angles).all()


def use_dataset(path):
    dataset = handspell.load_dataset(path)
    assert all(np.isfinite(each.boxes).all() for each in Boxing.of(dataset).pictures())
    with_hands(dataset)


def use_table(path):
    for reading in handspell.Reader("jsl").read_all(path):
        assert isinstance(reading, HandspellError) or "NaN," not in render(reading, "jsonl")


DESCRIPTION = """format = 1
kind = "letters"
[signs.A]
index = "straight"
middle = [0, 0, 10, 20, 30]
thumb = "touching ring"
palm = ["out", "left-out"]
variants = [{ spacing = "spread" }]
"other hand" = { fingers = "straight" }
[signs.B]
like = "A"
after = ["A"]
movement = ["short left", { go = "down", index = "hooked" }]
"""
ROWS = [f"c,a,s,{time}," + ",".join(map(str, np.random.default_rng(0).integers(99, size=42))) for time in (0, 0.5)]
FILES = {
    "signs.toml": (DESCRIPTION, use_description),
    "gestures.toml": (bundled_description("gestures").read_text(encoding="utf-8"), use_description),
    "table.csv": ("\n".join([",".join(["clip,label,signer,time", *COLUMNS]), *ROWS]), use_table),
    "labels.csv": ("file,label,signer\n0.png,a,s\n0.png,a,t\n", use_dataset),
    "words.csv": (
        "word,shape,place,movement,hands,palm\nhi,flat_v,chin,down,1,out\nno,bent_1,chest,none,2,in\n",
        handspell.load_dictionary,
    ),
    "words.toml": (
        '[signs.own]\nindex = "bent"\n[words.hi]\nshape = "own"\nplace = "chin"\nmovement = ["down"]\nhands = 2\n',
        handspell.load_dictionary,
    ),
    "0.xml": (
        "<annotation><filename>0.png</filename><object><name>a</name><bndbox><xmin>1</xmin><ymin>2</ymin><xmax>9</xmax>"
        "<ymax>9</ymax></bndbox></object></annotation>",
        lambda path: use_dataset(path.parent),
    ),
    "0.txt": ("0 0.5 0.5 0.2 0.2\n1 0.1 0.1 0.5 0.1 0.5 0.5\n", lambda path: use_dataset(path.with_name("data.yaml"))),
    "data.yaml": ("nc: 2\nnames: [a, b]\n", use_dataset),
    "coco.json": (
        '{"images": [{"id": 1, "file_name": "0.png"}], "categories": [{"id": 1, "name": "a"}], '
        '"annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 2, 8, 8], "iscrowd": 0}]}',
        use_dataset,
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_text_files(tmp_path, name):
    text, use = FILES[name]
    PIL.Image.new("RGB", (16, 16)).save(tmp_path / "0.png")
    for each in ("0.txt", "data.yaml") if name in ("0.txt", "data.yaml") else (name,):
        (tmp_path / each).write_text(FILES[each][0], encoding="utf-8")
    use(tmp_path / name)

    @fuzzed
    @given(edits)
    def check(changes):
        (tmp_path / name).write_text(damaged(text, changes), encoding="utf-8")
        with suppress(HandspellError):
            use(tmp_path / name)

    check()


def leaves(value):
    for key, each in value.items() if isinstance(value, dict) else enumerate(value[:2]):
        yield value, key
        yield from leaves(each) if isinstance(each, dict | list) else ()


@pytest.mark.parametrize("name", ["asl", "ensemble"])
def test_model_files_whose_checksum_is_right(tmp_path, name):
    model = handspell.teach("asl", "asl", method="ensemble").model if name == "ensemble" else handspell.load_model(name)
    sightings = [(n / 15, [Hand(np.random.default_rng(0).uniform(0, 99, (21, 3)))]) for n in range(12)]
    values = st.sampled_from(
        [None, -1, 0, 1, 2.0, 10**30, float("nan"), True, "", "x", "\ud800", [], [1], [[]], {}, {"a": 1}]
    )

    @fuzzed
    @given(st.randoms(use_true_random=True), values)
    def check(rng, value):
        manifest, arrays = json.loads(json.dumps(asdict(model.manifest))), model.arrays()
        if rng.random() < 0.75:
            holder, key = rng.choice(list(leaves(manifest)))
            holder[key] = value
        else:
            key = rng.choice(list(arrays))
            arrays[key] = rng.choice(
                [arrays[key][:-1], arrays[key].T, arrays[key] * np.nan, arrays[key][None], arrays[key] > 0]
            )
        with suppress(HandspellError, UnicodeEncodeError if value == "\ud800" else HandspellError):
            write_model_file(tmp_path / "model", manifest, arrays)
            loaded = handspell.load_model(tmp_path / "model")
            for some in (sightings, sightings[:1]):
                assert "NaN" not in render(transcribe(loaded, Options(), some).finish("x"), "jsonl")

    check()


@fuzzed
@given(st.integers(0, 4000), st.binary(min_size=1, max_size=4))
def test_model_files_with_changed_bytes(tmp_path, place, new):
    whole = (Path(handspell.__file__).parent / "methods/bundled/gestures.handspell").read_bytes()
    (tmp_path / "model").write_bytes(whole[:place] + new + whole[place + len(new) :])
    with suppress(HandspellError):
        assert handspell.load_model(tmp_path / "model").manifest == handspell.load_model("gestures").manifest
