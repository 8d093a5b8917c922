"""Teaching the networks that make pictures: a segmenter from masks, and a refiner from renders and photos."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

import cv2
import numpy as np
from pydantic import BaseModel

from handspell.core import Image, ModelError
from handspell.datasets import Dataset, with_hands
from handspell.datasets.masked import masked_photos
from handspell.hands.lenses import reach_of, square_around
from handspell.hands.regions import fitted, warp
from handspell.hands.roles import prominence
from handspell.methods.cyclegan import Refiner
from handspell.methods.cyclegan.settings import Settings as GanSettings
from handspell.methods.picture_networks import PictureNetwork
from handspell.methods.segmenter import Segmentation
from handspell.methods.segmenter.settings import Settings as MaskSettings
from handspell.teaching.results import Stages
from handspell.teaching.settings import checked
from handspell.teaching.sources import Material, Materials
from handspell.training.augmentation import Backgrounds
from handspell.training.curves import Curves
from handspell.training.settings import listed

Kind = TypeVar("Kind", bound=PictureNetwork)


@dataclass(frozen=True, eq=False)
class Trained(Generic[Kind]):
    """A new segmenter or refiner, how its training went, and a line for each file that had to be left out."""

    model: Kind
    curves: tuple[Curves, ...]
    problems: tuple[str, ...]


def teach_segmenter(
    *sources: Material, seed: int = 0, settings: Mapping[str, object] | None = None, progress: Stages | None = None
) -> Trained[Segmentation]:
    """Make a segmenter from datasets of photos with masks, or of hands on black."""
    chosen, datasets = checked(MaskSettings, "segmenter", settings or {}, seed), _datasets(sources)
    from handspell.methods.segmenter.training import MaskedExamples, Segmenting
    from handspell.training.export import export
    from handspell.training.loop import train

    problems = [problem for dataset in datasets for problem in dataset.problems]
    pictures, signers, replaced = [], [], []
    for photo in (photo for dataset in datasets for photo in masked_photos(dataset, problems, chosen.size)):
        pictures.append(fitted(np.dstack([photo.image, photo.mask]), chosen.size)[0])
        signers.append(photo.sample.signer)
        # A real scene's own background, with its sleeves and faces, teaches more than a pasted one.
        replaced.append(0.3 if photo.sample.mask else 0.95)
    if not pictures:
        raise ModelError(f"there is nothing to learn from. {' '.join(problems[:1])}")
    backgrounds = Backgrounds.load(chosen.backgrounds)
    examples = MaskedExamples(pictures, signers, replaced, chosen.size, listed(chosen.augmentations), backgrounds)
    task, curves = train(partial(Segmenting, chosen), examples, chosen, seed, _stage(progress, "Learning masks"))
    network = export(task.network, (chosen.size, chosen.size, 3))
    return Trained(Segmentation(network, _manifest("segmenter", chosen, seed, datasets)), (curves,), tuple(problems))


def teach_refiner(
    renders: Material,
    *photos: Material,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    progress: Stages | None = None,
) -> Trained[Refiner]:
    """Make a CycleGAN from a folder that `synth` filled and photos with masks or on black. They need not match."""
    chosen, datasets = checked(GanSettings, "cyclegan", settings or {}, seed), _datasets([renders, *photos])
    if not photos:
        raise ModelError("cyclegan needs two datasets: first the renders, and then the real photos")
    from handspell.methods.cyclegan.training import CycleGan, UnpairedExamples
    from handspell.methods.segmenter.training import MaskedExamples, Segmenting
    from handspell.training.export import export
    from handspell.training.loop import train

    problems: list[str] = []
    made, *real = (crops_on_black(each, chosen.size, problems, _stage(progress, "Finding hands")) for each in datasets)
    taken = [each for crops in real for each in crops]
    if not (made and taken):
        raise ModelError(
            f"no hand with a mask is among the {'photos' if made else 'renders'}. {' '.join(problems[:1])}"
        )
    augmentations, segmenter, trainings = listed(chosen.augmentations), None, []
    if chosen.shape != "none":
        crops, signers = (list(each) for each in zip(*made, *taken, strict=True))
        masked = MaskedExamples(crops, signers, [0.0] * len(crops), chosen.size, ["flip", "brightness"], Backgrounds())
        shared = chosen.model_dump(include={"size", "pretrained", "device", "devices", "precision"})
        brief = MaskSettings(epochs=1, steps=min(200, chosen.epochs * (chosen.steps or 200)), validation=0, **shared)
        task, curves = train(partial(Segmenting, brief), masked, brief, seed, _stage(progress, "Learning masks"))
        segmenter, trainings = task.network, [curves]
    sides = [crop for crop, _ in made], [crop for crop, _ in taken]
    examples = UnpairedExamples(*sides, [signer for _, signer in taken], augmentations)
    gan, curves = train(partial(CycleGan, chosen, segmenter), examples, chosen, seed, _stage(progress, "Learning skin"))
    network = export(gan.to_real, (chosen.size, chosen.size, 3))
    return Trained(
        Refiner(network, _manifest("cyclegan", chosen, seed, datasets)), (*trainings, curves), tuple(problems)
    )


def crops_on_black(
    dataset: Dataset, size: int, problems: list[str], progress: Callable[[float], None] | None = None
) -> list[tuple[Image, str]]:
    """Each photo's hand with its mask as a fourth channel, and its signer."""
    found = with_hands(dataset, progress)
    problems += found.problems
    crops = []
    for photo in masked_photos(replace(found, samples=[each for each in found.samples if each.has_hand]), problems):
        hands = (photo.sample.sightings or [])[0][1]
        to_picture = square_around(reach_of(hands[int(prominence(hands).argmax())])).to_picture(size)
        skin = np.dstack([photo.image * (photo.mask > 0)[..., None], photo.mask])
        crops.append((warp(skin, to_picture, (size, size), cv2.BORDER_CONSTANT), photo.sample.signer))
    return crops


def _datasets(sources: Sequence[Material]) -> list[Dataset]:
    materials = Materials.gather(sources)
    if materials.descriptions or materials.models:
        raise ModelError("this method learns from photos; `handspell synth` renders them from a description")
    return materials.datasets


def _stage(progress: Stages | None, name: str) -> Callable[[float], None]:
    return partial(progress, name) if progress else lambda share: None


def _manifest(method: str, settings: BaseModel, seed: int, datasets: list[Dataset]) -> dict[str, Any]:
    sources = [{"name": each.name, "examples": len(each.samples)} for each in datasets]
    return {"method": method, "settings": settings.model_dump(), "seed": seed, "sources": sources}
