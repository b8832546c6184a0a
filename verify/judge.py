"""Judging a claim: its checks are explored stage by stage, and what they found becomes a verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from transbound.common.digits import to_digits
from transbound.common.errors import InputError, LimitError
from transbound.common.work import check_deadline, report_progress
from transbound.verify.claim import Check, Claim
from transbound.verify.instance import to_text
from transbound.verify.stages import Stage, stages
from transbound.verify.statement import Cleared, Outcome
from transbound.verify.verdict import Sighting, Verdict

_SHARED = "the rest of the budget went to the outward search; raise --budget"


@dataclass
class Tally:
    """What one check has found so far. It holds plain data, so it can come back from another process."""

    instances: int = 0
    informative: int = 0
    closest: Sighting | None = None
    failure: Sighting | None = None
    """The first instance that violated the check, or that could not be settled."""
    refutes: bool = False
    on_floats: bool = False
    finished: list[int] = field(default_factory=list)
    unfinished: int | None = None
    """The size at which a violation, the budget or a limit ended the sweep."""
    further: dict[str, str] = field(default_factory=dict)
    """For each later kind of stage, how far it went."""
    completions: list[str] = field(default_factory=list)
    stopped_by: str | None = None

    def run(self, check: Check, planned: Iterable[Stage]) -> None:
        """Up to the first failure, or until the budget or a limit ends the work."""
        try:
            for stage in planned:
                before, finished = self.instances, False
                try:
                    check_deadline()
                    self._record(check, stage.findings)
                    finished = not self.failure
                finally:
                    self._note(check, stage, finished, self.instances - before)
                if self.failure:
                    break
        except LimitError as error:
            self.stopped_by = str(error)
        self.completions = check.completions()

    def _record(self, check: Check, findings: Iterable[Outcome | Cleared]) -> None:
        closest: Outcome | None = None
        best = self.closest.closeness if self.closest else None
        try:
            for found in findings:
                self.informative += found.informative
                if isinstance(found, Cleared):
                    self.instances += found.instances
                    continue
                self.instances += 1
                self.on_floats |= found.on_floats
                if not found.holds:
                    self.failure, self.refutes = sighting(check, found), found.holds is False
                    return
                if found.closeness is not None and (best is None or found.closeness > best):
                    closest, best = found, found.closeness
                check_deadline()
        finally:
            if closest:
                self.closest = sighting(check, closest)

    def _note(self, check: Check, stage: Stage, finished: bool, instances: int) -> None:
        if stage.kind == "size":
            if finished:
                self.finished.append(stage.size)
                report_progress("Sweeping", len(self.finished), len(check.family.sizes))
            elif instances:
                self.unfinished = stage.size
        elif stage.kind == "outward" and check.outward:
            report_progress("Searching outward", stage.size, check.outward.sizes[-1])
            if instances:
                self.further[stage.kind] = f"{check.outward.description} to {check.outward.size_name} = {stage.size}"
        elif instances:
            self.further[stage.kind] = "an optimiser's search" if stage.kind == "search" else "draws by Hypothesis"


def sighting(check: Check, outcome: Outcome) -> Sighting:
    truth, bound = (None if side is None else to_digits(side).value for side in (outcome.truth, outcome.bound))
    instance = dict(check.relevant(outcome.instance))
    return Sighting(str(check.statement), instance, truth, bound, outcome.closeness, outcome.reason)


def judge(claim: Claim, *, seed: int = 0) -> Verdict:
    return verdict_from(claim, run_scope(claim, seed))


def run_scope(claim: Claim, seed: int) -> list[Tally]:
    tallies = [Tally() for _ in claim.checks]
    for check, tally in zip(claim.checks, tallies, strict=True):
        tally.run(check, stages(check, seed))
        if tally.failure:
            break
    return tallies


def verdict_from(claim: Claim, tallies: Sequence[Tally]) -> Verdict:
    instances = sum(tally.instances for tally in tallies)
    informative = sum(tally.informative for tally in tallies)
    failure = next((tally.failure for tally in tallies if tally.failure), None)
    refuted = any(tally.refutes for tally in tallies)
    stopped_by = next((tally.stopped_by for tally in tallies if tally.stopped_by), None)
    closest = max((t.closest for t in tallies if t.closest), key=lambda seen: seen.closeness or 0.0, default=None)
    pairs = list(zip(claim.checks, tallies, strict=True))
    complete = all(set(check.family.sizes) <= set(tally.finished) for check, tally in pairs)

    reason = None
    if refuted:
        verdict = "refuted"
    elif failure:
        verdict, reason = "undecided", f"at {to_text(failure.instance, 80)}, {failure.reason}"
    elif (
        stopped_by and not (informative and all(tally.instances for tally in tallies)) and not (complete and instances)
    ):
        verdict, reason = "undecided", f"too little was reached for a verdict: {stopped_by}"
    elif not all(tally.instances for tally in tallies):
        check, tally = next(pair for pair in pairs if not pair[1].instances)
        raise InputError(
            f"no instance {'meets the conditions' if check.conditions else 'was given'}: {_scope(check, tally)}"
        )
    elif informative:
        verdict, reason = "checked", None if complete else f"the scope is smaller than planned: {stopped_by or _SHARED}"
    else:
        verdict, reason = "vacuous", "on every instance the bound lay beyond the quantity's trivial range"

    scopes = [_scope(check, tally) for check, tally in pairs if tally.instances]
    return Verdict(
        id=claim.id,
        verdict=verdict,
        scope="; ".join(dict.fromkeys(scopes)) or "no instance",
        instances=instances,
        informative=informative,
        kind=claim.kind if refuted else None,
        reason=reason,
        reading="; ".join(dict.fromkeys(str(check.statement) for check in claim.checks)),
        violation=failure,
        closest=closest,
        complete=complete or failure is not None,
    )


def _scope(check: Check, tally: Tally) -> str:
    parts = [check.family.description, *tally.completions, *(f"where {condition}" for condition in check.conditions)]
    if tally.on_floats:
        parts.append("with floats taken as exact")
    if name := check.family.size_name:
        reached = [f"{name} = {_runs(tally.finished)}"] if tally.finished else []
        if tally.unfinished is not None:
            reached.append(f"{name} = {tally.unfinished} {'up to the witness' if tally.refutes else 'in part'}")
        parts.append(" and ".join(reached))
    return ", then ".join([", ".join(filter(None, parts)), *tally.further.values()])


def _runs(sizes: Iterable[int]) -> str:
    """Such as `2..8, 10, 20`."""
    runs: list[list[int]] = []
    for size in sorted(sizes):
        if runs and runs[-1][1] + 1 == size:
            runs[-1][1] = size
        else:
            runs.append([size, size])
    return ", ".join(str(low) if low == high else f"{low}..{high}" for low, high in runs)
