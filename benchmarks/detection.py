"""The detector's figures in docs/results.md: `python benchmarks/detection.py [PART]...`."""

import time
from pathlib import Path

import numpy as np
import PIL.Image
from common import DATA, part_of, row, run_parts, trained

import handspell
from handspell.media.photos import read_photo

FIGURES = ("ap50", "ap75", "ap", "ar1", "ar10", "f1")


def nus2(by_signer: bool):
    """A fifth is kept for scoring: of the signers, or of the photos at random as in the paper."""
    dataset = handspell.load_dataset(DATA / "nus2")
    signers = sorted({sample.signer for sample in dataset.samples})[::5]
    some = {dataset.samples[index] for index in np.random.default_rng(0).permutation(len(dataset.samples))[::5]}
    return split(dataset, lambda sample: sample.signer in signers if by_signer else sample in some)


def split(dataset, tested):
    return part_of(dataset, lambda sample: not tested(sample)), part_of(dataset, tested)


def detector(name: str, training, **settings):
    settings = {"validation": 0, "size": 160} | settings
    return trained(name, lambda: handspell.teach(training, method="retinanet-dsc", settings=settings))


def report(name: str, sides, **settings) -> None:
    summary = handspell.evaluate(sides[1], model=detector(name, sides[0], **settings)).summary()
    found = summary["detection"]
    row(name, found["pictures"], *(f"{found[key]:.3f}" for key in FIGURES), f"{summary['accuracy']:.1%}")


def postures() -> None:
    """nus2, with the tracker's boxes (pictures, AP50, AP75, AP, AR1, AR10, F1, named right)"""
    report("random-photos", nus2(False), epochs=14)
    report("unseen-signers", nus2(True), epochs=14)


def boxes() -> None:
    """datasets with their own boxes"""
    voc, yolo, ego = (
        handspell.load_dataset(DATA / n) for n in ("gesture-boxes-voc", "asl-boxes-yolo", "egohands-coco")
    )
    fifth = sorted({sample.name for sample in voc.samples})[::5]
    report("gesture-boxes-voc", split(voc, lambda sample: sample.name in fifth), epochs=16, size=224)
    report("asl-boxes-yolo", split(yolo, lambda sample: "train" not in sample.path.parts), epochs=20)
    report("egohands-coco", split(ego, lambda sample: sample.path.name.startswith("B_T")), epochs=16, size=300)


def recipes() -> None:
    """two epochs on nus2, unseen signers"""
    for settings in ({}, {"optimiser": "sgd"}, {"optimiser": "rmsprop"}, {"gamma": 0}, {"gamma": 5}, {"naming": 0}):
        settings = {"optimiser": "adam"} | settings
        report("-".join(f"{key}={value}" for key, value in settings.items()), nus2(True), epochs=2, **settings)


def several() -> None:
    """taught on single hands, and shown four unseen signers' photos at once (hands named right); backgrounds"""
    training, testing = nus2(True)
    reader = handspell.Reader(detector("unseen-signers", training, epochs=14))
    order, right = np.random.default_rng(0).permutation(len(testing.samples)), []
    for four in ([testing.samples[index] for index in each] for each in order.reshape(-1, 4)):
        images = [np.asarray(PIL.Image.open(each.path).convert("RGB").resize((160, 120))) for each in four]
        signs = reader.read(np.vstack([np.hstack(images[:2]), np.hstack(images[2:])])).signs
        found = {(int(sum(s.box[::2]) // 320 + 2 * (sum(s.box[1::2]) // 240)), s.label) for s in signs}
        right += [(place, sample.label) in found for place, sample in enumerate(four)]
    row("four at once", f"{np.mean(right):.1%}")
    row("backgrounds with text", f"{np.mean([bool(each.text) for each in reader.read_all(DATA / 'backgrounds')]):.1%}")


def quick() -> None:
    """five epochs on nus2, unseen signers; time this on a quiet machine"""
    start = time.perf_counter()
    report("five-epochs", nus2(True), epochs=5, backbone="resnet18")
    row(f"taught and scored in {time.perf_counter() - start:.0f} s")


def speed() -> None:
    """ms for a 640x480 frame: torchvision's RetinaNet, ours in torch, ours exported; times as fast"""
    import torch
    from torchvision.models.detection import RetinaNet
    from torchvision.models.detection.backbone_utils import resnet_fpn_backbone
    from torchvision.ops.feature_pyramid_network import LastLevelP6P7

    from handspell.methods.retinanet_dsc import network, settings

    def each(work) -> float:
        times = []
        for frame in frames:
            start = time.perf_counter()
            with torch.inference_mode():
                work(frame)
            times.append(1000 * (time.perf_counter() - start))
        return float(np.median(times))

    frames = [read_photo(path).image.copy() for path in sorted(Path(DATA / "gesture-boxes-voc").glob("*.jpg"))[:40]]
    training = part_of(nus2(True)[0], lambda sample: sample.signer == "s02")
    for backbone, size, own in (("resnet18", 160, {}), ("resnet50", 300, {"width": 256, "depth": 4})):
        options = {"returned_layers": [2, 3, 4], "extra_blocks": LastLevelP6P7(256, 256), "trainable_layers": 5}
        pyramid = resnet_fpn_backbone(backbone_name=backbone, weights=None, **options)
        stock = RetinaNet(pyramid, 10, min_size=size, max_size=size).eval()
        ours = network.RetinaNet(settings.Settings(backbone=backbone, pretrained=False, **own), 10).eval()
        # The time does not depend on the weights, so two steps of training will do.
        file = detector(f"speed-{backbone}", training, backbone=backbone, size=size, epochs=1, steps=2, **own)
        model, square = handspell.load_model(file), torch.zeros(1, size, size, 3)
        times = (
            each(lambda frame, stock=stock: stock([torch.from_numpy(frame).permute(2, 0, 1) / 255])),
            each(lambda _, ours=ours, square=square: ours(square)),
            each(model.classifier.detect),
        )
        row(f"{backbone}, {size}", *(f"{time:.1f}" for time in times), f"{times[0] / times[2]:.1f}x")


if __name__ == "__main__":
    run_parts(postures, boxes, recipes, several, quick, speed)
