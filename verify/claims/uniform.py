"""The uniform bounds of section 4 of the paper.

"With probability 1 - delta, for all v, T <= H + slack" says that the (1 - delta)-quantile of sup (T - H) is at most
the slack. That quantile is computed exactly, and held against the formula with an empirical term of 0.
"""

from collections.abc import Iterator
from fractions import Fraction
from random import Random

from sympy import Max, Min

from transbound.bounds.catalogue import rademacher as formulas
from transbound.common.values import Matrix, Vector
from transbound.verify import exact
from transbound.verify.claim import Check, Claim
from transbound.verify.families.family import as_vector
from transbound.verify.families.vectors import CLASSES, LOSS_CLASSES
from transbound.verify.instance import Instance
from transbound.verify.quantities import expected_psi, greatest_entry, least_entry, rademacher
from transbound.verify.quantity import measured

CONFIDENCES = ("1/20", "1/2")
OF_THE_CLASS = {"R": rademacher, "B1": Min(least_entry, 0), "B2": Max(greatest_entry, 0)}


@measured(range=(least_entry - greatest_entry, greatest_entry - least_entry))
def sup_gap_quantile(V: Matrix, m: int, delta: Fraction) -> Fraction:
    """The least x with P(sup (T - H) > x) <= delta."""
    return exact.sup_gap_law(V, m).quantile(delta)


def margin_losses(V: Matrix, y: Vector, gamma: Fraction) -> Matrix:
    return tuple(as_vector(min(1, max(0, 1 - h * label / gamma)) for h, label in zip(row, y, strict=True)) for row in V)


@measured(range=(-1, 1))
def margin_gap_quantile(V: Matrix, y: Vector, gamma: Fraction, m: int, delta: Fraction) -> Fraction:
    """The same quantile for the margin losses of the soft labellings V."""
    return exact.sup_gap_law(margin_losses(V, y, gamma), m).quantile(delta)


def _labelled(instance: Instance, random: Random) -> Iterator[Instance]:
    yield {
        "y": as_vector(random.choice((-1, 1)) for _ in instance["V"][0]),
        "gamma": Fraction(random.choice((1, 2)), 2),
    }


ghost_sample_bound = Claim(
    "lemma4",
    Check(expected_psi <= formulas.ghost_sample_bound.subs(OF_THE_CLASS), over=CLASSES),
    source=formulas.ghost_sample_bound.source,
    summary="The mean of psi is at most the complexity plus a term in c0.",
    vacuous=True,
)

uniform_bound = Claim(
    "theorem1",
    Check(
        sup_gap_quantile <= formulas.uniform_bound.subs(OF_THE_CLASS, empirical=0),
        over=CLASSES.crossed(delta=CONFIDENCES),
    ),
    source=formulas.uniform_bound.source,
    summary="With probability 1 - delta, no vector's test mean exceeds its training mean by more than the bound.",
    vacuous=True,
)

zero_one_risk_bound = Claim(
    "corollary1",
    Check(
        sup_gap_quantile <= formulas.zero_one_risk_bound.subs(R=rademacher, empirical=0),
        over=LOSS_CLASSES.crossed(delta=CONFIDENCES),
    ),
    source=formulas.zero_one_risk_bound.source,
    summary="Theorem 1 for the test and training errors of a class of hypotheses.",
    vacuous=True,
)

margin_risk_bound = Claim(
    "theorem2",
    Check(
        margin_gap_quantile <= formulas.margin_risk_bound.subs(R=rademacher, empirical=0),
        over=CLASSES.varied("with drawn labels and margins", _labelled).crossed(delta=CONFIDENCES),
    ),
    source=formulas.margin_risk_bound.source,
    summary="With probability 1 - delta, no hypothesis's test margin error exceeds the bound.",
    vacuous=True,
)
