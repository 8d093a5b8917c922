"""The training loop and its augmentations. The loop is tested on a synthetic task that learns in a second."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from helpers import WITHOUT_TRAIN, copy_photos
from toy_task import Brightness, Greys

from handspell.core import ModelError
from handspell.runtime.downloads import cache_folder
from handspell.teaching.settings import check_settings
from handspell.training import loop
from handspell.training.augmentation import NAMES, RESERVED, Change
from handspell.training.curves import save_curves
from handspell.training.examples import hold_out
from handspell.training.settings import TrainingSettings, listed

BRIEF = {"epochs": 4, "steps": 10, "batch": 8, "validation": 0.25, "precision": "f32"}


def run(seed=0, progress=lambda share: None, **settings):
    task, curves = loop.train(Brightness, Greys(), TrainingSettings(**BRIEF | settings), seed, progress)
    return torch.cat([each.flatten().float() for each in task.state_dict().values()]), curves


def checkpoints():
    return list((cache_folder() / "checkpoints").glob("[!.]*"))


def test_the_seed_decides_everything_and_the_loss_falls(tmp_path):
    weights, curves = run()
    assert torch.equal(weights, run()[0])
    assert not torch.equal(weights, run(seed=1)[0])
    assert curves.epochs[-1]["validation_loss"] < curves.epochs[0]["validation_loss"]
    for name in ("curves.svg", "curves.csv"):
        save_curves([curves], tmp_path / name)
    assert len(ElementTree.parse(tmp_path / "curves.svg").findall(".//{*}polyline")) == 2
    assert len((tmp_path / "curves.csv").read_text().splitlines()) == 5


@pytest.mark.parametrize("optimiser", ["adamw", "sgd", "rmsprop"])
def test_an_interrupted_run_goes_on_and_ends_as_an_unbroken_one(monkeypatch, optimiser):
    def interrupt(share):
        if share > 0.6:
            raise KeyboardInterrupt

    whole, whole_curves = run(optimiser=optimiser)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        run(progress=interrupt, optimiser=optimiser)
    assert len(checkpoints()) == 1
    shares = []
    weights, curves = run(progress=shares.append, optimiser=optimiser)
    assert shares[0] > 0.6
    assert torch.equal(weights, whole)
    assert [each["loss"] for each in curves.epochs] == [each["loss"] for each in whole_curves.epochs]
    assert not checkpoints()


def test_two_processes_share_each_step():
    _, curves = run(devices=2)
    assert curves.epochs[-1]["processes"] == pytest.approx(2)
    assert curves.epochs[-1]["validation_loss"] < curves.epochs[0]["validation_loss"]


def test_a_loss_that_becomes_nan_stops_with_the_cause_and_saves_nothing(cli, data, tmp_path):
    photos, model = copy_photos(data / "nus2", tmp_path / "few", "ab", 4), tmp_path / "model.handspell"
    model.write_text("earlier")
    done = cli(
        "teach", photos, "-o", model, "--method", "resnet", "--set", "optimiser=sgd", "--set", "rate=1e30", code=1
    )
    assert "NaN" in done.stderr
    assert "learning rate" in done.stderr
    assert model.read_text() == "earlier"
    assert not checkpoints()


@pytest.mark.parametrize(
    "command", ["teach . -o m --method resnet", "teach . -o m --method segmenter", "tune . --method linear"]
)
def test_without_the_extra_one_line_says_how_to_install_it(tmp_path, command):
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_TRAIN, *command.split()], capture_output=True, text=True, cwd=tmp_path
    )
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "pip install '.[train]'" in done.stderr


@pytest.mark.parametrize("seed", range(5))
def test_neither_a_signer_nor_a_clip_is_on_both_sides(seed):
    clips = np.random.default_rng(seed).integers(200, size=900)
    signers = np.array([f"s{clip % 12}" for clip in clips])
    for groups, known in ((signers, list(signers)), (clips, [""] * 900)):
        held = hold_out(known, clips.tolist(), [()] * 900, 0.2, seed)
        assert 0.05 < held.mean() <= 0.2
        assert not set(groups[held]) & set(groups[~held])


@pytest.mark.parametrize("seed", range(5))
def test_the_only_signer_of_a_sign_is_never_held_out(seed):
    signers = [f"s{number % 4}" for number in range(80)]
    held = hold_out(signers, range(80), [{"usual" if each == "s3" else each, "usual"} for each in signers], 0.5, seed)
    assert set(np.array(signers)[held]) == {"s3"}


def test_the_papers_recipe_is_a_preset_that_set_overrides():
    paper = check_settings("retinanet-dsc", {"preset": "paper", "optimiser": "rmsprop", "size": "160"})
    assert (paper.backbone, paper.batch, paper.rate, paper.size, paper.schedule) == ("resnet50", 4, 0.004, 160, "10,20")
    assert not set(listed(check_settings("resnet", {}).augmentations)) & set(RESERVED)
    assert "/secret" not in json.dumps(check_settings("resnet", {"backgrounds": "/secret"}).model_dump())


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("resnet", {"epochs": "many"}, "'epochs'"),
        ("resnet", {"augmentations": "flip,swirl"}, "no augmentation 'swirl'"),
        ("mobilenet3d", {"window": 4}, "less than the window"),
        ("ensemble", {"epochs": 3}, "METHOD.epochs"),
    ],
)
def test_a_bad_setting_is_named(method, settings, message):
    with pytest.raises(ModelError, match=message):
        check_settings(method, settings)


@pytest.mark.parametrize("name", NAMES)
def test_each_of_the_eleven_augmentations_changes_all_frames_of_a_clip_alike(name):
    picture = np.random.default_rng(0).integers(40, 200, (48, 64, 3), np.uint8)
    change = Change.of([name], np.random.default_rng(1))
    first, second = (np.abs(change(picture).astype(int) - picture) for _ in range(2))
    assert len(NAMES) == 11
    assert first.mean() > 0.5
    if name in ("noise", "salt-and-pepper"):  # Their strength stays, and their pattern does not.
        assert first.mean() == pytest.approx(second.mean(), rel=0.2)
    else:
        assert (first == second).all()


@pytest.mark.parametrize("seed", range(8))
def test_a_box_goes_where_its_pixels_go(seed):
    rows, columns = np.indices((90, 140)) + 0.5
    blob = (((columns - 60) / 25) ** 2 + ((rows - 40) / 15) ** 2 < 1) * np.uint8(255)
    change = Change.of(["rotation", "crop", "flip", "affine"], np.random.default_rng(seed))
    down, across = np.nonzero(change.moved(blob, 200) > 127)
    moved = change.boxes(np.array([[35.0, 25, 85, 55]]), blob.shape, 200)[0]
    assert moved == pytest.approx([across.min(), down.min(), across.max() + 1, down.max() + 1], abs=1.2)
