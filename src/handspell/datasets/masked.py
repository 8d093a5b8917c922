"""Photos with their masks: from mask files or, for a hand on a plain backdrop, from the photo itself."""

from collections.abc import Iterator
from dataclasses import dataclass

from handspell.core import Image, InputError
from handspell.datasets.samples import Dataset, Sample
from handspell.hands.masks import cut_out_mask, is_cut_out
from handspell.media.folders import is_photo
from handspell.media.photos import read_mask, read_photo
from handspell.runtime.engine import cores
from handspell.runtime.parallel import in_order


@dataclass(frozen=True, eq=False)
class Masked:
    """One photo."""

    sample: Sample
    image: Image
    mask: Image


def masked_photos(dataset: Dataset, problems: list[str], enough: int | None = None) -> Iterator[Masked]:
    """Each photo once. Those that have no mask or cannot be read are added to `problems`."""

    def read(sample: Sample) -> Masked:
        if not (sample.path and is_photo(sample.path)):
            raise InputError(f"{sample.name}: masks need a photo")
        image = read_photo(sample.path, enough).image
        if not (sample.mask or is_cut_out(image)):
            raise InputError(f"{sample.name}: it has no mask in masks/, and its background is not black")
        mask = read_mask(sample.mask, image) if sample.mask else cut_out_mask(image)
        return Masked(sample, image, mask)

    for result in in_order(read, {sample.name: sample for sample in dataset.samples}.values(), cores(), ahead=2):
        if isinstance(result, InputError):
            problems.append(str(result))
        else:
            yield result
