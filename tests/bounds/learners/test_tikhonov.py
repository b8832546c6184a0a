from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from labelled_graphs import component_of, exact, floats, from_edges, known, labelled_graphs, laplacian, mask

from transbound.bounds.learners import Tikhonov
from transbound.common.errors import InputError

costs = st.sampled_from([Fraction(1, 10), Fraction(1), Fraction(50)])
sparse_graphs = labelled_graphs(weights=(0, 0, 0, 0, 1, Fraction(5, 2)))


@given(labelled_graphs() | sparse_graphs, costs, st.booleans())
def test_gradient_is_normal_to_the_constraints(graph, c, per_component):
    W, y, train = graph
    n, learner = len(W), Tikhonov(c, per_component)
    h = exact(learner.solve_exact(*graph))
    gradient = laplacian(W) @ h + c / len(train) * mask(n, train) * (h - known(y, train))
    for node in range(n):
        group = component_of(W, node) if per_component else list(range(n))
        assert sum(h[group]) == 0
        assert len(set(gradient[group])) == 1
    assert learner.solve(*graph) == pytest.approx(floats(h), abs=1e-10)


def test_components_without_labels_share_the_constant_of_least_norm():
    W = from_edges(5, [(0, 1, 1), (2, 3, 1)])
    assert Tikhonov().solve_exact(W, [1] * 5, [0]) == (1, 1, *[Fraction(-2, 3)] * 3)
    assert Tikhonov(per_component=True).solve_exact(W, [1] * 5, [0]) == (Fraction(1, 5), Fraction(-1, 5), 0, 0, 0)


@given(labelled_graphs() | sparse_graphs, costs)
def test_decomposition_has_the_pseudo_inverse_for_its_kernel(graph, c):
    learner = Tikhonov(c, per_component=True)
    rounded, precise = learner.decompose(*graph), learner.decompose_exact(*graph)
    U, alpha, L = exact(precise.U), exact(precise.alpha), laplacian(graph[0])
    assert np.array_equal(L @ U @ L, L)
    assert np.array_equal(U @ L @ U, U)
    assert np.array_equal(U @ L, (U @ L).T)
    assert np.array_equal(U, U.T)
    assert tuple(U @ alpha) == learner.solve_exact(*graph)
    assert alpha @ U @ alpha <= precise.mu2_sq == c
    assert floats(U) == pytest.approx(rounded.U, abs=1e-10)
    assert floats(alpha) == pytest.approx(rounded.alpha, abs=1e-10)
    assert (rounded.mu1, precise.mu1, rounded.mu2) == (None, None, pytest.approx(float(c) ** 0.5))


@pytest.mark.parametrize("method", ["decompose", "decompose_exact"])
def test_one_constraint_gives_a_decomposition_on_connected_graphs_only(method):
    decompose = getattr(Tikhonov(), method)
    assert floats(decompose([[0, 1], [1, 0]], [1, 1], [0]).U) == pytest.approx(np.array([[1, -1], [-1, 1]]) / 4)
    with pytest.raises(InputError, match=r"2 components.*per_component"):
        decompose(from_edges(3, [(0, 1, 1)]), [1, 1, 1], [0])
