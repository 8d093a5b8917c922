"""Batches and tuning: on local cores, on a cluster, and after an interruption."""

import json
import subprocess
import sys
import time
from dataclasses import replace

import psutil
import pytest
from cluster_helpers import ADDRESS, HAS_NAMESPACES, two_nodes
from helpers import copy_photos

import handspell
from handspell import HandspellError, Reader
from handspell.runtime.downloads import cache_folder
from handspell.tuning import search

HANDSPELL = (sys.executable, "-m", "handspell")


@pytest.fixture(scope="module")
def cluster():
    if not HAS_NAMESPACES:
        pytest.skip("needs Linux network namespaces")
    with two_nodes() as started:
        yield started


@pytest.fixture(scope="module")
def postures(data):
    dataset = handspell.load_dataset(data / "nus2")
    return replace(dataset, samples=[each for each in dataset.samples if each.label in "abcd" and each.signer < "s07"])


def on_cluster(cluster, *arguments, cwd=None):
    command = [*cluster[0], *HANDSPELL, *map(str, arguments), "--cluster", ADDRESS]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", cwd=cwd)


def workers(node):
    return [each for each in psutil.Process(node.pid).children(recursive=True) if each.name().startswith("ray::_run")]


def test_a_cluster_reads_the_same_though_a_worker_is_killed(cli, cluster, data):
    paths = [
        "jsl-photos",
        "missing.jpg",
        *(f"jsl-spelling/{name}.mp4" for name in ("memo", "giron", "masuku", "su-pu")),
    ]
    arguments = ("read", *paths, "-m", "jsl", "--format", "jsonl")
    with on_cluster(cluster, *arguments, cwd=data) as process:
        while process.poll() is None and not all(busy := [workers(node) for node in cluster[1]]):
            time.sleep(0.05)
        busy[1][0].kill()
        output, errors = process.communicate(timeout=300)
    alone = cli(*arguments, code=1, cwd=data)
    assert (output, process.returncode) == (alone.stdout, 1)
    assert len(output.splitlines()) == 45
    assert alone.stderr in errors


def test_a_cluster_renders_and_tunes_the_same(cli, cluster, data, tmp_path):
    with on_cluster(cluster, "synth", "gestures", "-o", "far", "--count", 30, cwd=tmp_path) as process:
        assert process.wait(300) == 0, process.stderr.read()
    handspell.synthesise("gestures", tmp_path / "near", 30)
    near, far = (
        {p.relative_to(tmp_path / n): p.read_bytes() for p in (tmp_path / n).rglob("*.*")} for n in ("near", "far")
    )
    assert len(near) > 60
    assert near == far
    photos = copy_photos(data / "nus2", tmp_path / "few", "abcd", 9)
    arguments = (
        "tune",
        photos,
        "--method",
        "linear",
        "--try",
        "c=0.0001..10",
        "--trials",
        6,
        "--json",
        "-o",
        tmp_path / "m",
    )
    with on_cluster(cluster, *arguments) as process:
        output, errors = process.communicate(timeout=300)
    assert output == cli(*arguments).stdout, errors
    assert len(json.loads(output)["trials"]) == 6


def test_a_wrong_address_is_one_line(cli, cluster, data):
    done = subprocess.run(
        [*cluster[0], *HANDSPELL, "read", data / "jsl-photos", "--cluster", "127.0.0.1:9"], capture_output=True
    )
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert b"no Ray cluster" in done.stderr


def test_a_killed_batch_goes_on_without_losing_or_repeating_a_file(cli, data, tmp_path):
    photos = copy_photos(data / "nus2", tmp_path / "photos", "abc", 100)
    arguments = ("read", photos, "--isolated", "-o", output := tmp_path / "out.jsonl")
    with subprocess.Popen([*HANDSPELL, *map(str, arguments)]) as process:
        while process.poll() is None and not any(
            each.stat().st_size > 3000 for each in cache_folder().glob("journals/*")
        ):
            time.sleep(0.005)
        process.kill()
    assert not output.exists()
    (photos / "a/000.jpg").write_bytes((photos / "c/000.jpg").read_bytes())  # Read before, and changed since.
    assert "Resuming after" in cli(*arguments).stderr
    assert output.read_text() == cli(*arguments[:3], "--format", "jsonl").stdout
    assert not list(cache_folder().glob("journals/*"))


def test_resuming_is_for_the_same_model_and_options_only(data, monkeypatch):
    next(Reader("jsl").read_all(data / "jsl-photos", resume=True))
    read, real = [], Reader._read_file
    monkeypatch.setattr(Reader, "_read_file", lambda self, name, *rest: read.append(name) or real(self, name, *rest))
    for reader, count in ((Reader("asl"), 41), (Reader("jsl", isolated=True), 41), (Reader("jsl"), 40)):
        read.clear()
        assert len(list(reader.read_all(data / "jsl-photos", resume=True))) == 41
        assert len(read) == count


def test_a_grid_is_ranked_by_signer_and_a_bad_trial_does_not_end_it(postures):
    tuning = handspell.tune(postures, "linear", {"c": [-1, 1e-9, 10]})
    assert tuning.trials[0].score >= tuning.trials[1].score > 0.5
    assert (tuning.trials[2].settings, tuning.trials[2].score) == ({"c": "-1"}, None)
    assert "greater than 0" in tuning.trials[-1].failure
    assert "by signer" in tuning.protocol
    assert tuning.teaching.model.manifest.settings["c"] == float(tuning.trials[0].settings["c"])


def test_interrupted_tuning_goes_on_to_the_same_trials(postures, monkeypatch):
    whole, scored, real = handspell.tune(postures, "linear", {"c": "0.000001..1"}, trials=10), [], search.evaluate

    def evaluate(*arguments, **options):
        scored.append(options["settings"])
        if len(scored) == 7:
            raise KeyboardInterrupt
        return real(*arguments, **options)

    monkeypatch.setattr(search, "evaluate", evaluate)
    monkeypatch.setattr(search, "cores", lambda: 1)
    with pytest.raises(KeyboardInterrupt):
        handspell.tune(postures, "linear", {"c": "0.000001..1"}, trials=10)
    assert handspell.tune(postures, "linear", {"c": "0.000001..1"}, trials=10).trials == whole.trials
    assert len(scored) == 11


def test_tune_prints_a_table_and_overwrites_no_earlier_model(cli, data, tmp_path):
    (tmp_path / "tuned.handspell").write_text("earlier")
    done = cli("tune", copy_photos(data / "nus2", tmp_path / "few", "ab", 6), "--method", "linear", cwd=tmp_path)
    assert done.stdout.split()[:2] == ["accuracy", "c"]
    assert "NOT signer-independent" in done.stdout
    assert (tmp_path / "tuned.handspell").read_text() == "earlier"
    assert handspell.load_model(tmp_path / "tuned-2.handspell").labels == ("a", "b")


@pytest.mark.parametrize(
    ("space", "message"), [({"d": "1,2"}, "setting 'd'"), ({"c": "9..1"}, "rising"), ({"c": ""}, "no values")]
)
def test_a_bad_space_is_named(postures, space, message):
    with pytest.raises(HandspellError, match=message):
        handspell.tune(postures, "linear", space)
