"""A hand's pixels, for the methods that look at those instead of landmarks."""

from dataclasses import dataclass

from handspell.core.arrays import Floats, Image

SIDE = 256
PATCH = 40


@dataclass(frozen=True, eq=False)
class Cutout:
    """A hand scaled to fill a square of SIDE pixels."""

    outline: Floats
    """(n, 2), clockwise on screen."""
    patch: Image
    """(PATCH, PATCH): its brightness, or its nearness in a depth picture; 0 around it."""

    def mirrored(self) -> "Cutout":
        """The same hand's mirror image."""
        return Cutout((SIDE - 1, 0) + self.outline[::-1] * (-1, 1), self.patch[:, ::-1])
