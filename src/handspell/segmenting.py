"""Masks of hands, for a picture or for files."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import PIL.Image

from handspell.core import Image, InputError
from handspell.core.files import replacing
from handspell.hands.graph_cut import cut_hands
from handspell.hands.masks import cut_out_mask, is_cut_out
from handspell.hands.sighting import Sight
from handspell.media.folders import files_in, is_photo
from handspell.media.photos import Picture, as_image, read_photo
from handspell.methods.interface import Progress
from handspell.methods.segmenter import Segmentation
from handspell.runtime.engine import cores
from handspell.runtime.parallel import in_order


class Segmenter:
    """Tells hands from the rest: by a network from `teach_segmenter` or, without one, from their landmarks."""

    def __init__(self, model: Segmentation | str | os.PathLike[str] | None = None) -> None:
        self._network = model if model is None or isinstance(model, Segmentation) else Segmentation.load(model)

    def __call__(self, source: Picture | str | os.PathLike[str]) -> Image:
        """The mask of a photo or an RGB array, at its upright size: 255 on hands and bare forearms, 0 elsewhere."""
        is_path = isinstance(source, str | os.PathLike)
        return self._mask(read_photo(Path(source)).image if is_path else as_image(source), 1)  # type: ignore[arg-type]

    def write_all(
        self,
        sources: Iterable[str | os.PathLike[str]],
        folder: str | os.PathLike[str],
        progress: Progress | None = None,
    ) -> Iterator[Path | InputError]:
        """Write a PNG for each photo, and a folder of them for each video. A bad input yields its error."""
        jobs = _named([Path(each) for each in sources], Path(folder))
        workers = min(cores(), len(jobs)) or 1

        def write(job: tuple[Path, Path]) -> Path:
            source, target = job
            if not source.is_file():
                raise InputError(f"{source}: {'no photos or videos in it' if source.is_dir() else 'no such file'}")
            if is_photo(source):
                _save(self._mask(read_photo(source).image, workers), target)
                return target
            from handspell.media.videos import Video  # Late, so that photos never wait for FFmpeg to load.

            with Video(source, threads=1) as video:
                for number, frame in enumerate(video.frames()):
                    _save(self._mask(frame.image, workers), target / f"{number:06}.png")
            return target

        for done, result in enumerate(in_order(write, jobs, workers), start=1):
            if progress:
                progress(done / len(jobs))
            yield result

    def _mask(self, image: Image, workers: int) -> Image:
        if self._network:
            return self._network(image)
        if is_cut_out(image):
            return cut_out_mask(image)
        return cut_hands(image, Sight(workers).find(image))


def _named(sources: list[Path], folder: Path) -> list[tuple[Path, Path]]:
    """Each input, and a name for its mask that keeps its place in its folder and lands on no input or other mask."""
    inputs, outputs = [], folder.resolve()
    for source in sources:
        files = files_in(source) if source.is_dir() else []
        if not source.resolve().is_relative_to(outputs):  # Masks of an earlier run, in a subfolder, are not photos.
            files = [each for each in files if not each.resolve().is_relative_to(outputs)]
        inputs += [(each, each.relative_to(source)) for each in files] or [(source, Path(source.name or "_"))]
    taken, jobs = {str(path.resolve()).casefold() for path, _ in inputs}, []
    for path, inside in inputs:
        suffix = ".png" if is_photo(path) else ""
        target, number = folder / inside.with_name(inside.stem + suffix), 1
        while str(target.resolve()).casefold() in taken:
            number += 1
            target = target.with_name(f"{inside.stem}-{number}{suffix}")
        taken.add(str(target.resolve()).casefold())
        jobs.append((path, target))
    return jobs


def _save(mask: Image, path: Path) -> None:
    with replacing(path) as temporary:
        PIL.Image.fromarray(mask).save(temporary, compress_level=1)
