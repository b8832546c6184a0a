"""The Monte-Carlo limits of section 5.3 of the paper, with the draws enumerated so that coverage is exact."""

from collections.abc import Iterator
from fractions import Fraction
from random import Random

from sympy import sqrt

from transbound.bounds.catalogue import ulr as formulas
from transbound.bounds.symbols import m, n
from transbound.common.reals import Real
from transbound.common.values import Matrix
from transbound.verify import exact
from transbound.verify.claim import Check, Claim
from transbound.verify.exact.draws import mean_supremum_law
from transbound.verify.families.family import Family, as_matrix
from transbound.verify.families.matrices import gram
from transbound.verify.instance import Instance
from transbound.verify.quantities import ball_rademacher, vanilla_rademacher
from transbound.verify.quantity import measured


@measured
def squared_norm(U: Matrix) -> Real:
    """The square of the largest singular value of U."""
    return exact.largest_eigenvalue(gram(U))


def _estimate_law(U: Matrix, m: int, draws: int) -> exact.Law:
    """For a square U, of the vanilla class. For one column, of the unit ball, whose supremum is then rational."""
    return mean_supremum_law(U, m, min(m, len(U[0])), draws)


_largest_supremum = sqrt(m * n * squared_norm)


@measured(range=(0, _largest_supremum))
def unlucky_low_mean(U: Matrix, m: int, draws: int, delta: Fraction) -> Fraction:
    """The greatest x with P(mean of the suprema < x) <= delta."""
    law = _estimate_law(U, m, draws)
    return -exact.Law(tuple(-value for value in reversed(law.values)), law.weights[::-1]).quantile(delta)


@measured(range=(0, _largest_supremum))
def unlucky_high_mean(U: Matrix, m: int, draws: int, delta: Fraction) -> Fraction:
    """The least x with P(mean of the suprema > x) <= delta."""
    return _estimate_law(U, m, draws).quantile(delta)


def _squares(m: int, u: int, random: Random) -> Iterator[Instance]:
    points = range(m + u)
    yield {"U": as_matrix([int(i == j) for j in points] for i in points), "m": m}
    yield {"U": as_matrix([1 for _ in points] for _ in points), "m": m}
    yield {"U": as_matrix([random.randint(-1, 2) for _ in points] for _ in points), "m": m}


def _columns(m: int, u: int, random: Random) -> Iterator[Instance]:
    for column in ([1] * (m + u), [1] + [0] * (m + u - 1), [random.randint(1, 3) for _ in range(m + u)]):
        yield {"U": as_matrix(zip(column)), "m": m, "mu1": Fraction(1)}


_DRAWS = {"draws": (1, 10, 100), "delta": ("1/20", "1/2")}
SQUARES = Family("vanilla classes", _squares, range(2, 5), range(5, 10)).crossed(**_DRAWS)
COLUMNS = Family("balls of rank one", _columns, range(2, 5), range(5, 10)).crossed(**_DRAWS)

_upper = formulas.monte_carlo_upper_limit.subs(mean_sup=unlucky_low_mean, lambda_max=sqrt(squared_norm))
_lower = formulas.monte_carlo_lower_limit.subs(mean_sup=unlucky_high_mean, lambda_max=sqrt(squared_norm))

upper_limit = Claim(
    "eq26",
    Check(vanilla_rademacher <= _upper.subs(mu1=sqrt(m)), over=SQUARES, could_move=unlucky_low_mean),
    Check(ball_rademacher <= _upper, over=COLUMNS, could_move=unlucky_low_mean),
    source=formulas.monte_carlo_upper_limit.source,
    summary="With probability 1 - delta over the drawn sign vectors, the complexity is at most the upper limit.",
)

lower_limit = Claim(
    "eq26.lower",
    Check(vanilla_rademacher >= _lower.subs(mu1=sqrt(m)), over=SQUARES, could_move=unlucky_high_mean),
    Check(ball_rademacher >= _lower, over=COLUMNS, could_move=unlucky_high_mean),
    source=formulas.monte_carlo_lower_limit.source,
    summary="With the same probability, the complexity of the class that is estimated is at least the lower limit.",
)
