"""Choosing a renderer by name."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, TypeAlias

from handspell.core import HandspellError
from handspell.mesh.rig import Rig
from handspell.rendering import fast
from handspell.rendering.cycles import Cycles
from handspell.rendering.scene import Renderer

RendererName: TypeAlias = Literal["fast", "cycles"]
_SIZES = range(32, 2161)


def check_size(size: int) -> int:
    """A picture's height, if it is one that can be rendered."""
    if size not in _SIZES:
        raise HandspellError(f"the size must be from {_SIZES[0]} to {_SIZES[-1]} pixels, not {size}")
    return size


@contextmanager
def open_renderer(name: RendererName, rig: Rig) -> Iterator[Renderer]:
    """A renderer, for as long as the `with` block lasts."""
    if name == "fast":
        yield functools.partial(fast.render, rig)
    elif name == "cycles":
        with Cycles(rig) as cycles:
            yield cycles
    else:
        raise HandspellError(f"there is no renderer {name!r}; choose fast or cycles")
