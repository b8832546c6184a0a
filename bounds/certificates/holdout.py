"""Hold-out: fit on a random part of the labelled rows, and count the errors on the rest.

Given the fitting part, the held-out rows are a uniform sample of all other rows. So whatever predicts gets the
fitting part's labels and nothing else, and cannot tell a held-out row from an unlabelled one.
"""

from fractions import Fraction

import numpy as np

from transbound.bounds.certificates import named_learners, own_estimator
from transbound.bounds.certificates.guarantee import Guarantee
from transbound.bounds.certificates.task import Codes, Outcome, Rows, Task, commonest
from transbound.bounds.learners.labels import UNLABELLED
from transbound.common.errors import InputError

# A user may draw the labelled rows with the same seed, so these draws have streams of their own.
_SPLIT, _LEARNING = 101, 102


def holdout(task: Task, delta: Fraction) -> Outcome:
    held, fitting = _split(task)
    present, known = np.unique(task.y[fitting], return_inverse=True)
    y = np.full(task.points.n, UNLABELLED)
    y[fitting] = known
    if len(present) == 1:
        learner, predicted = "majority, as the fitting part has one class", np.zeros_like(y)
    elif isinstance(task.learner, str):
        learner, predicted = named_learners.predict(task.learner, task.points, y, _stream(task, _LEARNING))
    else:
        learner = type(task.learner).__name__
        predicted = own_estimator.predict(task.learner, task.table, y, task.classes[present], _stream(task, _LEARNING))
    return _counted(task, delta, held, learner, present[predicted])


def baseline(task: Task, delta: Fraction) -> Guarantee:
    """The same guarantee for predicting the fitting part's commonest class everywhere."""
    held, fitting = _split(task)
    return _counted(task, delta, held, "majority", np.full(task.points.n, commonest(task.y[fitting]))).guarantee


def held_out_size(holdout: Fraction | int, m: int) -> int:
    if isinstance(holdout, Fraction):
        return min(max(round(holdout * m), 1), m - 1)
    if holdout >= m:
        raise InputError(f"holding out {holdout:,} of {m:,} labelled rows leaves none to fit on; hold out fewer")
    return holdout


def _split(task: Task) -> tuple[Rows, Rows]:
    order = _stream(task, _SPLIT).permutation(task.labelled)
    size = held_out_size(task.holdout, task.m)
    return order[:size], order[size:]


def _stream(task: Task, purpose: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(task.seed, spawn_key=[purpose]))


def _counted(task: Task, delta: Fraction, held: Rows, learner: str, predicted: Codes) -> Outcome:
    terms = {"size": len(held), "errors": int((predicted[held] != task.y[held]).sum())}
    return task.outcome("holdout", delta, terms, learner, predicted)
