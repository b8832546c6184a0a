"""`certify` for arrays and for data sets. scikit-learn and pandas load when it is called."""

from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from transbound.bounds.certificates.certificate import Certificate
from transbound.common.errors import InputError, brief
from transbound.common.work import limits

if TYPE_CHECKING:
    from transbound.files.datasets import Dataset


def certify(
    X: Any,
    y: Any,
    *,
    learner: Any = None,
    holdout: Fraction | float | str | None = None,
    delta: Fraction | float | str = 0.05,
    seed: int = 0,
    method: str = "holdout",
    affinity: str = "knn",
    budget: float | None = None,
    jobs: int | None = None,
) -> Certificate:
    """Label the rows where y is -1, and bound how many of those labels are wrong, with probability 1 − delta.

    The labelled rows must be a uniform sample of all rows. `learner` is a name or a scikit-learn estimator, which is
    cloned; by default cross-validation chooses one. `holdout` is a fraction of the labelled rows, 0.4 by default, or
    a count. With `affinity="precomputed"`, X is a graph's symmetric matrix of weights.
    """
    from transbound.bounds.certificates.request import certify_points
    from transbound.bounds.certificates.task import Points
    from transbound.files.arrays import read_features, read_labels

    if affinity not in ("knn", "precomputed"):
        raise InputError(f'affinity must be "knn" or "precomputed", not {brief(affinity)}')
    with limits(budget=budget, jobs=jobs):
        points = Points(read_features(X)) if affinity == "knn" else Points.of_graph(X)
        options = {"learner": learner, "holdout": holdout, "delta": delta, "seed": seed, "method": method}
        return certify_points(points, *read_labels(y), table=X, **options)


def certify_dataset(dataset: "Dataset", *, reveal: str | None = None, seed: int = 0, **options: Any) -> Certificate:
    """With `reveal`, only that fraction of the labels is used, and the others serve to count the true errors."""
    import numpy as np

    from transbound.bounds.certificates.request import certify_points
    from transbound.bounds.certificates.task import Points
    from transbound.bounds.learners import labels

    names, y = np.array(dataset.classes, dtype=object), dataset.y
    if reveal is not None:
        if missing := int((y == labels.UNLABELLED).sum()):
            raise InputError(f"--reveal needs a fully labelled file, and {missing:,} rows have no label; leave it out")
        y = labels.reveal(y, reveal, seed)
    # The classes are numbered afresh, so that one which occurs only among the hidden labels is unknown.
    known, codes = y != labels.UNLABELLED, np.full(len(y), labels.UNLABELLED)
    classes, codes[known] = np.unique(names[y[known]], return_inverse=True)
    points = Points(dataset.X, dataset.W)
    found = certify_points(points, codes, classes, seed=seed, drawn_here=reveal is not None, **options)
    found = replace(found, warnings=[*dataset.warnings, *found.warnings])
    return found if reveal is None else replace(found, test_errors=int((found.predictions != names[dataset.y]).sum()))
