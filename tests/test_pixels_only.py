"""The two methods that need no landmarks. The gloves are synthetic: discs that no hand network takes for a hand."""

import io
import json

import cv2
import httpx
import numpy as np
import PIL.Image
import pytest
import torch
from helpers import copy_photos, write_video
from studio_helpers import running_studio
from websockets.sync.client import connect

import handspell
from handspell import Frame, Reader
from handspell.datasets.boxing import Boxing
from handspell.evaluation.detections import Detections, coco_figures
from handspell.hands.boxes import boxed_hand, overlaps
from handspell.hands.lenses import WindowLens
from handspell.methods.mobilenet3d import Settings
from handspell.methods.mobilenet3d.network import Inflated, MobileNet
from handspell.synth.backgrounds import cluttered

COLOURS = {"blue": (20, 40, 240), "green": (20, 230, 40)}


def glove(picture, label, x, y, radius=20):
    cv2.circle(picture, (int(x), int(y)), radius, COLOURS[label], cv2.FILLED)
    return x - radius, y - radius, x + radius, y + radius


def scene(rng, size=(128, 96)):
    return cluttered(size, rng) // 3 + 60


def yolo(folder, count, seed):
    rng = np.random.default_rng(seed)
    folder.mkdir(exist_ok=True)
    (folder / "classes.txt").write_text("blue\ngreen\n")
    for number in range(count):
        picture, (x, y) = scene(rng), rng.integers((24, 24), (104, 72))
        glove(picture, list(COLOURS)[number % 2], x, y)
        PIL.Image.fromarray(picture).save(folder / f"{number}.png")
        (folder / f"{number}.txt").write_text(f"{number % 2} {x / 128} {y / 96} {40 / 128} {40 / 96}")
    return folder


@pytest.fixture(scope="module")
def detector(tmp_path_factory):
    folder = tmp_path_factory.mktemp("detector")
    settings = {"backbone": "resnet10t", "pretrained": False, "size": 128, "width": 32, "epochs": 6}
    handspell.teach(yolo(folder / "boxes", 40, 0), method="retinanet-dsc", settings=settings).model.save(
        folder / "gloves"
    )
    return folder / "gloves"


def test_taught_on_single_gloves_it_finds_several_and_none(detector):
    picture = scene(np.random.default_rng(5))
    assert Reader(detector).read(picture).signs == ()
    boxes = [glove(picture, "green", 30, 50), glove(picture, "blue", 95, 40)]
    reading = Reader(detector).read(cv2.resize(picture, None, fx=5, fy=5))
    assert reading.text == "green blue"
    assert all(overlaps(5 * np.array([box]), sign.box) > 0.6 for box, sign in zip(boxes, reading.signs, strict=True))


