"""Solving a formula for one parameter: where does it lie below a threshold?

Nothing is assumed monotone. Interval arithmetic rules out whole ranges of the parameter, in order, and exact
arithmetic settles the sliver that is left.
"""

import decimal
import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from sympy import Expr, Symbol

from transbound.bounds.backends import intervals, rigorous
from transbound.bounds.backends.tree import Undefined
from transbound.bounds.domain import REAL, Domain
from transbound.bounds.expressions import expand_names, substitute
from transbound.bounds.formula import Formula
from transbound.bounds.symbols import ALIASES
from transbound.common.digits import DEFAULT_DIGITS, decimal_text
from transbound.common.errors import InputError, LimitError, brief
from transbound.common.values import fraction_text, short_text
from transbound.common.work import check_deadline

LARGEST = 1e30
SMALLEST = 1e-300
_PIECES = 128
_SLIVER = 1e-11
_MOST_STEPS = 20_000


@dataclass(frozen=True)
class Solution:
    name: str
    value: Fraction
    """For a real parameter, rounded to 30 digits on the side where the formula is below the threshold."""
    side: str
    """`least`: no smaller value will do. `greatest`: every smaller value will, and the next larger will not.
    `any`: every value searched will do, from this one up."""
    integer: bool

    def to_json(self) -> dict[str, Any]:
        return {"value": self.value.numerator if self.integer else self.text, "name": self.name, "side": self.side}

    @property
    def text(self) -> str:
        return fraction_text(self.value) if self.integer else decimal_text(self.value, DEFAULT_DIGITS)


def solve_for(formula: Formula, name: str, below: object, values: Mapping[str, object]) -> Solution:
    """The boundary of the first range of `name` over which `formula` is below `below`.

    `values` gives the other parameters, as numbers or as formulas in `name` and in those that are numbers.
    """
    threshold = REAL.read("the threshold", below)
    symbols = {symbol.name: symbol for symbol in formula.domains}
    name, values = ALIASES.get(name, name), {ALIASES.get(key, key): value for key, value in values.items()}
    tied = {key: value for key, value in values.items() if isinstance(value, Formula)}
    if name in values:
        raise InputError(f"{name} is being solved for, so it cannot be given a value")
    for other in tied.values():
        symbols = {symbol.name: symbol for symbol in other.domains} | symbols
    if unknown := [key for key in (name, *values) if key not in symbols]:
        raise InputError(f"unknown parameter {brief(unknown[0])}: the formula takes {', '.join(formula.parameters)}")
    if missing := [key for key in symbols if key != name and key not in values]:
        raise InputError(f"missing {', '.join(missing)}: give each parameter but {name} a value")
    if circular := [key for key, other in tied.items() if tied.keys() & other.parameters]:
        raise InputError(f"{circular[0]} must be given in terms of {name} and of parameters that are numbers")

    domains = {symbol: domain for other in (*tied.values(), formula) for symbol, domain in other.domains.items()}
    point = {symbols[k]: domains[symbols[k]].read(k, value) for k, value in values.items() if k not in tied}
    links = {
        symbols[key]: substitute(other.expr, {symbol: symbols[symbol.name] for symbol in other.domains})
        for key, other in tied.items()
    }
    unknown_symbol = symbols[name]
    search = _Search(formula, unknown_symbol, domains[unknown_symbol], point, links, threshold)
    return search.solution()


