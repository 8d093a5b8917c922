"""Networks on crops, ensembles, segmenters and the GAN, each really trained at a tiny size."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest
import torch
from helpers import WITHOUT_TRAIN, copy_photos, frames_of, write_video
from scipy.spatial.transform import Rotation

import handspell
from handspell import Reader
from handspell.core import ModelError
from handspell.evaluation.masks import dice
from handspell.media.photos import read_photo
from handspell.methods.cyclegan.settings import Settings as GanSettings
from handspell.methods.cyclegan.training import CycleGan
from handspell.methods.interface import find_method
from handspell.methods.quaternion_resnet.network import QuaternionConvolution, QuaternionResNet, pyramid_pooled
from handspell.methods.segmenter.networks import ResNetSegmenter, UNet
from handspell.training.export import export


@pytest.fixture(scope="module")
def digits(data):
    samples = [each for each in handspell.load_dataset(data / "asl-digits").samples if each.label in "0259"]
    signers = sorted({each.signer for each in samples})
    return [
        handspell.datasets.Dataset(n, [s for s in samples if s.signer in signers[i::5]]) for i, n in enumerate("abc")
    ]


@pytest.fixture(scope="module")
def crops(digits, tmp_path_factory):
    path = tmp_path_factory.mktemp("crops") / "crops.handspell"
    handspell.teach(digits[0], method="quaternion-resnet", settings={"epochs": 6, "width": 16}).model.save(path)
    return path


def test_a_quaternion_convolution_sums_hamilton_products():
    torch.manual_seed(0)
    layer, features = QuaternionConvolution(8, 12, 3, 1), torch.randn(1, 8, 3, 3)
    weights, inputs = layer.weight.detach().numpy()[:, 1].reshape(4, -1).T, features.numpy().reshape(4, -1).T
    # SciPy composes rotations by the Hamilton product of their unit quaternions.
    turns = Rotation.from_quat(weights, scalar_first=True) * Rotation.from_quat(inputs, scalar_first=True)
    lengths = np.linalg.norm(weights, axis=1) * np.linalg.norm(inputs, axis=1)
    wanted = lengths @ turns.as_quat(scalar_first=True)
    assert layer(features).detach().numpy()[0, :, 1, 1].reshape(4, 3)[:, 1] == pytest.approx(wanted, abs=1e-5)
    assert layer.weight.numel() == 8 * 12 * 9 / 4


@pytest.mark.parametrize("side", [4, 5, 6, 7, 14])
def test_pyramid_pooling_gives_as_many_numbers_at_any_size_and_misses_no_corner(side):
    features = torch.zeros(1, 2, side, side)
    features[0, 0, -1, -1] = 1
    assert pyramid_pooled(features).shape == (1, 42)
    assert pyramid_pooled(features).sum() == 3


def test_the_exported_network_agrees_with_torch(data):
    torch.manual_seed(0)
    network, pixels = (
        QuaternionResNet(8, 5).eval(),
        read_photo(data / "asl-digits/5/IMG_1296.jpg").image[:80, :80].copy(),
    )
    wanted = network(torch.from_numpy(pixels)[None]).detach().numpy()[0]
    assert export(network, pixels.shape)(pixels)[0] == pytest.approx(wanted, abs=0.03 * float(np.ptp(wanted)))


def test_a_crop_network_names_unseen_signers_and_their_mirror_images(digits, crops):
    assert handspell.evaluate(digits[1], model=crops).accuracy >= 0.85
    reader, some = Reader(crops, isolated=True), digits[1].samples[::4]
    assert np.mean([reader.read(read_photo(each.path).image[:, ::-1]).text == each.label for each in some]) >= 0.85


def test_reading_it_needs_no_torch_and_its_file_holds_no_path(digits, crops, tmp_path):
    photo = next(each.path for each in digits[1].samples if each.label == "5")
    clip = write_video(tmp_path / "five.mp4", [(n / 30, read_photo(photo).image) for n in range(30)])
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_TRAIN, "read", clip, "-m", crops], capture_output=True, text=True
    )
    assert done.stdout == "5\n", done.stderr
    assert b"site-packages" not in crops.read_bytes()


@pytest.mark.parametrize("method", ["vgg19", "resnet50", "timm"])
def test_fine_tuning_teaches_the_head_first_and_never_the_early_layers(monkeypatch, method):
    from handspell.methods.crops import pretrained

    real = pretrained.create_backbone
    monkeypatch.setattr(pretrained, "create_backbone", lambda name, _, *a, **k: (real(name, False, *a, **k)[0], True))
    network = find_method(method).build(find_method(method).settings()(size=32, frozen=0.5), 4).train()

    def learning(share):
        network.zero_grad()
        network.begin(share)
        network(torch.randint(256, (2, 32, 32, 3), dtype=torch.uint8)).square().sum().backward()
        return {name.partition(".")[0] for name, each in network.named_parameters() if each.grad is not None}

    assert learning(0.4) == {"head"}
    assert learning(0.5) == {"head", "late"}


def test_an_unknown_backbone_is_named(digits):
    with pytest.raises(ModelError, match="no backbone 'resnet19'"):
        handspell.teach(digits[0], method="timm", settings={"backbone": "resnet19"})


@pytest.mark.parametrize("combine", ["voting", "average", "stacking"])
def test_an_ensemble_of_pixels_and_landmarks_outweighs_a_bad_member(digits, crops, tmp_path, combine):
    swapped = [replace(each, label=dict(zip("0259", "2590", strict=True))[each.label]) for each in digits[0].samples]
    good, bad = (
        handspell.teach(replace(digits[0], samples=s), method="linear").model for s in (digits[0].samples, swapped)
    )
    taught = handspell.teach(bad, good, crops, digits[2], method="ensemble", settings={"combine": combine}).model
    taught.save(tmp_path / "ensemble.handspell")
    results = [handspell.evaluate(digits[1], model=each) for each in (taught, tmp_path / "ensemble.handspell")]
    assert results[0].accuracy >= 0.9
    assert [each.score for each in results[0].outcomes] == [each.score for each in results[1].outcomes]
    if combine == "average":
        assert taught.classifier.weights[0] < 0.1


def test_an_ensemble_fits_its_combination_on_signers_that_its_members_never_saw(digits, monkeypatch):
    from handspell.methods import ensemble, linear

    seen = []
    for method in (linear.Classifier, ensemble.Classifier):

        def fit(lesson, *rest, real=method.fit):
            seen.append({track.points.tobytes() for shape in lesson.shapes for track in shape.examples})
            return real(lesson, *rest)

        monkeypatch.setattr(method, "fit", fit)
    settings = {"members": "linear,asl-digits", "combine": "stacking", "linear.c": 3}
    model = handspell.teach(digits[0], method="ensemble", settings=settings).model
    first, held_out, again = seen
    assert len(first) + len(held_out) == len(again) > len(first)
    assert not first & held_out
    assert model.classifier.members[1].manifest.settings["c"] == 3


def test_a_member_that_knows_few_signs_leaves_the_rest_and_the_movements_alone(data, tmp_path):
    fists = handspell.teach(copy_photos(data / "massey", tmp_path, "MNST", 10), method="linear").model
    assert (
        handspell.read(data / "asl-spelling/YEAR.mp4", handspell.teach("asl", fists, method="ensemble").model).text
        == "YEAR"
    )
    with pytest.raises(ModelError, match="must know every sign"):
        handspell.teach("gestures", fists, method="ensemble")


def test_segment_needs_no_model_and_mirrors_the_folder(cli, data, tmp_path):
    photos = sorted((data / "hand-masks/images").iterdir())[::12]
    (folder := tmp_path / "in" / "deep").mkdir(parents=True)
    for photo in photos:
        (folder / photo.name).write_bytes(photo.read_bytes())
    (folder / "broken.jpg").write_text("no")
    write_video(tmp_path / "in/clip.mp4", frames_of(data / "jsl-spelling/memo.mp4")[30:33])
    assert "broken.jpg" in cli("segment", tmp_path / "in", "-o", tmp_path / "out", code=1).stderr
    pairs = [
        [
            np.asarray(PIL.Image.open(f / f"{p.stem}.png").convert("L")) > 127
            for f in (tmp_path / "out/deep", data / "hand-masks/masks")
        ]
        for p in photos
    ]
    assert np.mean([dice(*pair) for pair in pairs]) >= 0.85
    assert len(list((tmp_path / "out/clip").iterdir())) == 3


def test_black_bars_round_a_photo_are_not_its_background(data):
    photo = read_photo(data / "nus2/a/000.jpg").image
    barred = handspell.Segmenter()(np.pad(photo, ((20, 20), (20, 20), (0, 0))))
    assert dice(barred[20:-20, 20:-20], handspell.Segmenter()(photo)) > 0.7


def test_an_ensemble_keeps_its_landmarks_where_a_dataset_has_masks(tmp_path):
    handspell.synthesise("asl-digits", tmp_path, 120)
    model = handspell.teach(tmp_path, method="ensemble", settings={"members": "linear,template"}).model
    assert model.classifier.members[1].manifest.settings["segmenter"] == "landmarks"
    seen = handspell.evaluate(tmp_path, model=model).outcomes
    assert all(hand.jointed and hand.cutout for each in seen for hand in each.sample.sightings[0][1])
    assert np.mean([each.right for each in seen]) > 0.9


def test_a_mask_never_replaces_its_photo(data, tmp_path):
    PIL.Image.open(data / "nus2/a/000.jpg").save(photo := tmp_path / "hand.png")
    before = photo.read_bytes()
    assert list(handspell.Segmenter().write_all([tmp_path], tmp_path)) == [tmp_path / "hand-2.png"]
    assert photo.read_bytes() == before


def test_a_trained_segmenter_serves_segment_evaluate_and_the_contour_methods(cli, data, tmp_path):
    photos, file = copy_photos(data / "massey", tmp_path / "few", "BLV", 20), tmp_path / "masks.handspell"
    settings = {"network": "unet", "size": 64, "width": 8, "epochs": 5}
    handspell.teach_segmenter(photos, settings=settings).model.save(file)
    unseen = copy_photos(data / "massey", tmp_path / "unseen", "BLV", 8, skip=60)
    assert json.loads(cli("evaluate", unseen, "-m", file, "--json").stdout)["dice"] >= 0.9
    handspell.teach(photos, method="template", settings={"segmenter": str(file)}).model.save(tmp_path / "template")
    assert "for `handspell segment`" in cli("read", unseen, "-m", file, code=1).stderr
    file.unlink()  # The contour model has its own copy.
    assert handspell.evaluate(unseen, model=tmp_path / "template").accuracy >= 0.85
    assert str(tmp_path).encode() not in (tmp_path / "template").read_bytes()


def test_the_resnet34_segmenter_adds_three_skips_and_keeps_the_size():
    network = ResNetSegmenter(pretrained=False).eval()
    for block in network.decoder[:3]:  # With these silent, only the last skip can carry the picture.
        torch.nn.init.zeros_(block[0].weight)
    dark, light = (network(torch.full((1, 64, 64, 3), level)) for level in (0, 255))
    assert dark.shape == (1, 64, 64, 1)
    assert not torch.equal(dark, light)


def test_each_of_the_gans_terms_reaches_only_its_own_player():
    gan = CycleGan(GanSettings(width=4, blocks=1, shape="cycle"), UNet(4))
    pictures = np.random.default_rng(0).integers(256, size=(2, 2, 64, 64, 4), dtype=np.uint8)

    def reached(term):
        gan.zero_grad()
        gan({"renders": pictures[0], "photos": pictures[1]}, 0)[term].backward()
        return {name.partition(".")[0] for name, each in gan.named_parameters() if each.grad is not None}

    assert reached("judges") == {"judge_real", "judge_render"}
    assert reached("adversarial") == reached("cycle") == reached("shape") == {"to_real", "to_render"}


def test_refining_changes_the_skin_and_nothing_else(cli, data, tmp_path):
    handspell.synthesise("asl", tmp_path / "plain", 24)
    settings = {"epochs": 1, "steps": 3, "width": 4, "blocks": 1, "pretrained": False}
    taught = handspell.teach_refiner(
        tmp_path / "plain", copy_photos(data / "massey", tmp_path / "few", "AB", 4), settings=settings
    )
    taught.model.save(tmp_path / "gan.handspell")
    assert "shape" in taught.curves[-1].epochs[0]
    cli("synth", "asl", "-o", tmp_path / "refined", "--count", 24, "--refine", tmp_path / "gan.handspell")
    plain, refined, mask = (
        read_photo(tmp_path / n).image.astype(int)
        for n in ("plain/images/0000001.jpg", "refined/images/0000001.jpg", "plain/masks/0000001.png")
    )
    assert np.abs(plain - refined)[mask > 0].mean() > 5
    assert np.median(np.abs(plain - refined)[mask == 0]) == 0
    assert (tmp_path / "plain/annotations.json").read_bytes() == (tmp_path / "refined/annotations.json").read_bytes()
    assert "another dataset" in cli("synth", "asl", "-o", tmp_path / "refined", "--count", 24, code=1).stderr
