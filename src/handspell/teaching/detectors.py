"""Teaching a method that finds hands itself, from whole pictures with boxes."""

from pydantic import BaseModel

from handspell.core import ModelError
from handspell.datasets.boxing import Boxing
from handspell.methods.interface import Lesson, Shape, find_method
from handspell.methods.manifest import Manifest, SignEntry, Source
from handspell.methods.model import Model
from handspell.notation.parsing import default_kind
from handspell.teaching.results import Stages, Teaching
from handspell.teaching.sources import Materials


def teach_detector(materials: Materials, method: str, settings: BaseModel, seed: int, report: Stages) -> Teaching:
    """Every sign is one shape. A dataset without boxes gets them from the hand tracker."""
    if materials.descriptions:
        raise ModelError("this method learns from pictures; `handspell synth` renders them from a description")
    scenes = [Boxing.of(each, lambda share: report("Finding hands", share)) for each in materials.datasets]
    labels = list(dict.fromkeys(sample.label for scene in scenes for sample in scene.dataset.samples))
    lesson = Lesson(tuple(map(Shape, labels)), seed, scenes=scenes)
    classifier = find_method(method).fit(lesson, settings, lambda share: report("Learning to find hands", share))
    manifest = Manifest(
        name=" + ".join(each.name for each in materials.datasets),
        kind=default_kind(labels),
        method=method,
        signs=tuple(SignEntry(label, index, index, index) for index, label in enumerate(labels)),
        shapes=tuple(labels),
        settings=settings.model_dump(),
        seed=seed,
        sources=tuple(Source(scene.dataset.name, len(scene.dataset.samples)) for scene in scenes),
    )
    problems = [*(problem for scene in scenes for problem in scene.problems), *materials.left_out(labels)]
    without_hand = tuple(name for scene in scenes for name in scene.without_hand)
    return Teaching(Model(manifest, classifier), without_hand, (), tuple(problems), tuple(lesson.curves))
