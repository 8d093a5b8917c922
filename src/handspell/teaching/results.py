"""What teaching gives back."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from handspell.methods.model import Model
from handspell.training.curves import Curves, save_curves

Stages: TypeAlias = Callable[[str, float], None]
"""Called with the name of a stage of the work, and the share of it that is done."""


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
    curves: tuple[Curves, ...] = ()
    """Those of each image network that was trained."""

    def save_curves(self, path: str | os.PathLike[str]) -> None:
        """Write the loss curves as SVG or CSV."""
        save_curves(self.curves, path)
