"""Properties of the transductive Rademacher complexity itself: sections 2.2 and 4.2 of the paper."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations, pairwise
from random import Random

from transbound.bounds.sources import EL_YANIV_PECHYONY
from transbound.common.reals import Real
from transbound.common.values import Matrix
from transbound.verify import exact
from transbound.verify.claim import Check, Claim
from transbound.verify.families.family import as_matrix, as_vector
from transbound.verify.families.vectors import CLASSES
from transbound.verify.instance import Instance
from transbound.verify.quantities import rademacher
from transbound.verify.quantity import measured


@measured
def rademacher_at_larger_p(V: Matrix, m: int, larger_p: Fraction) -> Real:
    return exact.rademacher(V, m, larger_p)


_STEPS = [{"p": p, "larger_p": larger} for p, larger in pairwise(as_vector(("0", "1/4", "49/100", "1/2")))]
RISING_P = CLASSES.up_to(7).varied("p from 0 through 1/4 and 49/100 to 1/2", lambda *_: _STEPS)

monotone_in_p = Claim(
    "lemma1",
    Check(rademacher <= rademacher_at_larger_p, over=RISING_P),
    source=EL_YANIV_PECHYONY.at("Lemma 1, as Appendix A proves it"),
    summary="The complexity does not fall as p grows.",
)

strictly_monotone_in_p = Claim(
    "lemma1.strict",
    Check(rademacher < rademacher_at_larger_p, over=RISING_P),
    source=EL_YANIV_PECHYONY.at("Lemma 1"),
    summary="The complexity grows strictly with p.",
    kind="misprint",
    repair="lemma1",
    note="The lemma prints <, and its proof gives <=. A class of one vector has complexity 0 at every p.",
)


def _contractions(instance: Instance, random: Random) -> Iterator[Instance]:
    """`F` is the image of V under maps that are 1-Lipschitz, with one map for all the points or one for each."""
    maps: list[Callable[[Fraction], Fraction]] = [
        abs,
        lambda x: min(max(1 - x, Fraction(0)), Fraction(1)),
        lambda x: abs(x - Fraction(1, 3)),
        lambda x: -x,
    ]
    V = instance["V"]
    for chosen in ([maps[0]] * len(V[0]), [maps[1]] * len(V[0]), random.choices(maps, k=len(V[0]))):
        yield {"F": as_matrix([f(entry) for f, entry in zip(chosen, row, strict=True)] for row in V)}


@measured(range=rademacher.range)
def rademacher_of_image(F: Matrix, m: int, p: Fraction | None = None) -> Real:
    return exact.rademacher(F, m, p)


@measured
def largest_expansion(F: Matrix, V: Matrix) -> Fraction:
    """The most by which two vectors lie further apart at a point in F than in V."""
    columns = (set(zip(*pair, strict=True)) for pair in zip(zip(*F, strict=True), zip(*V, strict=True), strict=True))
    gaps = (abs(f - g) - abs(v - w) for column in columns for (f, v), (g, w) in combinations(column, 2))
    return max(gaps, default=Fraction(0))


contraction = Claim(
    "lemma5",
    Check(
        rademacher_of_image <= rademacher,
        over=CLASSES.up_to(7).varied("under three contractions", _contractions),
        where=[largest_expansion <= 0],
    ),
    source=EL_YANIV_PECHYONY.at("Lemma 5"),
    summary="A map that brings vectors no further apart at any point does not raise the complexity.",
    note="The paper goes on to use a different map at each point, so that case is checked too.",
)
