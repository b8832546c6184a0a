import math
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from transbound.bounds.learners import neighbour_graph, neighbours
from transbound.common.errors import InputError
from transbound.common.work import OutOfTime, limits

# Small integers, so that ties, duplicates and rows of zeros are common.
tables = st.integers(1, 4).flatmap(
    lambda width: st.lists(st.lists(st.integers(-2, 2), min_size=width, max_size=width), min_size=1, max_size=30)
)


def naive_graph(rows, count):
    def squared_cosine(a, b):
        product = int(np.dot(a, b))
        return Fraction(product**2, int(np.dot(a, a) * np.dot(b, b))) if product > 0 else 0

    W = np.zeros((len(rows), len(rows)))
    for i, row in enumerate(rows):
        ranked = sorted((-squared_cosine(row, other), j) for j, other in enumerate(rows) if j != i)
        for square, j in ranked[:count]:
            W[i, j] = W[j, i] = math.sqrt(-square)
    return W


@given(tables, st.integers(1, 12), st.sampled_from([1, 70, 10_000]), st.booleans())
def test_the_graph_is_that_of_exact_cosines_with_ties_to_the_earlier_row(rows, count, chunk, is_sparse):
    X = sparse.hstack([sparse.coo_array(rows), sparse.coo_array((len(rows), 50))]) if is_sparse else rows
    with mock.patch.object(neighbours, "CHUNK_ENTRIES", chunk):
        W = neighbour_graph(X, count)
    expected = naive_graph(rows, count)
    assert W.toarray() == pytest.approx(expected, abs=1e-10)
    assert W.nnz == np.count_nonzero(expected)
    assert (W != W.T).nnz == 0


def test_duplicates_get_no_loops_and_zero_rows_no_edges():
    W = neighbour_graph([[1, 2]] * 40 + [[0, 0]], 3)
    assert not W.diagonal().any()
    assert W.sum(axis=1).tolist() == [39] * 3 + [3] * 37 + [0]


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
def test_the_length_of_a_row_does_not_matter_and_the_input_is_left_alone(container):
    X = np.pad(np.random.default_rng(0).standard_normal((30, 3)), ((0, 0), (0, 50)))
    stretched = container(X * np.logspace(-300, 300, 30)[:, None])
    before = stretched.copy()
    assert neighbour_graph(stretched).toarray() == pytest.approx(neighbour_graph(X).toarray(), abs=1e-10)
    assert (stretched != before).sum() == 0


def test_the_budget_ends_the_search():
    with limits(budget=1e-9), pytest.raises(OutOfTime):
        neighbour_graph(np.eye(3))


@pytest.mark.parametrize(
    ("X", "count", "cause"),
    [
        ([[1, math.nan]], 1, "finite"),
        (sparse.csr_array([[1, math.inf]]), 1, "finite"),
        ([1, 2], 1, "list of rows"),
        (sparse.csr_array((3, 0)), 1, "rows and columns"),
        ([[1], [2]], 0, "n_neighbors"),
    ],
)
def test_bad_input_names_its_cause(X, count, cause):
    with pytest.raises(InputError, match=cause):
        neighbour_graph(X, count)
