"""COCO's figures for a model that finds hands itself."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from handspell.core import Floats
from handspell.core.labels import matcher
from handspell.datasets.boxing import Boxing
from handspell.media.folders import natural_order
from handspell.methods.model import Model
from handspell.methods.retinanet_dsc import Classifier

_FAINTEST = 0.01
_FIGURES = {
    "ap": "AP_all",
    "ap50": "AP_50",
    "ap75": "AP_75",
    **{f"{kind.lower()}_{size}": f"{kind}_{size}" for kind in ("AP", "AR") for size in ("small", "medium", "large")},
    "ar1": "AR_all",
    "ar10": "AR_second",
    "ar100": "AR_third",
}

Labelled = tuple[str, Floats, float]
"""A label, a box and a score."""


@dataclass(frozen=True, eq=False)
class Detections:
    """One picture's true boxes, and those that were found."""

    truth: list[Labelled]
    candidates: list[Labelled]
    """Every sign for every box, down to the faintest."""
    reported: list[Labelled]
    """Those that `read` gives."""
    seconds: float
    model_labelled: bool


def detect(model: Model, boxing: Boxing) -> list[Detections]:
    """Run a detector over a dataset's pictures."""
    detector, labels, meant, found = model.classifier, model.labels, matcher(model.labels), []
    assert isinstance(detector, Classifier)
    for boxed in boxing.pictures(detector.network.shape[0]):
        start = time.perf_counter()
        boxes, scores = detector.detect(boxed.photo.image)
        seconds, boxes = time.perf_counter() - start, boxes * boxed.photo.shrink
        candidates = [(labels[sign], boxes[n], scores[n, sign]) for n, sign in np.argwhere(scores >= _FAINTEST)]
        reported = [
            (labels[scores[n].argmax()], boxes[n], scores[n].max()) for n in detector.hands_among(boxes, scores)
        ]
        truth = [(meant(label), box, 1.0) for label, box in zip(boxed.labels, boxed.boxes, strict=True)]
        found.append(Detections(truth, candidates, reported, seconds, boxed.model_labelled))
    return found


def coco_figures(pictures: Sequence[Detections]) -> dict[str, Any]:
    """As `evaluate --json` prints them. A figure is None where no true box is of its size."""
    labels = sorted({label for each in pictures for label, _, _ in each.truth}, key=natural_order)
    ranked, given = (_coco(pictures, labels, kind) for kind in ("candidates", "reported"))
    figures = {name: ranked.stats_as_dict[key] for name, key in _FIGURES.items()}
    # Precision is indexed by overlap, recall, class, size and most detections; recall by all but the second.
    precisions, recalls = ranked.eval["precision"][..., 0, -1], given.eval["recall"][0, :, 0, -1]
    true, told = (
        np.array([sum(label == own for each in pictures for own, _, _ in getattr(each, kind)) for label in labels])
        for kind in ("truth", "reported")
    )
    right, strays = recalls * true, sum(len(each.reported) for each in pictures) - told.sum()
    classes = {
        label: {
            "boxes": int(true[row]),
            "ap": float(precisions[:, :, row].mean()),
            "ap50": float(precisions[0, :, row].mean()),
            "f1": float(2 * right[row] / (true[row] + told[row])),
        }
        for row, label in enumerate(labels)
    }
    return {
        **{name: None if value < 0 else float(value) for name, value in figures.items()},
        "f1": float(2 * right.sum() / (true.sum() + told.sum() + strays)),
        "milliseconds": 1000 * float(np.median([each.seconds for each in pictures])),
        "pictures": len(pictures),
        "model_labelled": any(each.model_labelled for each in pictures),
        "classes": classes,
    }


def _coco(pictures: Sequence[Detections], labels: list[str], kind: str) -> Any:
    from faster_coco_eval import COCO, COCOeval_faster  # Late, because only detectors need it.

    def collection(part: str) -> Any:
        rows = [(image, row) for image, each in enumerate(pictures) for row in getattr(each, part) if row[0] in labels]
        annotations = [
            {"id": number, "image_id": image, "category_id": labels.index(label), "score": float(score), "iscrowd": 0}
            | {"bbox": [*box[:2].tolist(), *(box[2:] - box[:2]).tolist()], "area": float(np.prod(box[2:] - box[:2]))}
            for number, (image, (label, box, score)) in enumerate(rows, start=1)
        ]
        images, categories = ([{"id": number} for number in range(len(each))] for each in (pictures, labels))
        return COCO({"images": images, "categories": categories, "annotations": annotations})

    evaluation = COCOeval_faster(collection("truth"), collection(kind), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation
