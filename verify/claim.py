"""A claim: relations between quantities and formulas, each over a family of instances."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal

from transbound.bounds.expressions import as_expression
from transbound.bounds.sources import Source
from transbound.verify.families.family import Family
from transbound.verify.instance import Instance, with_test_size
from transbound.verify.quantity import Quantity
from transbound.verify.statement import Outcome, Statement

Kind = Literal["error", "misprint", "edge case", "reading"]


class Check:
    """One relation, at each instance of a family that meets the conditions.

    Where the subject is a quantile, `mean` is the mean of the same statistic. It tells which part of the truth each
    term of the bound has to cover.
    """

    def __init__(
        self,
        relation: Any,
        *,
        over: Family,
        where: Sequence[Any] = (),
        could_move: Quantity | None = None,
        mean: Any = None,
    ) -> None:
        self.mean = None if mean is None else as_expression(mean)
        self.statement = relation if isinstance(relation, Statement) else Statement(relation, could_move=could_move)
        self.family = over
        self.conditions = [c if isinstance(c, Statement) else Statement(c) for c in where]
        statements = [self.statement, *self.conditions]
        self.required = list(dict.fromkeys(name for statement in statements for name in statement.inputs))
        self.inputs = {*self.required, *(name for each in statements for q in each.quantities for name in q.optional)}
        self.tail = next((quantity for quantity in self.statement.quantities if quantity.law), None)

    @cached_property
    def varies_eps(self) -> bool:
        return self.tail is not None and "eps" not in self.family.first()

    def outcomes(self, instances: Iterable[Instance]) -> Iterator[Outcome]:
        for instance in instances:
            for complete in self._with_deviations(instance):
                if outcome := self.at(complete):
                    yield outcome

    def at(self, instance: Instance) -> Outcome | None:
        """None if the instance does not meet the conditions."""
        for condition in self.conditions:
            met = condition.at(instance)
            if met.holds is None:
                return Outcome(instance, None, reason=f"the condition {condition} is not settled: {met.reason}")
            if not met.holds:
                return None
        return self.statement.at(instance)

    def relevant(self, instance: Instance) -> Instance:
        """The instance without the values that nothing here reads."""
        kept = {name: value for name, value in instance.items() if name in self.inputs}
        return kept if self.inputs & with_test_size(instance).keys() <= with_test_size(kept).keys() else instance

    def _with_deviations(self, instance: Instance) -> Iterator[Instance]:
        """A tail is constant between attainable values, so a bound that falls with eps is tightest at them."""
        if self.tail is None or "eps" in instance:
            yield instance
        else:
            law = self.tail.law_at(with_test_size(instance))
            yield from ({**instance, "eps": value} for value in law.values if value > 0)


class Claim:
    """A statement of a source. `recorded` is only ever compared with the verdict that the judge computes."""

    def __init__(
        self,
        id: str,
        *checks: Check,
        source: Source | None = None,
        summary: str = "",
        kind: Kind | None = None,
        repair: str | None = None,
        note: str = "",
        vacuous: bool = False,
    ) -> None:
        self.id = id
        self.checks = checks
        self.source = source
        self.summary = summary
        self.kind = kind
        """Why the statement fails as printed, if it does. A reading is ours, and is never charged to the authors."""
        self.repair = repair
        """The id of the claim that holds in its place."""
        self.note = note
        self.recorded = "refuted" if kind else "vacuous" if vacuous else "checked"

    def __repr__(self) -> str:
        return f"Claim({self.id!r})"
