from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from labelled_graphs import exact, floats, known, labelled_graphs, laplacian

from transbound.bounds.learners import SoftHarmonic
from transbound.common.errors import InputError

gammas = st.sampled_from([0, Fraction(1, 7), 3])


@given(labelled_graphs(), st.sampled_from([Fraction(1, 100), Fraction(1, 2), 1]), gammas)
def test_gradient_of_the_objective_vanishes(graph, c_u, gamma_g):
    W, y, train = graph
    learner = SoftHarmonic(c_u=c_u, gamma_g=gamma_g)
    h = exact(learner.solve_exact(*graph))
    costs = exact([1 if i in train else c_u for i in range(len(W))])
    assert all(type(entry) is Fraction for entry in h)
    assert not any(costs * (h - known(y, train)) + laplacian(W) @ h + gamma_g * h)
    assert learner.solve(*graph) == pytest.approx(floats(h), abs=1e-11)


def test_one_edge():
    h = SoftHarmonic(c_u="1/4", gamma_g=0).solve_exact([[0, 1], [1, 0]], [1, -1], [0])
    assert h == (Fraction(5, 6), Fraction(2, 3))


@given(labelled_graphs(), gammas)
def test_equal_costs_give_a_vanilla_decomposition(graph, gamma_g):
    learner = SoftHarmonic(c_u=1, gamma_g=gamma_g)
    rounded, precise = learner.decompose(*graph), learner.decompose_exact(*graph)
    assert tuple(exact(precise.U) @ exact(precise.alpha)) == learner.solve_exact(*graph)
    assert floats(precise.U) == pytest.approx(rounded.U, abs=1e-12)
    assert rounded.mu1_sq == precise.mu1_sq == len(graph[2])
    assert (rounded.mu2_sq, precise.mu2_sq) == pytest.approx([np.linalg.norm(rounded.U, 2) * len(graph[2])] * 2)


@pytest.mark.parametrize("method", ["decompose", "decompose_exact"])
def test_unequal_costs_give_no_decomposition(method):
    with pytest.raises(InputError, match="depends on the training set"):
        getattr(SoftHarmonic(c_u=0.5), method)([[0, 1], [1, 0]], [1, -1], [0])
