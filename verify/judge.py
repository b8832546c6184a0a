"""Judging a claim: its checks are run size by size, and what they found becomes a verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from transbound.common.digits import to_digits
from transbound.common.errors import LimitError
from transbound.common.work import check_deadline
from transbound.verify.claim import Check, Claim
from transbound.verify.instance import Instance, to_text
from transbound.verify.search import climb
from transbound.verify.statement import Outcome
from transbound.verify.verdict import Sighting, Verdict

_SEARCHED_SIZE = 3
_SEARCH_STEPS = 100


@dataclass
class Tally:
    """What one check has found so far. It holds plain data, so it can come back from another process."""

    instances: int = 0
    informative: int = 0
    closest: Sighting | None = None
    violation: Sighting | None = None
    unsettled: Sighting | None = None
    finished: list[int] = field(default_factory=list)
    unfinished: int | None = None
    """The size at which a violation, the budget or a limit ended the work."""
    stopped_by: str | None = None
    searched: bool = False
    passed: list[Instance] | None = None
    """If this is a list, it collects each instance at which the check held."""

    def record(self, check: Check, outcomes: Iterable[Outcome]) -> None:
        """Count the outcomes up to the first violation."""
        closest: Outcome | None = None
        best = self.closest.closeness if self.closest else None
        try:
            for outcome in outcomes:
                self.instances += 1
                self.informative += outcome.informative
                if outcome.holds is None:
                    self.unsettled = self.unsettled or sighting(check, outcome)
                elif not outcome.holds:
                    self.violation = sighting(check, outcome)
                    return
                elif outcome.closeness is not None and (best is None or outcome.closeness > best):
                    closest, best = outcome, outcome.closeness
                if outcome.holds and self.passed is not None:
                    self.passed.append(outcome.instance)
                check_deadline()
        finally:
            if closest:
                self.closest = sighting(check, closest)


def sighting(check: Check, outcome: Outcome) -> Sighting:
    truth, bound = (None if side is None else to_digits(side).value for side in (outcome.truth, outcome.bound))
    instance = dict(check.relevant(outcome.instance))
    return Sighting(str(check.statement), instance, truth, bound, outcome.closeness, outcome.reason)


def judge(claim: Claim, *, seed: int = 0) -> Verdict:
    return verdict_from(claim, run_scope(claim, seed))


def run_scope(claim: Claim, seed: int, *, keep_instances: bool = False) -> list[Tally]:
    """Each check over its family's own sizes and then under attack, until one of them is violated."""
    tallies = [Tally(passed=[] if keep_instances else None) for _ in claim.checks]
    for check, tally in zip(claim.checks, tallies, strict=True):
        run_sizes(check, tally, check.family.sizes, seed)
        if not (tally.violation or tally.stopped_by):
            _attack(check, tally, seed)
        if tally.violation:
            break
    return tallies


def _attack(check: Check, tally: Tally, seed: int) -> None:
    """Optimise from the closest small instance, unless a tie has been reached already."""
    small = [size for size in check.family.sizes if size <= _SEARCHED_SIZE]
    if not (small and check.family.space and tally.closest and tally.closest.closeness):
        return
    starts = filter(check.family.space, check.family.of_size(small[-1], seed))
    before = tally.instances
    try:
        if start := max(check.outcomes(starts), key=Outcome.rank, default=None):
            tally.record(check, climb(check, start.instance, steps=_SEARCH_STEPS, seed=seed))
    except LimitError as error:
        tally.stopped_by = str(error)
    tally.searched = tally.instances > before


def run_sizes(check: Check, tally: Tally, sizes: Iterable[int], seed: int) -> None:
    for size in sizes:
        if tally.unfinished is not None:
            return
        before = tally.instances
        try:
            check_deadline()
            tally.record(check, check.outcomes(check.family.of_size(size, seed)))
        except LimitError as error:
            tally.stopped_by = str(error)
            tally.unfinished = size if tally.instances > before else None
            return
        if tally.violation:
            tally.unfinished = size
        else:
            tally.finished.append(size)


def verdict_from(claim: Claim, tallies: Sequence[Tally]) -> Verdict:
    instances = sum(tally.instances for tally in tallies)
    informative = sum(tally.informative for tally in tallies)
    violation = next((tally.violation for tally in tallies if tally.violation), None)
    unsettled = next((tally.unsettled for tally in tallies if tally.unsettled), None)
    stopped_by = next((tally.stopped_by for tally in tallies if tally.stopped_by), None)
    closest = max((t.closest for t in tallies if t.closest), key=lambda seen: seen.closeness or 0.0, default=None)
    pairs = list(zip(claim.checks, tallies, strict=True))
    complete = all(set(check.family.sizes) <= set(tally.finished) for check, tally in pairs)

    reason = None
    if violation:
        verdict = "refuted"
    elif unsettled:
        verdict, reason = "undecided", f"at {to_text(unsettled.instance, 80)}, {unsettled.reason}"
    elif informative:
        verdict = "checked"
    elif not complete:
        verdict, reason = "undecided", f"no informative instance was reached: {stopped_by}"
    else:
        verdict, reason = "vacuous", "on every instance the bound lay beyond the quantity's trivial range"

    scopes = [_scope(check, tally) for check, tally in pairs if tally.instances]
    return Verdict(
        id=claim.id,
        verdict=verdict,
        scope="; ".join(dict.fromkeys(scopes)) or "no instance",
        instances=instances,
        informative=informative,
        kind=claim.kind if violation else None,
        reason=reason,
        reading="; ".join(dict.fromkeys(str(check.statement) for check in claim.checks)),
        violation=violation or unsettled,
        closest=closest,
        complete=complete or violation is not None,
    )


def _scope(check: Check, tally: Tally) -> str:
    parts = [check.family.description]
    if check.varies_eps:
        parts.append("each attainable eps")
    parts.extend(f"where {condition}" for condition in check.conditions)
    name = check.family.size_name
    reached = [f"{name} = {_runs(tally.finished)}"] if tally.finished else []
    if tally.unfinished is not None:
        reached.append(f"{name} = {tally.unfinished} {'up to the witness' if tally.violation else 'in part'}")
    if tally.searched:
        reached.append("a search")
    return ", ".join([*parts, " and ".join(reached)])


def _runs(sizes: Iterable[int]) -> str:
    """Such as `2..8, 10, 20`."""
    runs: list[list[int]] = []
    for size in sorted(sizes):
        if runs and runs[-1][1] + 1 == size:
            runs[-1][1] = size
        else:
            runs.append([size, size])
    return ", ".join(str(low) if low == high else f"{low}..{high}" for low, high in runs)
