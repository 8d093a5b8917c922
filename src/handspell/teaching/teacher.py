"""`teach`: descriptions and examples in, a model out."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from pydantic import BaseModel, ValidationError
from threadpoolctl import threadpool_limits

from handspell.core import ModelError, Track
from handspell.datasets import Dataset, with_hands
from handspell.hands.handedness import settle_handedness
from handspell.methods.interface import DEFAULT_METHOD, Lesson, find_method
from handspell.methods.manifest import Manifest, Source
from handspell.methods.model import Model
from handspell.methods.movements.training import train_movements
from handspell.methods.perceptron import Perceptron
from handspell.notation.parsing import default_kind
from handspell.teaching.examples import signing_track
from handspell.teaching.lookalikes import find_lookalikes
from handspell.teaching.plan import Plan
from handspell.teaching.sources import Material, Materials, few_of_each

Stages: TypeAlias = Callable[[str, float], None]
"""Called with the name of a stage of the work, and the share of it that is done."""

# A description is only near to the next real hand. Someone who spells means a letter, but gestures come among others.
_DESCRIBED_THRESHOLDS = {"letters": 0.1, "words": 0.3}
# The more examples of a sign a model has seen, the surer it can be that a hand unlike them all makes no known sign.
_THRESHOLDS = {1: 0.1, 5: 0.3, 25: 0.8, 70: 0.95}
_EXAMPLES_A_SIGNER = 12  # More from one person show nothing further of how people differ.


@dataclass(frozen=True, eq=False)
class Teaching:
    """A new model, and what whoever taught it should know."""

    model: Model
    without_hand: tuple[str, ...]
    """The files in which no hand was found."""
    lookalikes: tuple[tuple[str, str], ...]
    """Pairs of signs that it cannot tell apart."""
    problems: tuple[str, ...]
    """One line for each file, row or class that had to be left out."""


def teach(
    *sources: Material,
    method: str = DEFAULT_METHOD,
    shots: int | None = None,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    progress: Stages | None = None,
) -> Teaching:
    """Make a model from bundled names, description files and datasets. `shots` limits each sign's examples."""
    report = progress or (lambda stage, share: None)
    chosen = check_settings(method, settings or {})
    if seed < 0:
        raise ModelError(f"the seed must be 0 or more, not {seed}")
    materials = Materials.gather(sources)
    if shots is not None:
        kept = few_of_each([sample for dataset in materials.datasets for sample in dataset.samples], shots, seed)
        materials.datasets = [replace(d, samples=[s for s in d.samples if s in kept]) for d in materials.datasets]
    segmenter = getattr(chosen, "segmenter", None)
    datasets = [
        with_hands(each, lambda share: report("Finding hands", share), segmenter) for each in materials.datasets
    ]
    samples = [sample for dataset in datasets for sample in dataset.samples]
    problems = [problem for dataset in datasets for problem in dataset.problems]

    plan = _plan(materials, datasets)
    for label in dict.fromkeys(sample.label for sample in samples if sample.label not in plan.signs):
        problems.append(f"sign {label!r} was left out: no hand was found in any of its examples")
    if not plan.signs:
        raise ModelError(
            f"there is nothing to learn from. {' '.join(problems[:1]) or 'Name a description or a dataset.'}"
        )
    manifest = _manifest(materials, datasets, plan, method, chosen, seed)
    model = _train(manifest, plan, materials, chosen, report)
    without_hand = tuple(sample.name for sample in samples if sample.sightings and not sample.has_hand)
    return Teaching(model, without_hand, tuple(find_lookalikes(model, plan.shapes, seed)), tuple(problems))


def check_settings(method: str, settings: Mapping[str, object]) -> BaseModel:
    """A method's settings, or an error that says which there are."""
    kind = find_method(method).settings()
    try:
        return kind.model_validate(settings)
    except ValidationError as error:
        first = error.errors()[0]
        known = "; ".join(f"{name} ({each.default}): {each.description}" for name, each in kind.model_fields.items())
        raise ModelError(f"setting {first['loc'][0]!r}: {first['msg']}. The {method} method has {known}") from None


def _plan(materials: Materials, datasets: list[Dataset]) -> Plan:
    plan = Plan()
    for label, description in materials.describing.items():
        plan.describe(label, description.signs[label], description.after.get(label, ()))
    tracks: dict[str, list[Track]] = defaultdict(list)
    for dataset in datasets:
        usable = [sample for sample in dataset.samples if sample.has_hand]
        clips = [(sample.signer, sample.sightings or []) for sample in usable]
        settled = settle_handedness(clips, materials.base.right_hand_odds if materials.base else None)
        for sample, sightings in zip(usable, settled, strict=True):
            tracks[sample.label].append(signing_track(sightings))
    for label, each in tracks.items():
        plan.show(label, each)
    return plan


def _manifest(
    materials: Materials, datasets: list[Dataset], plan: Plan, method: str, settings: BaseModel, seed: int
) -> Manifest:
    descriptions = materials.descriptions
    inherited = [source for source in materials.base.manifest.sources if source.examples] if materials.base else []
    recorded = [Source(dataset.name, sum(sample.has_hand for sample in dataset.samples)) for dataset in datasets]
    return Manifest(
        name=" + ".join([each.name for each in descriptions] + [each.name for each in datasets]),
        kind=descriptions[0].kind if descriptions else default_kind(list(plan.signs)),
        method=method,
        signs=tuple(plan.signs.values()),
        shapes=tuple(shape.name for shape in plan.shapes),
        movements=tuple(movement.name for movement in plan.movements),
        threshold=_DESCRIBED_THRESHOLDS[descriptions[0].kind] if descriptions else _threshold(datasets, plan),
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


def _train(manifest: Manifest, plan: Plan, materials: Materials, settings: BaseModel, report: Stages) -> Model:
    base = materials.base
    lesson = Lesson(tuple(plan.shapes), manifest.seed, (base.classifier, base.manifest.shapes) if base else None)
    stopped = False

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
    with threadpool_limits(1), ThreadPoolExecutor(1) as pool:
        moving = pool.submit(movements)
        try:
            classifier = find_method(manifest.method).fit(
                lesson, settings, lambda share: report("Learning shapes", share)
            )
            return Model(manifest, classifier, moving.result())
        finally:
            stopped = True


def _same_movements(plan: Plan, materials: Materials) -> bool:
    """Whether the movements are just those of the one bundled alphabet, with nothing new to learn about them."""
    return len(materials.descriptions) == 1 and not any(movement.clips for movement in plan.movements)
