"""How much a `checked` is worth: the smallest factor by which a strengthened claim is caught in the same scope."""

import decimal
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy import Expr

from transbound.bounds.expressions import substitute
from transbound.bounds.symbols import c0
from transbound.common.digits import decimal_text
from transbound.common.work import check_deadline
from transbound.verify.claim import Check
from transbound.verify.instance import Instance
from transbound.verify.judge import sighting
from transbound.verify.statement import Statement
from transbound.verify.threshold import boundary
from transbound.verify.verdict import Power

LARGEST_FACTOR = 10**6

_DIGITS = 4
_FACTOR = sympy.Symbol("factor", positive=True)


@dataclass
class Strengthened:
    """A check with the symbol `factor` worked into it, and the smallest factor that has been caught so far."""

    how: str
    check: Check
    caught: Power | None = None

    def attack(self, instances: Iterable[Instance]) -> None:
        """`instances` are complete, and the check as it was holds at each."""
        step = Fraction(1, 10**_DIGITS)
        for instance in instances:
            check_deadline()
            target = self.caught.factor * (1 - step) if self.caught and self.caught.factor else Fraction(LARGEST_FACTOR)

            def holds_at(factor: Fraction, instance: Instance = instance) -> bool:
                return self.check.statement.at({**instance, "factor": factor}).holds is not False

            if holds_at(target):
                continue
            broken = boundary(holds_at, Fraction(1), target, width=step / 8)[1]
            factor = Fraction(decimal_text(broken, _DIGITS, decimal.ROUND_CEILING))
            outcome = self.check.statement.at({**instance, "factor": factor})
            if outcome.holds is False:
                self.caught = Power(self.how, factor, sighting(self.check, outcome))
                if factor <= 1 + 10 * step:
                    return


def strengthenings(check: Check) -> Iterator[Strengthened]:
    """The first is the claim's main one. An identity has none: it is sharp already."""
    statement = check.statement
    if not statement.is_inequality:
        return
    truth, bound = statement.sides_as_written
    tighter: dict[str, Expr] = {}
    if statement.bounds_from_above and statement.subject and statement.subject.range == (0, 1) and bound.has(sympy.exp):
        if (scaled := _with_exponents_scaled(bound)) != bound:
            tighter["exponent times"] = scaled
    if statement.bounds_from_above:
        tighter["bound divided by"] = bound / _FACTOR
    else:
        tighter["bound times"] = bound * _FACTOR
    if bound.has(c0):
        tighter["c0 divided by"] = substitute(bound, {c0: c0 / _FACTOR})
    relation = sympy.Lt if statement.operator == "<" else sympy.Le
    for how, side in tighter.items():
        ordered = (truth, side) if statement.bounds_from_above else (side, truth)
        yield Strengthened(how, Check(Statement(relation(*ordered, evaluate=False)), over=check.family))


def _with_exponents_scaled(bound: Expr) -> Expr:
    factors = sympy.Mul.make_args(bound)
    return sympy.Mul(*(sympy.exp(_FACTOR * f.args[0]) if isinstance(f, sympy.exp) else f for f in factors))


def powers(trials: Iterable[tuple[Check, list[Instance]]]) -> tuple[Power, ...]:
    """For each way of strengthening, the smallest factor caught by any check on the instances that it has passed."""
    best: dict[str, Power] = {}
    for check, instances in trials:
        for strengthened in strengthenings(check):
            strengthened.caught = best.setdefault(strengthened.how, Power(strengthened.how, None, None))
            strengthened.attack(instances)
            best[strengthened.how] = strengthened.caught
    return tuple(best.values())
