"""The folder of a synthetic dataset: what may be resumed, what may be replaced, and its listings."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeAlias

from handspell.core import HandspellError
from handspell.core.files import replacing
from handspell.core.landmarks import BONES
from handspell.datasets.listings import write_labels
from handspell.media.folders import is_hidden
from handspell.mesh.bones import NAMES
from handspell.methods.cyclegan import Refiner
from handspell.notation import Description
from handspell.rendering.recipe import Recipe

Record: TypeAlias = dict[str, Any]

_KEYPOINTS = [
    "wrist",
    *(name for base in range(2, 17, 3) for name in (*NAMES[base : base + 3], f"{NAMES[base][:-2]}_tip")),
]
_OURS = re.compile(r"\d{7}\.(jpg|png|mp4)|\..*\.partial(\.mp4)?")


class SynthFolder:
    """synth.json holds the recipe, .parts the finished work, and annotations.json appears when all is done."""

    def __init__(
        self, path: Path, description: Description, recipe: Recipe, count: int, refiner: Refiner | None
    ) -> None:
        self.path, self._recipe = path, recipe
        signs = hashlib.sha256(repr(description.signs).encode()).hexdigest()[:16]
        self._stated = {"alphabet": description.name, "signs": signs, "count": count, **asdict(recipe)}
        if refiner:
            self._stated["refiner"] = hashlib.sha256(refiner.network.onnx.data).hexdigest()[:16]
        self._resuming = False

    def check(self, overwrite: bool) -> bool:
        """Whether the dataset is there already. Anything else that is there is an error, unless it may be replaced."""
        if not self.path.exists() or all(is_hidden(child.name) for child in self.path.iterdir()):
            return False
        try:
            found = json.loads((self.path / "synth.json").read_bytes())
        except (OSError, ValueError):
            raise HandspellError(f"{self.path} holds files that synth did not make; choose another folder") from None
        self._resuming = found == self._stated and not overwrite
        if not (self._resuming or overwrite):
            raise HandspellError(f"{self.path} holds another dataset; choose another folder, or ask to overwrite it")
        return self._resuming and (self.path / "annotations.json").is_file()

    def begin(self) -> None:
        """Make room. Only files with the names that synth gives are ever removed."""
        if not self._resuming:
            for name in ("annotations.json", "labels.csv"):
                (self.path / name).unlink(missing_ok=True)
            shutil.rmtree(self.path / ".parts", ignore_errors=True)
            for folder in (self.path / name for name in ("images", "masks", "depth", "clips")):
                for file in (file for file in folder.glob("*") if _OURS.fullmatch(file.name)):
                    file.unlink()
                with suppress(OSError):
                    folder.rmdir()
            with replacing(self.path / "synth.json") as temporary:
                temporary.write_text(json.dumps(self._stated, indent=1, ensure_ascii=False), encoding="utf-8")
        for name in () if self._recipe.clips else ("images", "masks", *["depth"] * self._recipe.depth):
            (self.path / name).mkdir(exist_ok=True)

    def write(self, name: str, content: memoryview) -> None:
        """Store one picture. This is `replacing` without its checks, which would take as long as the rendering."""
        path = self.path / name
        temporary = path.with_name(f".{path.name}.partial")
        temporary.write_bytes(content)
        temporary.replace(path)

    def part_file(self, part: range) -> Path:
        """Where a part's records are, once it is done."""
        return self.path / ".parts" / f"{part.start}.json"

    def finish(self, labels: Sequence[str], parts: Sequence[range]) -> None:
        """Join the parts' records into the listings, one part in memory at a time."""

        def records() -> Iterator[Record]:
            return (record for part in parts for record in json.loads(self.part_file(part).read_bytes()))

        size, numbers = self._recipe.size, {label: number for number, label in enumerate(labels, start=1)}
        skeleton = [[parent + 1, joint + 1] for parent, joint in BONES]
        categories = [
            {"id": n, "name": name, "keypoints": _KEYPOINTS, "skeleton": skeleton} for name, n in numbers.items()
        ]
        head = {"info": {"description": f"Synthetic hands: {self._stated['alphabet']}"}, "categories": categories}
        images, count = [], 0
        with replacing(self.path / "annotations.json") as temporary, temporary.open("w", encoding="utf-8") as file:
            file.write(json.dumps(head)[:-1] + ', "annotations": [')
            for image, record in enumerate(records(), start=1):
                for hand in record.pop("hands"):
                    count += 1
                    links = {"id": count, "image_id": image, "category_id": numbers[hand.pop("label")]}
                    file.write(",\n" * (count > 1) + json.dumps(links | hand, separators=(",", ":")))
                images.append({"id": image, "width": size, "height": size, **record})
            file.write(f'], "images": {json.dumps(images)}}}\n')
            if self._recipe.hands == 1:  # A picture with several signs has no one label; `teach` then reads the boxes.
                rows = {(each["file_name"], each["label"], each["signer"]) for each in images}
                write_labels(self.path / "labels.csv", sorted(rows))
        shutil.rmtree(self.path / ".parts")
