"""Checking a user's claim, from the shell, from a notebook or from a test."""

from contextlib import suppress
from dataclasses import replace

from transbound.common.errors import LimitError
from transbound.common.work import DEFAULT_BUDGET, limits
from transbound.verify.claim import Claim
from transbound.verify.conjecture import Let, as_list, read_conjecture
from transbound.verify.judge import judge
from transbound.verify.quantities import QUANTITIES
from transbound.verify.standalone import confirming_script
from transbound.verify.verdict import Verdict


def check(
    claim: object,
    *,
    over: object = None,
    where: object = None,
    let: Let = None,
    max_n: int | None = None,
    seed: int = 0,
    budget: float = DEFAULT_BUDGET,
) -> Verdict:
    """Judge a relation between quantities and bounds, given as text, LaTeX or SymPy.

    `over` is a family, an iterable of dicts or a Hypothesis strategy; by default the claim's quantities decide it.
    `where` is a condition or several. `max_n` sweeps to that size and searches no further.
    """
    conjecture = read_conjecture(claim, where, let)
    judged = conjecture.claim(over=over, max_n=max_n)
    with limits(budget=budget):
        found = judge(judged, seed=seed)
    typed = [claim, *as_list(where), *(let or {}).values()]
    if all(isinstance(item, str | int) for item in typed):
        origin = {"claim": claim, "where": as_list(where), "let": {name: str(v) for name, v in (let or {}).items()}}
    else:
        origin = {"claim": conjecture.reading, "where": list(map(str, conjecture.conditions)), "let": {}}
    statements = [*conjecture.statements, *conjecture.conditions]
    own = sorted({q.id for each in statements for q in each.quantities if QUANTITIES.get(q.id) is not q})
    return replace(found, origin=origin | {"own_quantities": own}, script=_script(judged, found))


def assert_holds(
    claim: object,
    *,
    over: object = None,
    where: object = None,
    let: Let = None,
    max_n: int | None = None,
    seed: int = 0,
    budget: float = DEFAULT_BUDGET,
) -> Verdict:
    """`check`, for a test. It fails on `refuted`, and also on `vacuous` and `undecided`, which show nothing."""
    __tracebackhide__ = True
    found = check(claim, over=over, where=where, let=let, max_n=max_n, seed=seed, budget=budget)
    if found.verdict not in ("checked", "proved"):
        raise AssertionError(str(found))
    return found


def _script(claim: Claim, found: Verdict) -> str | None:
    if found.verdict == "refuted" and found.violation:
        violated = next(each for each in claim.checks if str(each.statement) == found.violation.relation)
        with suppress(LimitError):
            return confirming_script(violated.statement, found.violation.instance, violated.conditions)
    return None
