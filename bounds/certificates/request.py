"""A request for a certificate, checked before any work is done."""

from fractions import Fraction
from typing import Any

from numpy.typing import NDArray

from transbound.bounds.certificates.certificate import Certificate
from transbound.bounds.certificates.issuing import issue
from transbound.bounds.certificates.methods import ALL, METHODS, read_method
from transbound.bounds.certificates.named_learners import read_name
from transbound.bounds.certificates.own_estimator import check_estimator
from transbound.bounds.certificates.task import DEFAULT_HOLDOUT, Codes, Points, Task
from transbound.bounds.learners.arrays import is_sparse
from transbound.common.errors import InputError, LimitError, brief
from transbound.common.values import integer, rational, short_text

MAX_CLASSES = 1_000


def certify_points(
    points: Points,
    y: Codes,
    classes: NDArray[Any],
    *,
    method: Any = "holdout",
    learner: Any = None,
    holdout: Any = None,
    delta: Any = Fraction(1, 20),
    seed: Any = 0,
    table: Any = None,
    drawn_here: bool = False,
) -> Certificate:
    name, level = read_method(method), rational("delta", delta)
    if not 0 < level < 1:
        raise InputError(f"delta must be strictly between 0 and 1, such as 0.05, not {short_text(level)}")
    if learner is None or isinstance(learner, str):
        learner = read_name("auto" if learner is None else learner, points)
    else:
        check_estimator(learner)
    if name not in ("holdout", ALL) and learner not in ("auto", METHODS[name].learner):
        raise InputError(f"the method {name} has its own learner; leave out the learner, or use the method holdout")
    if len(y) != points.n:
        raise InputError(f"X has {points.n:,} rows and y has {len(y):,} labels; give -1 for each unlabelled row")
    rows = table.tocsr() if is_sparse(table) else table
    task = Task(points, y, classes, integer("seed", seed, least=0), learner, _read_holdout(holdout), rows)
    _check_labels(task)
    return issue(task, name, level, drawn_here=drawn_here)


def _read_holdout(holdout: Any) -> Fraction | int:
    if holdout is None:
        return DEFAULT_HOLDOUT
    size = rational("holdout", holdout)
    if 0 < size < 1:
        return size
    # 1.0 could mean every row, or one.
    if size < 1 or size.denominator != 1 or (size == 1 and "." in str(holdout)):
        raise InputError(f"holdout must be a fraction strictly between 0 and 1, or a count, not {brief(holdout)}")
    return size.numerator


def _check_labels(task: Task) -> None:
    if not task.m:
        raise InputError("there are no labels; label a uniform sample of the rows, which `transbound sample` draws")
    if not task.u:
        raise InputError(
            "there are no unlabelled rows, so there is nothing to predict; "
            "leave some labels empty (-1 in Python), or hide some with --reveal 1/3"
        )
    if len(task.classes) == 1:
        only = task.classes.tolist()[0]
        hint = " (in Python, -1 is no class: it marks an unlabelled row)" if only == 1 else ""
        raise InputError(f"the labelled rows have only one class, {brief(only)}{hint}; label more rows")
    if len(task.classes) > MAX_CLASSES:
        raise LimitError(f"the labels have {len(task.classes):,} classes, past the limit of {MAX_CLASSES:,}")
