from collections import Counter
from itertools import permutations

import pytest
from scipy.stats import binomtest

from transbound.bounds.learners import all_draws, randperm, seeded_randperm
from transbound.common.errors import InputError


@pytest.mark.parametrize(("m", "u"), [(m, n - m) for n in range(2, 7) for m in range(1, n)])
def test_each_ordered_sample_comes_from_exactly_one_sequence_of_draws(m, u):
    orders = [randperm(draws, m + u) for draws in all_draws(m, u)]
    assert sorted(order[:m] for order in orders) == list(permutations(range(m + u), m))
    assert all(sorted(order) == list(range(m + u)) for order in orders)


def test_swaps_are_made_in_turn():
    assert randperm([2, 2], 4) == (2, 0, 1, 3)


def test_seeded_draws_repeat_and_are_uniform():
    assert seeded_randperm(5, 9, seed=3) == seeded_randperm(5, 9, seed=3) != seeded_randperm(5, 9, seed=4)
    counts = Counter(seeded_randperm(2, 2, seed=seed)[:2] for seed in range(2400))
    assert all(binomtest(counts[pair], 2400, 1 / 12).pvalue > 1e-4 for pair in permutations(range(4), 2))


@pytest.mark.parametrize("draws", [[3], [1, 0], [0.5], [0, 1, 2, 3]])
def test_draws_out_of_range_are_refused(draws):
    with pytest.raises(InputError, match="draws"):
        randperm(draws, 3)


def test_an_empty_side_is_refused():
    with pytest.raises(InputError, match="u must"):
        all_draws(2, 0)