def test_each_glove_keeps_its_id_through_a_stream(detector):
    stream, background, ids = Reader(detector).stream(), scene(np.random.default_rng(6)), set()
    for number in range(20):
        picture = background.copy()
        glove(picture, "blue", 28, 40 + number // 2)
        glove(picture, "green", 98, 60 - number // 2)
        ids |= {(hand.id, hand.box[0] < 50) for hand in stream.push(picture, number / 15).hands}
    assert len(ids) == 2
    assert sorted(stream.finish().text.split()) == ["blue", "green"]


def test_evaluate_gives_cocos_figures_and_robustness(cli, detector, tmp_path):
    arguments = ("--json", "--report", tmp_path / "report.html", "--robustness", "flip,reserved")
    summary = json.loads(cli("evaluate", yolo(tmp_path / "unseen", 16, 1), "-m", detector, *arguments).stdout)
    assert min(summary["accuracy"], summary["detection"]["ap50"], summary["robustness"]["flip"]["accuracy"]) >= 0.9
    assert summary["detection"]["ap_large"] is None
    assert "Boxes by sign" in (tmp_path / "report.html").read_text()


def test_cocos_figures_on_boxes_worked_out_by_hand():
    box, near, far = np.array([[0, 0, 100, 100], [0, 0, 100, 62], [200, 0, 300, 100]], dtype=float)
    found = [("a", far, 0.9), ("a", near, 0.8)]
    figures = coco_figures(
        [Detections([("a", box, 1)], found, found, 0.01, False), Detections([("b", box, 1)], [], [], 0.01, False)]
    )
    assert figures["classes"]["a"] == pytest.approx({"boxes": 1, "ap50": 0.5, "ap": 0.15, "f1": 2 / 3})
    assert [figures[key] for key in ("ap50", "ap75", "ar1", "ar10", "f1")] == pytest.approx([0.25, 0, 0, 0.15, 0.5])
    assert coco_figures([Detections([("b", box, 1)], [], [], 0.01, False)])["ap50"] == 0


def test_odd_annotations_are_handled_or_named(tmp_path):
    folder = yolo(tmp_path / "boxes", 5, 0)
    (folder / "0.txt").write_text("")
    (folder / "1.txt").write_text("0 0.95 0.5 0.3 0.3")
    (folder / "2.txt").write_text("0 3 0.5 0.3 0.3")
    (folder / "3.png").write_text("damaged")
    (folder / "4.png").unlink()
    boxing = Boxing.of(handspell.load_dataset(folder))
    boxes = {each.path.stem: each.boxes for each in boxing.pictures()}
    assert boxes.keys() == {"0", "1"}
    assert len(boxes["0"]) == 0
    assert boxes["1"][0, 2] == 128
    for problem, words in zip(boxing.problems, ("4.txt: its photo is missing", "lies outside", "3.png"), strict=True):
        assert words in problem


def test_the_trackers_boxes_go_out_as_voc_and_come_back(cli, data, tmp_path):
    cli("boxes", copy_photos(data / "nus2", tmp_path / "few", "ab", 3), "-o", tmp_path / "voc")
    assert "model-labelled" in next((tmp_path / "voc").glob("*.xml")).read_text()
    back = handspell.datasets.with_hands(handspell.load_dataset(tmp_path / "voc")).samples
    assert [(each.label, bool(each.box), each.has_hand) for each in back] == [(n, True, True) for n in "aaabbb"]
    assert "not empty" in cli("boxes", tmp_path / "few", "-o", tmp_path / "voc", code=1).stderr


def test_the_studio_reads_with_a_model_file(detector, tmp_path):
    picture, encoded = scene(np.random.default_rng(7)), io.BytesIO()
    glove(picture, "green", 60, 50)
    PIL.Image.fromarray(picture).save(encoded, "PNG")
    with running_studio(tmp_path, "-m", detector) as url:
        assert httpx.get(f"{url}api/models", timeout=60, trust_env=False).json()[-1]["name"] == "gloves"
        with connect(f"ws{url[4:]}api/live?model=file-1", proxy=None) as link:
            link.send(encoded.getvalue())
            (hand,) = json.loads(link.recv())["hands"]
    assert (hand["candidates"][0]["label"], hand["points"]) == ("green", [])


@pytest.mark.parametrize(("looks", "stride"), [(8, 2), (5, 2), (3, 1), (1, 1)])
def test_an_inflated_layer_is_a_3d_convolution(looks, stride):
    layer, clips = (
        Inflated(torch.nn.Conv2d(4, 4, 3, 2, 1, groups=4, bias=False), looks, stride),
        torch.randn(2, looks, 4, 9, 9),
    )
    torch.nn.init.normal_(layer.moving, std=0.2)
    padded = torch.nn.functional.pad(clips.transpose(1, 2), (0, 0, 0, 0, 1, 1), "replicate")
    wanted = torch.nn.functional.conv3d(padded, layer.kernel(), None, (stride, 2, 2), (0, 1, 1), groups=4)
    assert torch.allclose(layer(clips.flatten(0, 1)), wanted.transpose(1, 2).flatten(0, 1), atol=1e-5)


@pytest.mark.parametrize("backbone", ["small", "large"])
def test_on_a_still_clip_the_inflated_network_is_the_2d_one(backbone):
    clip, outputs = torch.randint(256, (2, 1, 32, 32, 3)).expand(2, 5, 32, 32, 3), []
    for dimensions in (2, 3):
        torch.manual_seed(0)
        settings = Settings(backbone=backbone, dimensions=dimensions, window=5, size=32, pretrained=False)
        network = MobileNet(settings, 3)
        network.base.classifier, network.base.drop_rate = torch.nn.Identity(), 0
        outputs.append(network(clip))
    assert outputs[0].std() > 0.01
    assert torch.allclose(*outputs, atol=0.02)


@pytest.mark.parametrize(("rate", "frames", "windows"), [(15, 1, 1), (15, 3, 1), (15, 13, 5), (7.5, 7, 4)])
def test_windows_overlap_span_the_same_time_and_fill_up_short_clips(rate, frames, windows):
    take, hand = WindowLens(8, 5, 2).open(), boxed_hand((0, 0, 16, 16))
    pictures = [Frame(np.full((16, 16, 3), round(n * 15 / rate), np.uint8), n / rate) for n in range(frames)]
    taken = [each.values[:, 4, 4, 0].tolist() for each in dict.fromkeys(take(frame, [hand])[0] for frame in pictures)]
    assert len(taken) == windows
    assert taken[0] == [0] * 5
    assert taken[-1] == {1: [0] * 5, 5: [8, 9, 10, 11, 12], 4: [8, 10, 10, 12, 12]}[windows]


def clips(folder, count, seed):
    """The same glove in the same places, so only the order of the frames tells the two signs apart."""
    rng = np.random.default_rng(seed)
    for label in ("up", "down"):
        (folder / label).mkdir(parents=True)
        for number in range(count):
            background, x, frames = scene(rng, (64, 64)), rng.integers(20, 44), []
            for y in np.linspace(12, 52, 12)[:: -1 if label == "up" else 1]:
                glove(picture := background.copy(), "blue", x, y, 9)
                frames.append((len(frames) / 15, picture))
            write_video(folder / label / f"{number}.mp4", frames)
    return folder


def test_the_3d_network_tells_movements_apart_where_no_landmarks_are_found(tmp_path):
    settings = {"size": 32, "window": 4, "overlap": 3, "epochs": 4, "batch": 16, "pretrained": False, "rate": 0.002}
    model = handspell.teach(clips(tmp_path / "taught", 8, 0), method="mobilenet3d", settings=settings).model
    model.save(tmp_path / "model")
    assert model.manifest.settings["view"] == "frame"
    assert handspell.evaluate(clips(tmp_path / "unseen", 6, 1), model=tmp_path / "model").accuracy >= 0.9
    assert handspell.read(tmp_path / "unseen/up/0.mp4", model).text == "up"
    assert handspell.read(np.zeros((40, 30, 3), np.uint8), model, isolated=True).text in ("up", "down")
