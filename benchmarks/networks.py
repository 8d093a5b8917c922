"""The image networks' figures in docs/results.md: `python benchmarks/networks.py [PART]...`."""

import re
import shutil
import string
import sys
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
from common import DATA, HANDSPELL, measure, part_of, rendered, row, run_parts, trained, work

import handspell
from handspell.datasets.masked import masked_photos
from handspell.evaluation.masks import dice
from handspell.hands.sighting import Sight
from handspell.media.photos import read_photo
from handspell.methods.cyclegan import Refiner
from handspell.teaching.pictures import crops_on_black
from handspell.training.augmentation import blend

sys.path.append(str(Path(__file__).resolve().parents[1] / "tools"))
from build_models import build

STILL_LETTERS = sorted(set(string.ascii_uppercase) - set("JZ"))
BACKGROUNDS = sorted((DATA / "backgrounds").glob("*.jpg"))


def massey(*signers: int, letters: bool = True):
    dataset, names = handspell.load_dataset(DATA / "massey"), [f"hand{each}" for each in signers]
    return part_of(dataset, lambda each: each.signer in names and (not letters or each.label in STILL_LETTERS))


def masks() -> None:
    """Dice on Massey's signers 4 and 5 over 200 backgrounds, taught on signers 1 to 3 over 200 others"""
    (folder := work() / "backgrounds").mkdir(exist_ok=True)
    for path in BACKGROUNDS[:200]:
        shutil.copy(path, folder)
    segmenters, training = {"without a model": handspell.Segmenter()}, massey(1, 2, 3, letters=False)
    for name in ("resnet34", "unet"):
        settings = {"network": name, "epochs": 5, "backgrounds": str(folder), "validation": 0}
        model = trained(f"masks-{name}", lambda each=settings: handspell.teach_segmenter(training, settings=each))
        segmenters[name] = handspell.Segmenter(model)
    scenes = []
    for number, photo in enumerate(masked_photos(massey(4, 5, letters=False), [])):
        behind = cv2.resize(read_photo(BACKGROUNDS[200 + number % 200]).image, photo.mask.shape[::-1])
        scenes.append((blend(photo.image, behind, photo.mask), photo.mask))
    for name, segment in segmenters.items():
        row(name, len(scenes), f"{np.mean([dice(segment(image), mask) for image, mask in scenes]):.4f}")


def skin() -> None:
    """Dice on hand-masks, in three folds by signer"""
    dataset = handspell.load_dataset(DATA / "hand-masks")
    signed = [replace(each, signer=re.search(r"id\d+", each.path.name)[0]) for each in dataset.samples]
    dataset = replace(dataset, samples=signed)
    row("without a model", f"{handspell.evaluate_segmenter(dataset, handspell.Segmenter()).dice:.4f}")
    settings = {"epochs": 14, "size": 160, "validation": 0}
    row("resnet34", f"{handspell.evaluate_segmenter(dataset, folds=3, settings=settings).dice:.4f}")


def refiner(shape: str) -> Path:
    renders, settings = rendered("asl-2400", "asl", 2400), {"shape": shape, "epochs": 8, "validation": 0}
    return trained(f"gan-{shape}", lambda: handspell.teach_refiner(renders, massey(1, 2), settings=settings))


def gan() -> None:
    """800 steps, on unseen renders (silhouette IoU of input and output, landmark drift in palms, hands lost)"""
    crops = [crop for crop, _ in crops_on_black(rendered("asl-240-1", "asl", 240, seed=1), 64, [])]
    rows = [[crop[..., :3].copy() for crop in crops]]

    def landmarks(picture):
        hands = Sight().find(cv2.resize(np.pad(picture, ((16, 16), (16, 16), (0, 0))), (192, 192)))
        return hands[0].points[:, :2] if hands else None

    before = [landmarks(picture) for picture in rows[0]]
    for shape in ("none", "cycle", "both"):
        network = Refiner.load(refiner(shape)).network
        rows.append([network(picture)[0].round().astype(np.uint8) for picture in rows[0]])
        # The silhouette is whatever is not black, so that no network that took part in training judges it.
        overlaps = [dice(out.max(axis=2) > 28, crop[..., 3] > 127) for out, crop in zip(rows[-1], crops, strict=True)]
        pairs = [(old, landmarks(new)) for old, new in zip(before, rows[-1], strict=True) if old is not None]
        drifts = [np.linalg.norm(a - b, axis=1).mean() / np.linalg.norm(a[9] - a[0]) for a, b in pairs if b is not None]
        iou = np.mean([each / (2 - each) for each in overlaps])
        row(shape, f"{iou:.3f}", f"{np.mean(drifts):.3f}", f"{len(pairs) - len(drifts)} of {len(pairs)}")
    sheet = np.vstack([np.hstack(each[::20]) for each in rows])
    PIL.Image.fromarray(sheet).save(Path(__file__).resolve().parents[1] / "docs/pictures/cyclegan.png")


