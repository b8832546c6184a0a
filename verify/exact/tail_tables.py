"""Every positive tail of the training mean at once, in floats whose error is bounded, for screening."""

from functools import lru_cache
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

MAX_POINTS = 900
"""Up to here every count is below 2^900 and every probability above 2^-900, so nothing overflows or underflows."""


class Tails(NamedTuple):
    """With k ones in the population, the chance of at least `ones` of them in the training set."""

    k: NDArray[np.intp]
    ones: NDArray[np.intp]
    tail: NDArray[np.float64]


def relative_error(n: int) -> float:
    """Three rounded binomials, a product, a sum of at most n nonnegative terms and a quotient; doubled for safety."""
    return (n + 8) * 2.0**-52


def upper_tails(m: int, u: int) -> Tails:
    """For each k, and each attainable count of ones above its mean."""
    n = m + u
    # Row i is for m - i ones in the training set; column k holds the ways to put the other ones in the test set.
    ways_in_test = sliding_window_view(np.concatenate([np.zeros(m), _binomials(u), np.zeros(m)]), n + 1)[: m + 1]
    ways = _binomials(m)[::-1, None] * ways_in_test
    ones = np.arange(m, -1, -1)[:, None]
    row, k = np.nonzero((ways > 0) & (ones * n > np.arange(n + 1) * m))
    return Tails(k, m - row, np.cumsum(ways, axis=0)[row, k] / _binomials(n)[k])


@lru_cache(maxsize=1024)
def _binomials(n: int) -> NDArray[np.float64]:
    return np.array([float(comb(n, i)) for i in range(n + 1)])
