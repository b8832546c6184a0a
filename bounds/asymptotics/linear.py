"""Systems of inequalities, by Fourier-Motzkin elimination. Each product or function counts as one more unknown."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import sympy
from sympy import Expr, Interval

from transbound.bounds.asymptotics.outcomes import Undecided
from transbound.bounds.backends import rigorous

ONE = sympy.S.One


class Constraint(NamedTuple):
    """`expr` > 0 if strict, and otherwise `expr` >= 0."""

    expr: Expr
    strict: bool


@lru_cache(maxsize=4096)
def number_sign(number: Expr) -> int:
    if number.is_Rational:
        return int(number.p > 0) - int(number.p < 0)
    sign = rigorous.compare(rigorous.evaluate(number, {}), Fraction(0))
    if sign is None:
        raise Undecided(f"the sign of {number} is not settled")
    return sign


@lru_cache(maxsize=4096)
def linear_form(expr: Expr) -> dict[Expr, Expr]:
    """The numerical coefficient of each unknown, with the constant under 1."""
    form: dict[Expr, Expr] = {}
    for term in sympy.Add.make_args(expr):
        number, unknown = term.as_independent(*term.free_symbols, as_Add=False) if term.free_symbols else (term, ONE)
        form[unknown] = form.get(unknown, 0) + number
    return {unknown: number for unknown, number in form.items() if number_sign(number)}


def _eliminated(constraints: Iterable[Constraint], kept: Expr = ONE) -> list[tuple[dict[Expr, Expr], bool]]:
    rows = [(linear_form(expr), strict) for expr, strict in constraints]
    for unknown in sympy.ordered({key for form, _ in rows for key in form} - {ONE, kept}):
        lower = [row for row in rows if unknown in row[0] and number_sign(row[0][unknown]) > 0]
        upper = [row for row in rows if unknown in row[0] and number_sign(row[0][unknown]) < 0]
        rows = [row for row in rows if unknown not in row[0]]
        for a, a_strict in lower:
            for b, b_strict in upper:
                keys = (a.keys() | b.keys()) - {unknown}
                added = {key: a.get(key, 0) / a[unknown] - b.get(key, 0) / b[unknown] for key in keys}
                rows.append(({key: x for key, x in added.items() if number_sign(x)}, a_strict or b_strict))
    return rows


def feasible(constraints: Iterable[Constraint]) -> bool:
    """False only if the system has no solution."""
    return all(number_sign(form.get(ONE, sympy.S.Zero)) >= strict for form, strict in _eliminated(constraints))


def projection(constraints: Iterable[Constraint], unknown: Expr) -> sympy.Set:
    """An interval that holds the unknown in every solution."""
    allowed = Interval(-sympy.oo, sympy.oo)
    for form, strict in _eliminated(constraints, unknown):
        if unknown in form:
            end = -form.get(ONE, 0) / form[unknown]
            above = number_sign(form[unknown]) > 0
            allowed &= Interval(end, sympy.oo, strict) if above else Interval(-sympy.oo, end, True, strict)
    return allowed
