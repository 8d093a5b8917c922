"""`teach`: descriptions and examples in, a model out."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
from pydantic import BaseModel
from threadpoolctl import threadpool_limits

from handspell.core import ModelError, Track
from handspell.datasets import Dataset, with_hands
from handspell.hands.handedness import settle_handedness
from handspell.hands.lenses import WindowLens
from handspell.hands.optics import Optics
from handspell.methods.ensemble.training import Settings as EnsembleSettings
from handspell.methods.interface import DEFAULT_METHOD, DETECTORS, Lesson, find_method
from handspell.methods.manifest import Manifest, Source
from handspell.methods.model import Model
from handspell.methods.movements.training import train_movements
from handspell.methods.perceptron import Perceptron
from handspell.methods.segmenter import Segmentation
from handspell.notation.parsing import default_kind
from handspell.teaching.detectors import teach_detector
from handspell.teaching.ensembles import teach_ensemble
from handspell.teaching.examples import signing_track
from handspell.teaching.lookalikes import find_lookalikes
from handspell.teaching.plan import Plan
from handspell.teaching.results import Stages, Teaching
from handspell.teaching.settings import check_settings, optics_for, trains_network
from handspell.teaching.sources import Material, Materials, few_of_each

# A description is only near to the next real hand. Someone who spells means a letter, but gestures come among others.
_DESCRIBED_THRESHOLDS = {"letters": 0.1, "words": 0.3}
# The more examples of a sign a model has seen, the surer it can be that a hand unlike them all makes no known sign.
_THRESHOLDS = {1: 0.1, 5: 0.3, 25: 0.8, 70: 0.95}
_EXAMPLES_A_SIGNER = 12  # More from one person show nothing further of how people differ.


def teach(
    *sources: Material,
    method: str = DEFAULT_METHOD,
    shots: int | None = None,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    progress: Stages | None = None,
) -> Teaching:
    """Make a model from bundled names, description files and datasets. `shots` limits each sign's examples."""
    chosen, materials = check_settings(method, settings or {}, seed), Materials.gather(sources)
    if shots is not None:
        kept = few_of_each([sample for dataset in materials.datasets for sample in dataset.samples], shots, seed)
        materials.datasets = [replace(d, samples=[s for s in d.samples if s in kept]) for d in materials.datasets]
    return _teach(materials, method, chosen, seed, progress or (lambda stage, share: None))


def _teach(materials: Materials, method: str, settings: BaseModel, seed: int, report: Stages) -> Teaching:
    if isinstance(settings, EnsembleSettings):
        return teach_ensemble(materials, settings, seed, report, _teach)
    if materials.models:
        raise ModelError("a model can only join an ensemble; to teach from it, name what it was taught from instead")
    if method in DETECTORS:
        return teach_detector(materials, method, settings, seed, report)

    def look() -> list[Dataset]:
        return [with_hands(d, partial(report, "Finding hands"), optics_for(settings)) for d in materials.datasets]

    datasets = look()
    if getattr(settings, "view", None) == "auto":
        tracked = _mostly_tracked(datasets)
        settings = settings.model_copy(update={"view": "hand" if tracked else "frame"})
        datasets = datasets if tracked else look()
    plan = _plan(materials, datasets, optics_for(settings))
    problems = [*(problem for dataset in datasets for problem in dataset.problems), *materials.left_out(plan.signs)]
    if not plan.signs:
        raise ModelError(
            f"there is nothing to learn from. {' '.join(problems[:1]) or 'Name a description or a dataset.'}"
        )
    manifest = _manifest(materials, datasets, plan, method, settings, seed)
    base = materials.base
    lesson = Lesson(tuple(plan.shapes), seed, (base.classifier, base.manifest.shapes) if base else None, plan.passing)
    model = _train(manifest, plan, lesson, materials, settings, report)
    without_hand = tuple(s.name for dataset in datasets for s in dataset.samples if s.sightings and not s.has_hand)
    lookalikes = tuple(find_lookalikes(model, plan.shapes, seed))
    return Teaching(model, without_hand, lookalikes, tuple(problems), tuple(lesson.curves))


def _mostly_tracked(datasets: list[Dataset]) -> bool:
    """Whether the landmark networks follow these hands, as they may not follow gloves."""
    clips = [sample.sightings for dataset in datasets for sample in dataset.samples if sample.sightings]
    return sum(sum(bool(hands) for _, hands in clip) >= 0.4 * len(clip) for clip in clips) >= 0.9 * len(clips)


