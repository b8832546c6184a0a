"""Running one method, or all of them, and writing up the certificate."""

import hashlib
import json
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import sparse

from transbound.bounds.certificates.certificate import Certificate
from transbound.bounds.certificates.holdout import baseline
from transbound.bounds.certificates.methods import ALL, METHODS
from transbound.bounds.certificates.sampling import sampling_warnings
from transbound.bounds.certificates.task import Outcome, Task
from transbound.bounds.learners import unreached
from transbound.bounds.learners.labels import UNLABELLED
from transbound.common.errors import LimitError
from transbound.common.work import OutOfTime, check_deadline

UNIFORM = "The labelled rows were drawn uniformly at random from all rows, and their labels are right."
EVERY_CLASS = "Every class occurs among the labelled rows. Hold-out alone does not need this."
ONE_RUN = (
    "The guarantee covers one run. Retrying seeds, methods, learners or hold-out sizes and keeping the best voids it."
)


def issue(task: Task, method: str, delta: Fraction, *, drawn_here: bool = False) -> Certificate:
    """`drawn_here` says that the labelled rows are known to be a uniform sample."""
    constant = baseline(task, delta)
    names, skipped = _applicable(task, method)
    outcomes: list[Outcome] = []
    for name in names:
        check_deadline()
        try:
            outcomes.append(METHODS[name].run(task, delta / len(names)))
        except LimitError as error:
            if isinstance(error, OutOfTime) or name in (method, "holdout"):
                raise
            skipped[name] = str(error)
    best = min(outcomes, key=lambda outcome: outcome.guarantee.max_errors)

    notes = list(dict.fromkeys(note for name in names if (note := METHODS[name].note)))
    if len(names) > 1:
        notes.insert(0, f"The best of {len(names)} methods is chosen, so delta is split equally among them.")
    W = task.points.W
    guessed = np.zeros(task.points.n, dtype=bool) if W is None else unreached(W, task.labelled)
    if count := int(guessed.sum()):
        notes.append(f"{count:,} nodes have no path to a label. Their labels are guesses, which the bound covers.")
    predictions = task.classes[best.codes]
    return Certificate(
        chosen=best.guarantee,
        methods=tuple(outcome.guarantee for outcome in outcomes),
        skipped=skipped,
        baseline=constant,
        exact_delta=delta,
        shares=len(names),
        seed=task.seed,
        predictions=predictions,
        labelled=task.y != UNLABELLED,
        unreached=guessed,
        assumes=[UNIFORM] if names == ["holdout"] else [UNIFORM, EVERY_CLASS],
        notes=[*notes, ONE_RUN],
        warnings=[] if drawn_here else sampling_warnings(task),
        digests={"data": _data_digest(task), "predictions": _text_digest(predictions.tolist())},
    )


def _applicable(task: Task, method: str) -> tuple[list[str], dict[str, str]]:
    if method != ALL:
        if obstacle := METHODS[method].obstacle(task):
            raise type(obstacle)(f"cannot use the method {method}: {obstacle}; use holdout")
        return [method], {}
    skipped = {name: str(obstacle) for name, found in METHODS.items() if (obstacle := found.obstacle(task))}
    return [name for name in METHODS if name not in skipped], skipped


def _text_digest(labels: list[Any]) -> str:
    return hashlib.sha256(json.dumps([str(label) for label in labels]).encode()).hexdigest()


def _data_digest(task: Task) -> str:
    """Of the encoded rows and the visible labels. Single precision hides the last bits, in which machines differ."""
    rows = sparse.csr_array(task.points.W if task.points.X is None else task.points.X).sorted_indices()
    digest = hashlib.sha256(_text_digest(task.classes.tolist()).encode())
    for places in (np.array(rows.shape), rows.indptr, rows.indices, task.y):
        digest.update(places.astype("<i8").tobytes())
    with np.errstate(over="ignore"):
        digest.update(rows.data.astype("<f4").tobytes())
    return digest.hexdigest()