@dataclass
class _Search:
    formula: Formula
    symbol: Symbol
    domain: Domain
    point: dict[Symbol, Fraction]
    links: dict[Symbol, Expr]
    threshold: Fraction
    steps: int = 0
    graze: Fraction | None = None
    """A sliver that intervals could not rule out, though neither of its ends would do."""

    def solution(self) -> Solution:
        low, high = self._ends()
        start, side = self._first(low, high, below=True), "least"
        if start is None and self.graze is not None:
            raise LimitError(
                f"near {self.symbol} = {short_text(self.graze)} the formula is too close to the threshold to tell"
            )
        if start is None:
            raise InputError(
                f"no value of {self.symbol} from {low:g} to {high:g} brings the formula below "
                f"{short_text(self.threshold)}"
            )
        value = start[1]
        if value == self._number(low):
            end = self._first(low, high, below=False)
            value, side = (end[0], "greatest") if end else (value, "any")
        if not self.domain.integer:
            rounding = decimal.ROUND_FLOOR if side == "greatest" else decimal.ROUND_CEILING
            return Solution(self.symbol.name, Fraction(decimal_text(value, DEFAULT_DIGITS, rounding)), side, False)
        # Linked sizes, as in u = m/2, are whole only at some values.
        step = -1 if side == "greatest" else 1
        for candidate in (value + step * offset for offset in range(10_000)):
            if self._is_below(candidate, whole=True):
                return Solution(self.symbol.name, candidate, side, True)
        raise InputError(f"no value of {self.symbol} near {value} makes {', '.join(map(str, self.links))} valid")

    def _ends(self) -> tuple[float, float]:
        low, high = max(self.domain.low, -LARGEST), min(self.domain.high, LARGEST)
        if self.domain.low_open:
            low = max(math.nextafter(low, math.inf), low + SMALLEST)
        return low, math.nextafter(high, -math.inf) if self.domain.high_open else high

    def _number(self, value: float) -> Fraction:
        return Fraction(value if self.domain.integer else repr(float(value)))

    def _first(self, low: float, high: float, *, below: bool) -> tuple[Fraction, Fraction] | None:
        """The first point of [low, high] whose being below the threshold is `below`, and a point just before it."""
        self.steps += 1
        check_deadline()
        if self.steps > _MOST_STEPS:
            raise LimitError(f"near {self.symbol} = {low:g} the formula stays too close to the threshold to be solved")
        if high - low <= max(_SLIVER * abs(low), 1 if self.domain.integer else SMALLEST):
            return self._bisect(self._number(low), self._number(high), below)
        edges = _split(low, high)
        edges = np.unique(np.round(edges) if self.domain.integer else edges)
        found = self._enclose(intervals.Interval(edges[:-1], edges[1:]))
        limit = intervals.around(self.threshold)
        possible = found.low < limit.high if below else ~(found.high < limit.low) | found.doubtful
        for i in np.flatnonzero(np.broadcast_to(possible, len(edges) - 1)):
            if result := self._first(float(edges[i]), float(edges[i + 1]), below=below):
                return result
        return None

    def _enclose(self, pieces: intervals.Interval) -> intervals.Enclosed:
        box = {symbol: intervals.around(value) for symbol, value in self.point.items()} | {self.symbol: pieces}
        box |= {symbol: intervals.Interval(*intervals.enclose(link, box)[:2]) for symbol, link in self.links.items()}
        return intervals.enclose(self.formula.expr, box)

    def _bisect(self, low: Fraction, high: Fraction, below: bool) -> tuple[Fraction, Fraction] | None:
        if self._is_below(low) == below:
            return low, low
        if self._is_below(high) != below:
            if not self.domain.integer or high - low > 1:
                self.graze = low
            return None
        while high - low > (1 if self.domain.integer else max(abs(low), abs(high), Fraction(SMALLEST)) / 10**40):
            middle = Fraction((low + high) // 2) if self.domain.integer else (low + high) / 2
            low, high = (low, middle) if self._is_below(middle) == below else (middle, high)
        return low, high

    def _is_below(self, value: Fraction, *, whole: bool = False) -> bool:
        point: dict[Symbol, Any] = {**self.point, self.symbol: value}
        try:
            for symbol, link in self.links.items():
                point[symbol] = rigorous.evaluate(link, point)
                domain = self.formula.domains.get(symbol, REAL)
                exactly = point[symbol] if isinstance(point[symbol], Fraction) else float(point[symbol])
                if not (exactly in domain if whole else domain.spans(exactly)):
                    return False
            for guard in self.formula.guards:
                rigorous.evaluate(expand_names(guard), point)
            return rigorous.compare(rigorous.evaluate(self.formula.expr, point), self.threshold) == -1
        except Undefined:
            return False


def _split(low: float, high: float) -> Any:
    """Edges from low to high: evenly spaced over a short range, and by orders of magnitude over a long one."""
    if low < 0 < high:
        return np.array([low, 0.0, high])
    if high <= 0:
        return -_split(abs(high), -low)[::-1]
    if high < 4 * low:
        return np.linspace(low, high, _PIECES)
    return np.concatenate([[low], np.geomspace(max(low, SMALLEST), high, _PIECES)])
