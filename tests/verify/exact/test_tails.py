from fractions import Fraction
from unittest.mock import patch

import naive
import pytest
from flint import arb, ctx
from hypothesis import given
from hypothesis import strategies as st

from transbound.common.reals import to_ball
from transbound.verify import exact
from transbound.verify.exact import counts

thresholds = st.fractions(-1, 1, max_denominator=60)
chances = st.fractions(0, 1, max_denominator=30)


@st.composite
def populations(draw, most):
    m, u = draw(st.integers(1, most)), draw(st.integers(1, most))
    return m, u, draw(st.integers(0, m + u))


def assert_every_method_gives(expected, tail, *inputs):
    assert tail(*inputs) == expected
    with patch.object(counts, "TABULATED_BITS", -1):
        assert tail(*inputs) == expected
        with patch.multiple(counts, EXACT_BITS=-1, _RUN_BITS=40), ctx.workprec(40):
            ball = to_ball(tail(*inputs))
    with ctx.workprec(4000):
        assert ball.contains(to_ball(expected))
        assert ball.rel_accuracy_bits() >= 30


@given(populations(5), thresholds)
def test_against_every_partition(population, eps):
    m, u, k = population
    deviations, gaps = naive.mean_deviations(m, u, k), naive.sup_gaps([[1] * k + [0] * (m + u - k)], m)
    for at in eps, *deviations[:2], *gaps[-2:]:
        assert exact.mean_tail(m, u, k, at) == exact.mean_law(m, u, k).tail(at) == exact.Law.of(deviations).tail(at)
        assert exact.gap_tail(m, u, k, at) == exact.gap_law(m, u, k).tail(at) == naive.share(g >= at for g in gaps)


@given(populations(400), thresholds)
def test_mean_tail_by_every_method(population, eps):
    assert_every_method_gives(naive.mean_tail(*population, eps / 8), exact.mean_tail, *population, eps / 8)


@given(st.integers(1, 300), chances, thresholds)
def test_binomial_tail_by_every_method(m, p, eps):
    expected = naive.binomial_tail(m, p, eps / 4)
    assert_every_method_gives(expected, exact.binomial_tail, m, p, eps / 4)
    assert exact.binomial_law(m, p).tail(eps / 4) == expected


def test_huge_symmetric_counts_have_half_their_mass_above_the_mean():
    size = 10**8 + 1
    for tail in exact.mean_tail(size, size, size, 0), exact.binomial_tail(size, "1/2", 0):
        assert tail.ball(128).contains(arb("0.5"))
        assert tail.ball(128).rel_accuracy_bits() > 110


def test_the_last_term_of_a_huge_count():
    ball = exact.binomial_tail(10**30, "1/2", "1/2").ball(128)
    with ctx.workprec(400):
        assert ball.contains(arb(2) ** -(10**30))
    assert ball.rel_accuracy_bits() > 110


def test_a_certain_count_of_any_size():
    assert exact.binomial_tail(10**30, 1, 0) == exact.mean_tail(10**30, 10**30, 0, 0) == 1
    assert exact.binomial_law(10**30, 0).values == exact.gap_law(10**30, 10**30, 0).values == (0,)


@given(st.lists(st.fractions(-2, 2, max_denominator=3), min_size=1), thresholds, chances)
def test_law(values, eps, delta):
    law = exact.Law.of(values)
    assert law.values == tuple(sorted(set(values)))
    assert law.mean() == naive.share(values)
    assert law.tail(eps) == naive.share(value >= eps for value in values)
    for level in delta, Fraction(1, len(values)):
        assert law.quantile(level) == min(x for x in values if naive.share(v > x for v in values) <= level)


@pytest.mark.parametrize(("values", "weights"), [((), ()), ((1, 1), (1, 1)), ((1, 2), (1, 0)), ((1,), (1, 1))])
def test_a_malformed_law_is_refused(values, weights):
    with pytest.raises(ValueError, match="law"):
        exact.Law(values, weights)
