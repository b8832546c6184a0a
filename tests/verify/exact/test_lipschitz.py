"""The worst tail against every set of partitions, a linear programme, and functions that attain it."""

from fractions import Fraction
from itertools import combinations
from math import comb

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from transbound.common.errors import InputError, LimitError
from transbound.verify.exact import Law, lipschitz, lipschitz_law, lipschitz_tail

splits = st.tuples(st.integers(1, 4), st.integers(1, 4))


@pytest.mark.parametrize(("m", "u"), [(1, 1), (1, 5), (2, 2), (3, 2), (2, 4)])
def test_the_worst_tail_is_that_of_the_worst_distance_function(m, u):
    shapes = {tuple(sorted(distances)) for distances in naive.distance_functions(m, u)}
    laws = [Law.of(-distance for distance in shape) for shape in shapes]
    for eps in (Fraction(step, 2 * comb(m + u, m)) for step in range(-1, 4 * comb(m + u, m))):
        assert lipschitz_tail(m, u, eps, 1) == max(law.tail(law.mean() + eps) for law in laws)


def test_shifted_sets_are_the_worst_of_all_sets_at_three_and_three():
    distances = np.full((1, 20), 3, np.int8)
    for row in np.array(naive.swap_distances(3, 3), np.int8):
        distances = np.vstack([distances, np.minimum(distances, row)])
    sizes, totals = (distances == 0).sum(axis=1), distances.sum(axis=1)
    assert lipschitz_law(3, 3, 20) == Law.of(int(totals[sizes == size].max()) for size in range(1, 21))


@pytest.mark.parametrize(("m", "u"), [(1, 3), (2, 2)])
def test_a_linear_programme_over_all_functions_agrees(m, u):
    """The variables are f, with mean 0, and the eps that f reaches on a given set."""
    distances = np.array(naive.swap_distances(m, u))
    count = len(distances)
    unit = np.eye(count + 1)
    swaps = [unit[i] - unit[j] for i, j in np.argwhere(distances == 1)]

    def highest(members):
        rows = swaps + [unit[-1] - unit[i] for i in members]
        limits = [1] * len(swaps) + [0] * len(members)
        return -linprog(-unit[-1], rows, limits, [1 - unit[-1]], [0], bounds=(None, None)).fun

    found = [max(map(highest, combinations(range(count), size))) for size in range(count, 0, -1)]
    assert found == pytest.approx([float(value) for value in lipschitz_law(m, u, 1).values])


@pytest.mark.parametrize("m", [1, 2])
@pytest.mark.parametrize("n", range(4, 13))
def test_the_closed_forms_match_the_shifted_sets(n, m):
    thin = [lipschitz._thin_distance(n, m, size) for size in range(1, comb(n, m) + 1)]
    assert thin == lipschitz._shifted_distances(n, m)[1:]


@given(splits, st.fractions(-1, 3), st.fractions(0, 2))
def test_the_law_has_the_tail_in_either_order(split, eps, beta):
    m, u = split
    assert lipschitz_law(m, u, beta).tail(eps) == lipschitz_tail(m, u, eps, beta) == lipschitz_tail(u, m, eps, beta)


@given(splits, st.data())
def test_no_function_has_a_heavier_tail(split, data):
    heights = data.draw(st.lists(st.fractions(0, 3), min_size=1, max_size=8))
    cones = [[height + step for step in data.draw(st.sampled_from(naive.swap_distances(*split)))] for height in heights]
    law = Law.of(-min(column) for column in zip(*cones, strict=True))
    assert all(law.tail(value) <= lipschitz_tail(*split, value - law.mean(), 1) for value in law.values)


def test_with_no_step_only_constants_are_left():
    assert (lipschitz_tail(3, 3, 0, 0), lipschitz_tail(3, 3, "1e-9", 0)) == (1, 0)
    assert lipschitz_law(3, 3, 0) == Law.of([0])


def test_thin_splits_may_be_long():
    assert lipschitz_tail(10**12 - 1, 1, "1/4", 1) == Fraction(3, 4)
    assert 0 < lipschitz_tail(2, 10**9, 1, 1) < lipschitz_tail(2, 10**9, "1/2", 1) < 1


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [((0, 2, 1, 1), "m must be an integer"), ((2, 2, "x", 1), "eps must be"), ((2, 2, 1, -1), "beta must be at least")],
)
def test_bad_input_names_its_cause(inputs, cause):
    with pytest.raises(InputError, match=cause):
        lipschitz_tail(*inputs)


@pytest.mark.parametrize("split", [(5, 5), (6, 4), (3, 9), (1, 10**30)])
def test_larger_splits_are_refused(split):
    with pytest.raises(LimitError, match="4 with up to 5 would fit"):
        lipschitz_tail(*split, 1, 1)


def test_a_law_with_too_many_steps_is_refused():
    with pytest.raises(LimitError, match="ask for one tail"):
        lipschitz_law(2, 1000, 1)
