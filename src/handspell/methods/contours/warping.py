"""Dynamic time warping."""

import numpy as np

from handspell.core import Floats
from handspell.runtime.kernels import kernel


def dtw_distances(sequences: Floats, references: Floats) -> Floats:
    """(n, references): the cost of the cheapest way to match each (steps, channels) sequence with each reference."""
    lanes = np.ascontiguousarray(references.transpose(1, 2, 0), dtype=np.float32)
    return _warp(np.ascontiguousarray(sequences, dtype=np.float32), lanes)


@kernel
def _warp(sequences: Floats, references: Floats) -> Floats:
    """The references are the last axis, so that the processor works on many at once."""
    steps, channels, count = references.shape
    result, cost = np.empty((len(sequences), count), np.float32), np.empty(count, np.float32)
    before, now = np.empty((steps + 1, count), np.float32), np.empty((steps + 1, count), np.float32)
    for number in range(len(sequences)):
        before[:] = 1e30
        before[0] = 0
        for row in range(sequences.shape[1]):
            now[0] = 1e30
            for column in range(steps):
                cost[:] = 0
                for channel in range(channels):
                    value, values = sequences[number, row, channel], references[column, channel]
                    for each in range(count):
                        cost[each] += (value - values[each]) ** 2
                diagonal, above, left, cell = before[column], before[column + 1], now[column], now[column + 1]
                for each in range(count):
                    cell[each] = np.sqrt(cost[each]) + min(diagonal[each], above[each], left[each])
            before, now = now, before
        result[number] = before[steps]
    return result
