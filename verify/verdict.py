"""What the judge found."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn

from transbound.verify.instance import to_json


@dataclass(frozen=True)
class Sighting:
    """One instance of one relation, with both sides as exact or 30-digit text."""

    relation: str
    instance: dict[str, Any]
    truth: str | None
    bound: str | None
    closeness: float | None
    reason: str | None = None

    @property
    def ratio(self) -> float | None:
        return None if self.closeness is None else float(10 ** min(self.closeness, 300))

    def to_json(self) -> dict[str, Any]:
        return {"relation": self.relation, "inputs": to_json(self.instance), "truth": self.truth, "bound": self.bound}


@dataclass(frozen=True)
class Power:
    """The claim is refuted once it is strengthened, in the way that `how` names, by `factor` or more."""

    how: str
    factor: Fraction | None
    """None if no factor up to a million is caught."""
    violation: Sighting | None

    def to_json(self) -> dict[str, Any]:
        return {
            "how": self.how,
            "factor": None if self.factor is None else float(self.factor),
            "witness": self.violation and to_json(self.violation.instance),
        }


@dataclass(frozen=True)
class Verdict:
    """`verdict` is one of `proved`, `checked`, `vacuous`, `refuted` and `undecided`."""

    id: str
    verdict: str
    scope: str
    instances: int
    informative: int
    kind: str | None
    reason: str | None
    reading: str
    violation: Sighting | None
    """The instance that refuted the claim, or that left it undecided."""
    closest: Sighting | None
    complete: bool
    """False if the budget ended before the claim's own scope did."""
    powers: tuple[Power, ...] | None = None
    """None unless they were asked for."""

    @property
    def witness(self) -> dict[str, Any] | None:
        return self.violation.instance if self.violation else None

    @property
    def tightness(self) -> float | None:
        """The largest ratio seen of the side that should be smaller to the other: 1 is a tie."""
        seen = self.violation if self.verdict == "refuted" else self.closest
        return seen.ratio if seen else None

    def __bool__(self) -> NoReturn:
        raise TypeError("a verdict is neither true nor false, as it may be vacuous or undecided; read .verdict")

    def to_json(self) -> dict[str, Any]:
        names = ("id", "verdict", "scope", "instances", "informative", "tightness", "kind", "reason", "reading")
        document = {name: getattr(self, name) for name in names} | {
            "witness": to_json(self.witness),
            "violation": self.violation and self.violation.to_json(),
            "closest": self.closest and self.closest.to_json(),
        }
        if self.powers is not None:
            document["powers"] = [power.to_json() for power in self.powers]
            document["power"] = self.powers[0].to_json()["factor"] if self.powers else None
        return document
