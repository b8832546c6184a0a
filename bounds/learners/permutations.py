"""RANDPERM, Algorithm 1 of El-Yaniv and Pechyony's Appendix C. Points and draws are numbered from 0."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from transbound.common.errors import InputError
from transbound.common.values import integer


def randperm(draws: Sequence[int], n: int) -> tuple[int, ...]:
    """The n points after swapping position i with position draws[i], in turn. The first len(draws) are the sample."""
    order = list(range(integer("n", n, least=1)))
    for i, draw in enumerate(draws):
        j = integer(f"draws[{i}]", draw, least=i)
        if j >= len(order):
            raise InputError(f"draws[{i}] must be below n = {n}, not {j}")
        order[i], order[j] = order[j], order[i]
    return tuple(order)


def all_draws(m: int, u: int) -> Iterator[tuple[int, ...]]:
    """Each of the (m + u)!/u! equally likely sequences of draws."""
    m, n = _sizes(m, u)
    return product(*(range(i, n) for i in range(m)))


def seeded_randperm(m: int, u: int, *, seed: int = 0) -> tuple[int, ...]:
    """RANDPERM on random draws: the first m points are a uniform training set, and the other u the test set."""
    m, n = _sizes(m, u)
    generator = np.random.default_rng(integer("seed", seed, least=0))
    return randperm(generator.integers(np.arange(m), n).tolist(), n)


def _sizes(m: int, u: int) -> tuple[int, int]:
    m = integer("m", m, least=1)
    return m, m + integer("u", u, least=1)
