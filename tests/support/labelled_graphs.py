"""Small labelled graphs for the learners' tests, and the matrices of the sources, restated."""

from fractions import Fraction
from itertools import combinations

import numpy as np
from hypothesis import strategies as st


@st.composite
def labelled_graphs(draw, min_n=2, max_n=6, weights=(0, 0, 1, 2, Fraction(1, 3), 4), loops=True):
    """(W, y, train), often with isolated nodes and components without labels."""
    n = draw(st.integers(min_n, max_n))
    W = [[Fraction(0)] * n for _ in range(n)]
    for i, j in combinations(range(n), 2):
        W[i][j] = W[j][i] = Fraction(draw(st.sampled_from(weights)))
    if loops:
        W[0][0] = Fraction(draw(st.sampled_from((0, 0, 1))))
    y = draw(st.lists(st.sampled_from((1, -1, Fraction(1, 2))), min_size=n, max_size=n))
    return W, y, draw(st.lists(st.integers(0, n - 1), min_size=1, unique=True))


def from_edges(n, edges):
    W = [[0] * n for _ in range(n)]
    for i, j, weight in edges:
        W[i][j] = W[j][i] = weight
    return W


def exact(values):
    return np.array(values, dtype=object)


def floats(values):
    return exact(values).astype(float)


def laplacian(W):
    return np.diag(exact(W).sum(axis=1)) - exact(W)


def known(y, train):
    return exact([Fraction(y[i]) if i in train else Fraction(0) for i in range(len(y))])


def mask(n, train):
    return exact([int(i in train) for i in range(n)])


def component_of(W, node):
    reached = {node}
    for _ in W:
        reached |= {j for i in reached for j, weight in enumerate(W[i]) if weight}
    return sorted(reached)
