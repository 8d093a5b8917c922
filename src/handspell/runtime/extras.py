"""The parts that the base install leaves out."""

from importlib.util import find_spec
from typing import Literal, TypeAlias

from handspell.core import HandspellError

Extra: TypeAlias = Literal["train", "cluster"]
_PACKAGES = {
    "train": ("torch", "torchvision", "timm", "lightning", "onnx", "onnxscript", "optuna"),
    "cluster": ("ray",),
}


def installed(extra: Extra) -> bool:
    """Whether an extra is there. Nothing is imported."""
    return all(map(find_spec, _PACKAGES[extra]))


def require(extra: Extra, purpose: str) -> None:
    """Say how to install an extra, before any work is done, if it is missing."""
    if not installed(extra):
        raise HandspellError(f"{purpose} needs the {extra} extra: in handspell's folder, run pip install '.[{extra}]'")
