"""Names for the kinds of array in use."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Image: TypeAlias = NDArray[np.uint8]
"""Upright RGB, shaped (height, width, 3)."""