def classifier(name: str, method: str, sources, steps: int, **settings) -> Path:
    settings = {"epochs": 10, "steps": steps // 10, "validation": 0} | settings
    return trained(name, lambda: handspell.teach(*sources, method=method, settings=settings))


def table() -> None:
    """Massey's still letters: taught on signers 1 and 2, combined on 3, scored on 4 and 5 (accuracy, P, R, F1)"""

    def report(title: str, model) -> None:
        summary = handspell.evaluate(massey(4, 5), model=model).summary()
        row(title, *(f"{summary[key]:.3f}" for key in ("accuracy", "macro_precision", "macro_recall", "macro_f1")))

    added = {
        "real": massey(1, 2),
        "fast": rendered("asl-2400", "asl", 2400),
        "cycles": rendered("asl-480-cycles", "asl", 480, renderer="cycles", size=96, steps=2),
        "gan": rendered("asl-1200-refined", "asl", 1200, seed=2, refine=refiner("both")),
    }
    everything = list(added.values())
    for count, name in enumerate(added, start=1):
        report(f"resnet, + {name}", classifier(f"resnet-{name}", "resnet", everything[:count], 1500))
    models = {
        "quaternion-resnet": classifier("quaternion", "quaternion-resnet", everything, 1500),
        "resnet50": classifier("resnet50", "resnet50", everything, 600),
        "vgg19": classifier("vgg19", "vgg19", everything, 500, size=32),
        "timm resnet18": classifier("resnet18", "timm", everything, 600),
        "landmarks": trained("landmarks", lambda: handspell.teach(massey(1, 2))),
    }
    for title, model in models.items():
        report(title, model)
    files = list(models.values())
    for title, members in (("the paper's three", files[:3]), ("all five", files)):
        for combine in ("voting", "average", "stacking"):
            model = handspell.teach(*members, massey(3), method="ensemble", settings={"combine": combine}).model
            report(f"{title}, {combine}", model)


def kana() -> None:
    """taught on 6,150 renders of the 41 still kana alone (samples, accuracy)"""
    renders = [rendered("jsl-6150", "jsl", 6150)]
    models = {
        "resnet": classifier("kana-resnet", "resnet", renders, 2000, backgrounds=str(DATA / "backgrounds")),
        "timm resnet18": classifier("kana-resnet18", "timm", renders, 900, backgrounds=str(DATA / "backgrounds")),
    }
    for title, model in models.items():
        for name in ("jsl-photos", "jsl-letter-clips"):
            result = handspell.evaluate(DATA / name, model=model)
            row(title, name, len(result.outcomes), f"{result.accuracy:.1%}")


def fists() -> None:
    """`asl` without asl-boxes-yolo, alone and with a small crop network for the fists (photos, clips, words)"""
    closed = set("AEMNST")
    sources = [
        part_of(each, lambda s: s.label in closed)
        for each in (massey(1, 2, 3, 4, 5), rendered("asl-2400", "asl", 2400))
    ]
    crops = classifier("fists", "resnet", sources, 2000, width=20, backgrounds=str(DATA / "backgrounds"))
    alone = build("asl", without="asl-boxes-yolo")
    for title, model in (("alone", alone), ("with crops", handspell.teach(alone, crops, method="ensemble").model)):
        photos = handspell.evaluate(DATA / "asl-boxes-yolo", model=model, labels=STILL_LETTERS)
        on_fists = np.mean([each.right for each in photos.outcomes if each.expected in closed])
        clips, words = (handspell.evaluate(DATA / name, model=model) for name in ("asl-letter-clips", "asl-spelling"))
        row(title, f"{photos.accuracy:.1%}", f"fists {on_fists:.1%}", f"{clips.accuracy:.1%}", f"CER {words.cer:.1%}")


def digits() -> None:
    """quaternion-resnet with epochs=10 on asl-digits, five folds by signer; time this on a quiet machine"""
    start = time.perf_counter()
    result = handspell.evaluate(DATA / "asl-digits", method="quaternion-resnet", settings={"epochs": 10})
    row("all five folds", f"{result.accuracy:.1%}", f"{time.perf_counter() - start:.0f} s")
    command = ("teach", DATA / "asl-digits", "--method", "quaternion-resnet", "--set", "epochs=10")
    row("one model, by the command", "", f"{measure(*HANDSPELL, *command, '-o', work() / 'digits.handspell')[0]:.0f} s")


def exported() -> None:
    """ms for one input in torch and exported; times as fast; the largest difference over the outputs' range"""
    import torch

    from handspell.methods.interface import find_method
    from handspell.methods.segmenter.networks import ResNetSegmenter, UNet
    from handspell.training.export import export

    def timed(network, pixels):
        times = []
        for _ in range(40):
            start = time.perf_counter()
            with torch.inference_mode():
                result = network(pixels)
            times.append(1000 * (time.perf_counter() - start))
        return float(np.median(times)), np.asarray(result[0])

    networks = {"resnet34 segmenter": (ResNetSegmenter(True), (128, 128)), "unet": (UNet(16), (128, 128))}
    for name in ("resnet", "quaternion-resnet", "vgg19", "resnet50", "mobilenet3d"):
        method = find_method(name)
        networks[name] = method.build(method.settings()(), 25), (8, 64, 64) if name == "mobilenet3d" else (64, 64)
    torch.nn.init.normal_(networks["mobilenet3d"][0].base.classifier.weight)
    for name, (network, shape) in networks.items():
        pixels = np.broadcast_to(cv2.resize(read_photo(BACKGROUNDS[0]).image, shape[-2:]), (*shape, 3)).copy()
        slow, wanted = timed(network.eval(), torch.from_numpy(pixels)[None])
        fast, got = timed(export(network, (*shape, 3)), pixels)
        row(
            name,
            f"{slow:.1f}",
            f"{fast:.1f}",
            f"{slow / fast:.1f}x",
            f"{np.abs(got - wanted).max() / np.ptp(wanted):.1%}",
        )


if __name__ == "__main__":
    run_parts(masks, skin, gan, table, kana, fists, digits, exported)
