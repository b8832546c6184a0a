"""The exact law of a Monte-Carlo estimate: every sequence of drawn sign vectors, by convolution."""

from collections import Counter
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import gcd, lcm

from flint import fmpz_poly

from transbound.common.errors import LimitError
from transbound.common.values import Matrix
from transbound.verify.exact.law import MAX_VALUES, Law

MAX_POINTS = 9


@lru_cache(maxsize=8)
def mean_supremum_law(U: Matrix, m: int, kept: int, draws: int) -> Law:
    """The mean over `draws` sign vectors at p0 of the sum of the `kept` largest entries of |sigma' U|."""
    n = len(U)
    if n > MAX_POINTS:
        raise LimitError(f"the draws are enumerated for at most {MAX_POINTS} points, not {n}")
    scale = lcm(*(entry.denominator for row in U for entry in row))
    columns = [[int(entry * scale) for entry in column] for column in zip(*U, strict=True)]
    nonzero, zero = m * (n - m), n * n - 2 * m * (n - m)
    weights: Counter[int] = Counter()
    for signs in product((-1, 0, 1), repeat=n):
        sums = sorted(abs(sum(s * entry for s, entry in zip(signs, column, strict=True))) for column in columns)
        zeros = signs.count(0)
        weights[sum(sums[-kept:])] += zero**zeros * nonzero ** (n - zeros)
    step = gcd(*weights) or 1
    if draws * max(weights) // step > MAX_VALUES:
        raise LimitError(f"the mean of {draws} draws would take more than {MAX_VALUES:,} values")
    one_draw = fmpz_poly([weights[value] for value in range(0, max(weights) + 1, step)])
    totals = [(total, int(weight)) for total, weight in enumerate((one_draw**draws).coeffs()) if weight]
    return Law(tuple(Fraction(total * step, scale * draws) for total, _ in totals), tuple(w for _, w in totals))
