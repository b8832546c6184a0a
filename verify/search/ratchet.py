"""The best value of a constant that a check's scope allows."""

import decimal
from dataclasses import dataclass
from fractions import Fraction

from transbound.bounds.domain import Domain
from transbound.common.digits import decimal_text
from transbound.verify.claim import Check
from transbound.verify.instance import Instance
from transbound.verify.search.stages import stages
from transbound.verify.statement import Outcome

FARTHEST = Fraction(10**30)


class NoValueHolds(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


@dataclass
class Ratchet:
    """Starts at a value that is too strong, and at each violation gives way just enough, towards `weakest`.

    It moves `check.fixed[name]`, so the exploration that is under way goes on at the new value.
    """

    check: Check
    name: str
    weakest: Fraction
    digits: int
    broken: Outcome | None = None
    """The instance that pins the constant, at a value just too strong for it."""

    @property
    def value(self) -> Fraction:
        value: Fraction = self.check.fixed[self.name]
        return value

    def run(self, seed: int) -> None:
        for stage in stages(self.check, seed):
            for found in stage.findings():
                if isinstance(found, Outcome) and not found.holds:
                    if found.holds is None and not found.on_floats:
                        return
                    self.give_way(found.instance)
                if self.value == self.weakest:
                    return

    def give_way(self, instance: Instance) -> None:
        failure = self._failure(instance, self.value)
        if failure is None:
            return
        if hopeless := self._failure(instance, self.weakest):
            raise NoValueHolds(hopeless)
        safe, broken = self.weakest, self.value
        while abs(safe - broken) * 10 ** (self.digits + 2) > min(safe, broken):
            low, high = sorted((safe, broken))
            octaves = int(high / low).bit_length() - 1
            middle = low * 2 ** (octaves // 2) if octaves > 1 else (low + high) / 2
            if found := self._failure(instance, middle):
                broken, failure = middle, found
            else:
                safe = middle
        # The boundary is often a short fraction, which should then be given as it is.
        simple = safe.limit_denominator(10 ** (self.digits // 3))
        if not min(safe, broken) <= simple <= max(safe, broken) or self._failure(instance, simple):
            simple = Fraction(
                decimal_text(safe, self.digits, decimal.ROUND_CEILING if safe > broken else decimal.ROUND_FLOOR)
            )
        self.check.fixed[self.name], self.broken = simple, failure

    def _failure(self, instance: Instance, value: Fraction) -> Outcome | None:
        outcome = self.check.at({**instance, self.name: value})
        return outcome if outcome and outcome.holds is False else None


def ends_of(domain: Domain) -> tuple[Fraction, Fraction]:
    """The least and the greatest positive value that is tried."""
    low, high = Fraction(max(domain.low, 0.0)), FARTHEST if domain.high > FARTHEST else Fraction(domain.high)
    return low + (domain.low_open or not low) / FARTHEST, high - domain.high_open / FARTHEST
