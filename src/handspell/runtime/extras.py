"""The parts that the base install leaves out."""

from importlib.util import find_spec
from typing import Literal

from handspell.core import HandspellError

_PACKAGES = {
    "train": ("torch", "torchvision", "timm", "lightning", "onnx", "onnxscript", "optuna"),
    "cluster": ("ray",),
}


def require(extra: Literal["train", "cluster"], purpose: str) -> None:
    """Say how to install an extra, before any work is done, if it is missing."""
    if not all(map(find_spec, _PACKAGES[extra])):
        raise HandspellError(f"{purpose} needs the {extra} extra: in handspell's folder, run pip install '.[{extra}]'")
