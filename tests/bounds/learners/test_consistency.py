from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from labelled_graphs import floats, from_edges, known, labelled_graphs

from transbound.bounds.learners import Consistency
from transbound.common.reals import Enclosure

betas = st.sampled_from([Fraction(1, 10), Fraction(1, 2), Fraction(99, 100)])


@given(labelled_graphs(), betas)
def test_solution_is_the_fixed_point_of_spreading(graph, beta):
    W, y, train = graph
    scale = np.array([float(sum(row)) ** -0.5 if any(row) else 0 for row in W])
    S = scale[:, None] * floats(W) * scale
    for h in (Consistency(beta).solve(*graph), floats(Consistency(beta).solve_exact(*graph))):
        assert h == pytest.approx(float(beta) * S @ h + float(1 - beta) * floats(known(y, train)), abs=1e-12)


@given(labelled_graphs(), betas)
def test_decomposition_is_vanilla_with_the_papers_radii(graph, beta):
    _, y, train = graph
    learner = Consistency(beta)
    rounded, precise = learner.decompose(*graph), learner.decompose_exact(*graph)
    assert precise.alpha == tuple(known(y, train))
    assert floats(precise.U) == pytest.approx(rounded.U, abs=1e-12)
    assert rounded.U @ rounded.alpha == pytest.approx(learner.solve(*graph), abs=1e-12)
    spectrum = np.linalg.eigvalsh(rounded.U)
    assert spectrum[0] > 0
    assert (rounded.mu1, float(precise.mu1)) == pytest.approx([len(train) ** 0.5] * 2)
    assert (rounded.mu2, float(precise.mu2)) == pytest.approx([(spectrum[-1] * len(train)) ** 0.5] * 2)


def test_one_edge_and_an_isolated_node():
    U = Consistency(0.5).decompose_exact(from_edges(3, [(0, 1, 7)]), [1, 1, 1], [0]).U
    third = Fraction(1, 3)
    assert ((2 * third, third, 0), (third, 2 * third, 0), (0, 0, Fraction(1, 2))) == U


def test_roots_are_enclosed_and_cancel_to_fractions():
    path = from_edges(3, [(0, 1, 1), (1, 2, 1)])
    middle = Consistency(0.5).solve_exact(path, [1, 0, 1], [0, 2])[1]
    assert isinstance(middle, Enclosure)
    assert middle.closed_form() == sympy.sqrt(2) / 3
    assert middle.ball(300).rad() < 1e-80
    assert Consistency(0.5).solve_exact(path, [1, 0, -1], [0, 2]) == (Fraction(1, 2), 0, Fraction(-1, 2))


@pytest.mark.parametrize("n", [40, 600])
def test_each_half_of_a_path_takes_the_label_of_its_end(n):
    path = from_edges(n, [(i, i + 1, 1) for i in range(n - 1)])
    y = [1] * (n // 2) + [-1] * (n // 2)
    assert np.sign(Consistency(0.5).solve(path, y, [0, n - 1])).tolist() == y
