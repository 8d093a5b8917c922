"""Models that turn one picture into another, and so name no signs: segmenters and refiners."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

from handspell.core import ModelError
from handspell.runtime.engine import Exported
from handspell.runtime.model_file import read_model_file, write_model_file


@dataclass(frozen=True, eq=False)
class PictureNetwork:
    """One network on square pictures. docs/model-file.md gives its file."""

    KIND: ClassVar[str]
    CHANNELS: ClassVar[int]
    """Of its output."""

    network: Exported
    manifest: dict[str, Any] = field(default_factory=dict)
    """How it was taught: its `method`, `settings`, `seed` and `sources`."""

    @property
    def size(self) -> int:
        """The side of the pictures that the network takes."""
        return self.network.shape[0]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file. Any earlier file stays intact until the new one is whole."""
        write_model_file(Path(path), self.manifest | {"kind": self.KIND}, {"onnx": self.network.onnx})

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """The reverse of `save`."""
        if not Path(path).is_file():
            raise ModelError(f"{path}: no such model file")
        manifest, arrays = read_model_file(Path(path))
        if manifest.get("kind") != cls.KIND:
            raise ModelError(f"{path}: this model is not a {cls.KIND}")
        try:
            return cls(Exported(arrays["onnx"]), manifest)
        except (KeyError, ValueError) as error:
            raise ModelError(f"{path}: damaged; its parts do not fit together") from error

    def __post_init__(self) -> None:
        if self.network.outputs != [(self.size, self.size, self.CHANNELS)] or self.network.shape[1:] != (self.size, 3):
            raise ValueError(f"the network is not a {self.KIND}'s")