def _plan(materials: Materials, datasets: list[Dataset], optics: Optics) -> Plan:
    plan = Plan()
    if optics.sees_movement and materials.descriptions:
        raise ModelError("this method learns from clips; `handspell synth --clips` renders them from a description")
    for label, description in materials.describing.items():
        plan.describe(label, description.signs[label], description.after.get(label, ()))
    tracks: dict[str, list[Track]] = defaultdict(list)
    recordings: dict[str, int] = {}
    for dataset in datasets:
        usable = [sample for sample in dataset.samples if sample.has_hand]
        clips = [(sample.signer, sample.sightings or []) for sample in usable]
        settled = settle_handedness(clips, materials.base.right_hand_odds if materials.base else None)
        for sample, sightings in zip(usable, settled, strict=True):
            recording = recordings.setdefault(sample.name, len(recordings))
            tracks[sample.label].append(replace(signing_track(sightings), signer=sample.signer, recording=recording))
    for label, each in tracks.items():
        if optics.lenses and isinstance(lens := optics.lenses[0], WindowLens):
            plan.show_whole(label, each, lens)
        else:
            plan.show(label, each)
    return plan


def _manifest(
    materials: Materials, datasets: list[Dataset], plan: Plan, method: str, settings: BaseModel, seed: int
) -> Manifest:
    descriptions = materials.descriptions
    inherited = [source for source in materials.base.manifest.sources if source.examples] if materials.base else []
    recorded = [Source(dataset.name, sum(sample.has_hand for sample in dataset.samples)) for dataset in datasets]
    threshold = _DESCRIBED_THRESHOLDS[descriptions[0].kind] if descriptions else _threshold(datasets, plan)
    return Manifest(
        name=" + ".join([each.name for each in descriptions] + [each.name for each in datasets]),
        kind=descriptions[0].kind if descriptions else default_kind(list(plan.signs)),
        method=method,
        signs=tuple(plan.signs.values()),
        shapes=tuple(shape.name for shape in plan.shapes),
        movements=tuple(movement.name for movement in plan.movements),
        threshold=0.5 if trains_network(settings) else threshold,
        settings=settings.model_dump(),
        seed=seed,
        sources=(*(Source(f"description: {each.name}") for each in descriptions), *inherited, *recorded),
    )


def _threshold(datasets: list[Dataset], plan: Plan) -> float:
    counts = Counter((sample.label, sample.signer) for each in datasets for sample in each.samples if sample.has_hand)
    examples = dict.fromkeys(plan.signs, 0)
    for (label, signer), count in counts.items():
        examples[label] += min(count, _EXAMPLES_A_SIGNER) if signer else count
    fewest = max(float(np.percentile(list(examples.values()), 5)), 1)
    return round(float(np.interp(np.log(fewest), np.log(list(_THRESHOLDS)), list(_THRESHOLDS.values()))), 3)


def _train(
    manifest: Manifest, plan: Plan, lesson: Lesson, materials: Materials, settings: BaseModel, report: Stages
) -> Model:
    base, segmenter, stopped = materials.base, optics_for(settings).segmenter, False

    def movement_progress(share: float) -> None:
        if stopped:
            raise KeyboardInterrupt
        report("Learning movements", share)

    def movements() -> Perceptron | None:
        if not plan.movements:
            return None
        if base and _same_movements(plan, materials):
            return base.movements
        effort = float(manifest.settings.get("effort", 1.0))
        return train_movements([*plan.movements, plan.no_movement], effort, manifest.seed, movement_progress)

    # These networks are too small to share out among cores, so each has one core and the two train side by side.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(1) as pool:
        moving = pool.submit(movements)
        try:
            classifier = find_method(manifest.method).fit(
                lesson, settings, lambda share: report("Learning shapes", share)
            )
            return Model(
                manifest, classifier, moving.result(), segmenter if isinstance(segmenter, Segmentation) else None
            )
        finally:
            stopped = True


def _same_movements(plan: Plan, materials: Materials) -> bool:
    """Whether the movements are just those of the one bundled alphabet, with nothing new to learn about them."""
    return len(materials.descriptions) == 1 and not any(movement.clips for movement in plan.movements)
