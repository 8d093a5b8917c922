"""Teaching an ensemble: its members from some signers, and their combination from the others."""

import itertools
import logging
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from handspell.core import ModelError
from handspell.core.labels import matcher
from handspell.datasets import Dataset, with_hands
from handspell.hands.handedness import settle_handedness
from handspell.methods.ensemble import Classifier
from handspell.methods.ensemble.training import Settings
from handspell.methods.interface import METHODS, Lesson, Shape
from handspell.methods.model import Model, load_model
from handspell.teaching.examples import signing_track
from handspell.teaching.results import Stages, Teaching
from handspell.teaching.settings import check_settings, optics_for
from handspell.teaching.sources import Materials
from handspell.training.examples import hold_out
from handspell.training.settings import listed

_USUAL_MEMBERS = ["landmarks", "resnet"]
_log = logging.getLogger(__name__)


def teach_ensemble(
    materials: Materials, settings: Settings, seed: int, report: Stages, teach: Callable[..., Teaching]
) -> Teaching:
    """`teach` makes one member from materials, a method and its settings."""
    named = listed(settings.members)
    finished = [*materials.models, *(load_model(name) for name in named if name not in METHODS)]
    if materials.models or not materials.datasets:  # Beside model files, a bundled name means the bundled model.
        finished = [*materials.bundled, *finished]
    methods = [name for name in named if name in METHODS] if named or finished else _USUAL_MEMBERS
    if stray := [key for key in settings.model_extra or {} if key.partition(".")[0] not in methods]:
        raise ModelError(f"setting {stray[0]!r}: the ensemble teaches no member of that name")
    if "ensemble" in methods or len(methods) + len(finished) < 2:
        raise ModelError("an ensemble needs two or more members, none of them an ensemble")
    own = {method: check_settings(method, settings.of_member(method)) for method in methods}
    if not all(optics.segmenter for optics in (*map(optics_for, own.values()), *(each.optics for each in finished))):
        # Beside a member that needs landmarks, hands are cut out by those, so that is what the others must learn from.
        cut = {name: each for name, each in own.items() if optics_for(each).segmenter}
        own |= {name: each.model_copy(update={"segmenter": "landmarks"}) for name, each in cut.items()}
    seen = {source.name for member in finished for source in member.manifest.sources if source.examples}
    for name in (each.name for each in materials.datasets if each.name in seen and settings.combine != "voting"):
        _log.warning("A member was taught from a dataset named %s. If it is this one, it will be overrated", name)

    def teach_members(datasets: list[Dataset]) -> list[Teaching]:
        return [
            teach(replace(materials, datasets=datasets, models=[]), each, own[each], seed, report) for each in methods
        ]

    def members(teachings: list[Teaching]) -> tuple[Model, ...]:
        models = [*finished, *(each.model for each in teachings)]
        return tuple(sorted(models, key=lambda model: (-len(model.labels), -len(model.manifest.shapes))))

    kept, held = materials.datasets, [] if settings.combine == "voting" else materials.datasets
    if methods and held:
        kept, held = _split(kept, settings.held, seed)
    teachings = teach_members(kept)
    lesson = _held_out_lesson(members(teachings), held, seed, report)
    classifier = Classifier.fit(lesson, settings, lambda share: report("Combining", share))
    if methods and held and settings.again:
        again = teach_members(materials.datasets)
        # A stacker's inputs are tied to the members' shapes, so it can take only members with the same ones.
        if [each.manifest.shapes for each in members(again)] == [each.manifest.shapes for each in classifier.members]:
            teachings, classifier = again, replace(classifier, members=members(again))
    first = classifier.members[0]
    manifest = replace(
        first.manifest,
        method="ensemble",
        threshold=0.5,
        settings={
            "combine": settings.combine,
            "members": ",".join(each.manifest.method for each in classifier.members),
        },
        seed=seed,
        sources=tuple(dict.fromkeys(source for each in classifier.members for source in each.manifest.sources)),
        checked="",
    )
    model = Model(manifest, classifier, first.movements)
    model.check()
    problems = [line for each in materials.datasets for line in each.problems]
    problems += [line for each in teachings for line in each.problems]
    without_hand = tuple(dict.fromkeys(name for each in teachings for name in each.without_hand))
    curves = tuple(curves for each in teachings for curves in each.curves)
    return Teaching(model, without_hand, (), tuple(dict.fromkeys(problems)), curves)


def _split(datasets: list[Dataset], share: float, seed: int) -> tuple[list[Dataset], list[Dataset]]:
    """Whole signers are held out: one at least, if one has no more than half of the samples."""
    samples = [sample for dataset in datasets for sample in dataset.samples]
    files = np.unique([each.name for each in samples], return_inverse=True)[1].tolist()
    facts = [each.signer for each in samples], files, [{each.label} for each in samples]
    held = hold_out(*facts, share, seed)
    apart = set(itertools.compress(samples, held if held.any() else hold_out(*facts, 0.5, seed)))
    kept, rest = (
        [replace(each, samples=[sample for sample in each.samples if (sample in apart) == side]) for each in datasets]
        for side in (False, True)
    )
    return kept, rest if apart else []


def _held_out_lesson(members: tuple[Model, ...], datasets: list[Dataset], seed: int, report: Stages) -> Lesson:
    first, optics = members[0], Classifier(members).optics
    shapes, meant = tuple(map(Shape, first.manifest.shapes)), matcher(first.labels)
    still = {sign.label: sign.stroke for sign in first.manifest.signs if sign.movement is None}
    for dataset in datasets:
        found = with_hands(dataset, lambda share: report("Finding hands", share), optics).samples
        usable = [sample for sample in found if sample.has_hand and meant(sample.label) in still]
        settled = settle_handedness([(each.signer, each.sightings or []) for each in usable], first.right_hand_odds)
        for sample, sightings in zip(usable, settled, strict=True):
            track = signing_track(sightings)
            middle = np.unique((np.array([0.4, 0.5, 0.6]) * len(track)).astype(int))
            shapes[still[meant(sample.label)]].examples.append(track[middle])
    return Lesson(shapes, seed, members=members)
