"""What all four learners share: the forms of input, and the errors."""

import math

import numpy as np
import pytest
from labelled_graphs import floats, from_edges
from scipy import sparse

from transbound.bounds.learners import Consistency, SoftHarmonic, SpectralGraphTransducer, Tikhonov, unreached
from transbound.common.errors import InputError

W = from_edges(4, [(0, 1, 2), (0, 2, 1), (1, 3, 3), (2, 3, 5)])
Y = [1, 1, -1, -1]
EDGE = [[0, 1], [1, 0]]
each_learner = pytest.mark.parametrize(
    "learner", [Consistency(), Tikhonov(), SpectralGraphTransducer(2), SoftHarmonic(0.5)], ids=repr
)
each_arithmetic = pytest.mark.parametrize("method", ["solve", "solve_exact"])


@each_learner
@each_arithmetic
def test_forms_of_the_same_input_agree_and_test_labels_are_not_read(learner, method):
    solve = getattr(learner, method)
    expected = pytest.approx(floats(solve(W, Y, [0, 2])))
    assert floats(solve(W, [1, None, -1, "?"], {2, 0})) == expected
    assert floats(solve(np.array(W), np.array([1, math.nan, -1, 9]), np.array([2, 0]))) == expected
    for form in (sparse.csr_array, sparse.coo_matrix, sparse.lil_array):
        assert floats(solve(form(np.array(W)), Y, range(0, 4, 2))) == expected


@each_learner
def test_each_column_of_labels_is_solved_as_if_alone(learner):
    scores = 2 * np.eye(4)[:, :3] - 1
    expected = np.column_stack([learner.solve(W, labels, [0, 1, 2]) for labels in scores.T])
    assert learner.solve(W, scores, [0, 1, 2]) == pytest.approx(expected)


@each_arithmetic
@pytest.mark.parametrize(
    ("graph", "y", "train", "cause"),
    [
        ([[0, 1], [2, 0]], [1, 1], [0], "not symmetric"),
        (sparse.csr_array([[0, 1e-30], [0, 0]]), [1, 1], [0], "not symmetric"),
        ([[0, -1], [-1, 0]], [1, 1], [0], "negative"),
        ([[0, 1, 1], [1, 0, 1]], [1, 1], [0], "square"),
        ([[0, 1], [1]], [1, 1], [0], "W"),
        ([], [], [0], "W"),
        ([[0, math.nan], [math.nan, 0]], [1, 1], [0], "W"),
        ([[0, 1j], [1j, 0]], [1, 1], [0], "W"),
        (EDGE, [1], [0], "each of the 2 nodes"),
        (EDGE, 1, [0], "each of the 2 nodes"),
        (EDGE, [None, 1], [0], "y"),
        (EDGE, [1, 1], [], "empty"),
        (EDGE, [1, 1], [0, 0], "twice"),
        (EDGE, [1, 1], [2], "from 0 to 1"),
        (EDGE, [1, 1], [-1], "from 0 to 1"),
        (EDGE, [1, 1], [0.5], "indices"),
        (EDGE, [1, 1], [True, False], "indices"),
        (EDGE, [1, 1], np.array([True, False]), "indices"),
        (EDGE, [1, 1], 1, "indices"),
    ],
)
def test_bad_input_names_its_cause(method, graph, y, train, cause):
    with pytest.raises(InputError, match=cause):
        getattr(Consistency(), method)(graph, y, train)


@pytest.mark.parametrize(
    ("learner", "fixed", "name", "values"),
    [
        (Consistency, {}, "beta", [0, 1, math.nan, "x"]),
        (Tikhonov, {}, "c", [0, -1, math.inf]),
        (Tikhonov, {}, "per_component", ["no"]),
        (SpectralGraphTransducer, {}, "r", [0, 2.5]),
        (SpectralGraphTransducer, {"r": 1}, "c", [0]),
        (SoftHarmonic, {}, "c_u", [0, 1.5]),
        (SoftHarmonic, {"c_u": 1}, "gamma_g", [-1]),
    ],
)
def test_bad_parameters_are_named(learner, fixed, name, values):
    for value in values:
        with pytest.raises(InputError, match=f"^{name} must"):
            learner(**fixed, **{name: value})


@pytest.mark.parametrize("method", ["decompose", "decompose_exact"])
def test_radii_are_not_given_for_labels_that_would_exceed_them(method):
    with pytest.raises(InputError, match="rescale y"):
        getattr(Consistency(), method)(EDGE, [2, 1], [0])


def test_a_stored_zero_is_no_edge_and_the_input_is_left_alone():
    graph = sparse.csr_array(([1.0, 1.0, 0.0, 0.0], ([0, 1, 1, 2], [1, 0, 2, 1])))
    assert unreached(graph, [0]).tolist() == [False, False, True]
    assert graph.nnz == 4
