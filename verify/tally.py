"""What the stages of one check have found."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from transbound.common.checkpoint import storable
from transbound.common.digits import to_digits
from transbound.common.errors import LimitError
from transbound.common.work import check_deadline
from transbound.verify.claim import Check
from transbound.verify.search.stages import Stage
from transbound.verify.statement import Cleared, Outcome
from transbound.verify.verdict import Sighting


@storable
@dataclass
class Tally:
    """It holds plain data, so it can come back from another process or from a checkpoint."""

    instances: int = 0
    informative: int = 0
    closest: Sighting | None = None
    failure: Sighting | None = None
    """The first instance that violated the check, or that could not be settled."""
    refutes: bool = False
    on_floats: bool = False
    finished: list[int] = field(default_factory=list)
    unfinished: int | None = None
    """The size at which a failure, the budget or a limit ended the sweep."""
    further: dict[str, str] = field(default_factory=dict)
    """For each later kind of stage, how far it went."""
    completions: list[str] = field(default_factory=list)
    stopped_by: str | None = None

    @classmethod
    def of(cls, check: Check, stage: Stage) -> "Tally":
        tally = cls()
        try:
            check_deadline()
            tally._record(check, stage.findings())
        except LimitError as error:
            tally.stopped_by = str(error)
        tally.completions = check.completions()
        if stage.kind == "size" and not tally.has_ended:
            tally.finished = [stage.size]
        elif stage.kind == "size":
            tally.unfinished = stage.size if tally.instances else None
        elif tally.instances:
            tally.further[stage.kind] = _reach(check, stage)
        return tally

    @property
    def has_ended(self) -> bool:
        return bool(self.failure or self.stopped_by)

    def extend(self, later: Iterable["Tally"]) -> None:
        """Add the tallies of the next stages, in their order, up to the first that ends the work."""
        for other in () if self.has_ended else later:
            self.instances += other.instances
            self.informative += other.informative
            self.closest = closest_of([self.closest, other.closest])
            self.on_floats |= other.on_floats
            self.finished += other.finished
            self.further |= other.further
            self.completions = self.completions or other.completions
            if other.has_ended:
                self.failure, self.refutes = other.failure, other.refutes
                self.unfinished, self.stopped_by = other.unfinished, other.stopped_by
                return

    def _record(self, check: Check, findings: Iterable[Outcome | Cleared]) -> None:
        closest: Outcome | None = None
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
                if found.closeness is not None:
                    closest = max(closest or found, found, key=Outcome.rank)
                check_deadline()
        finally:
            self.closest = None if closest is None else sighting(check, closest)


def closest_of(sightings: Iterable[Sighting | None]) -> Sighting | None:
    return max(filter(None, sightings), key=lambda seen: round(seen.closeness or 0.0, 12), default=None)


def _reach(check: Check, stage: Stage) -> str:
    if stage.kind == "outward" and check.outward:
        return f"{check.outward.description} to {check.outward.size_name} = {stage.size}"
    return "an optimiser's search" if stage.kind == "search" else "draws by Hypothesis"


def sighting(check: Check, outcome: Outcome) -> Sighting:
    truth, bound = (None if side is None else to_digits(side).value for side in (outcome.truth, outcome.bound))
    instance = dict(check.relevant(outcome.instance))
    return Sighting(str(check.statement), instance, truth, bound, outcome.closeness, outcome.reason)
