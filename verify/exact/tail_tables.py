"""Every positive tail of the training mean at once, in floats whose error is bounded, for screening."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_POINTS = 900
"""Up to here every count is below 2^900 and every probability above 2^-900, so nothing overflows or underflows."""

Floats = NDArray[np.float64]


class Tails(NamedTuple):
    """With k ones in the population, the chance of at least `ones` of them among m training points."""

    m: Floats
    k: Floats
    ones: Floats
    tail: Floats


def relative_error(n: int) -> float:
    """Five roundings start a tail, and each of at most n/4 steps adds three. This allows more than twice as many."""
    return (n + 8) * 2.0**-52


def upper_tails(n: int, training_sizes: Sequence[int]) -> Tails:
    """For each m, each k, and each attainable count of ones above its mean."""
    m, k = (grid.ravel() for grid in np.meshgrid(np.array(training_sizes, np.int32), np.arange(1, n, dtype=np.int32)))
    steps = np.minimum(m, k) - m * k // n
    # With the longest tails first, those that are still under way at any step are a prefix.
    order = np.argsort(-steps.astype(np.int16), kind="stable")
    lengths = len(order) - np.cumsum(np.bincount(steps))[:-1]
    m, k = m[order], k[order]
    ones, binomials = np.minimum(m, k), _binomials(128 if n <= 128 else MAX_POINTS)
    mass = binomials[np.maximum(m, k), ones] / binomials[n, ones]

    table = Tails(*np.empty((4, lengths.sum())))
    m, k, ones, tail, start = m.astype(float), k.astype(float), ones.astype(float), np.zeros(len(m)), 0
    for length in lengths.tolist():
        m, k, ones, mass, part = m[:length], k[:length], ones[:length], mass[:length], slice(start, start + length)
        table.m[part], table.k[part], table.ones[part] = m, k, ones
        tail = np.add(tail[:length], mass, out=table.tail[part])
        fewer = ones - 1
        zeros = m - fewer
        mass *= ones * (n + 1 - k - zeros) / (zeros * (k - fewer))
        ones, start = fewer, start + length
    return table


@cache
def _binomials(most: int) -> Floats:
    """Pascal's triangle in integers, each entry then rounded once."""
    table, row = np.zeros((most + 1, most + 1)), [1]
    for top in range(most + 1):
        table[top, : top + 1] = list(map(float, row))
        row = [a + b for a, b in zip([0, *row], [*row, 0], strict=True)]
    return table
