"""What must have a value for an expression to have one, even after SymPy has cancelled it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import sympy
from sympy import Expr, Symbol

from transbound.bounds.expressions import Sealed, count_parts, faithful, substitute
from transbound.bounds.lengths import LOG_OF_ZERO
from transbound.bounds.symbols import DEFINITIONS
from transbound.common.errors import LimitError

MAX_PARTS = 20_000


@lru_cache(maxsize=1 << 14)
def _needs(expr: Expr) -> frozenset[Expr]:
    """The operations in `expr` that may be undefined, in a form that survives SymPy's harmless rewriting."""
    if not expr.args or isinstance(expr, sympy.Sum | sympy.Piecewise):
        return frozenset()
    return _needs_of(expr.func, expr.args)


def _needs_of(function: Any, arguments: Sequence[Expr]) -> frozenset[Expr]:
    if function is not sympy.Mul:
        return frozenset(_own_needs(function, arguments)).union(*map(_needs, arguments))
    factors = [factor for argument in arguments for factor in sympy.Mul.make_args(argument)]
    logarithms = [factor for factor in factors if isinstance(factor, sympy.log)]
    others = [factor for factor in factors if factor not in logarithms]
    needs = set[Expr]().union(*map(_needs, others), *(_needs(logarithm.args[0]) for logarithm in logarithms))
    for logarithm in logarithms:
        if logarithm in _needs(logarithm) and not (logarithm == LOG_OF_ZERO and 0 in others):
            # 0 ln 0 = 0, so a logarithm is needed only together with the factors that may vanish.
            vanishing = sorted((factor for factor in others if not _is_nonzero(factor)), key=sympy.default_sort_key)
            needs.add(sympy.Mul(*vanishing, logarithm, evaluate=False))
    return frozenset(needs)


def _own_needs(function: Any, arguments: Sequence[Expr]) -> Iterator[Expr]:
    if function is sympy.Pow:
        yield from _power_needs(*arguments)
    elif (
        (function in (sympy.log, sympy.gamma) and not arguments[0].is_positive)
        or (function is sympy.factorial and not arguments[0].is_nonnegative)
        or (function is sympy.binomial and not (arguments[0].is_nonnegative or arguments[1].is_integer))
    ):
        yield function(*arguments, evaluate=False)


def _power_needs(base: Expr, exponent: Expr) -> Iterator[Expr]:
    if not exponent.is_Rational:
        if not (base.is_positive or (exponent.is_nonnegative and (base.is_nonnegative or exponent.is_integer))):
            yield sympy.Pow(base, exponent, evaluate=False)
        return
    if exponent < 0:
        for factor in sympy.Mul.make_args(base):
            if not _is_nonzero(factor):
                divisor = factor.base if factor.is_Pow and factor.exp.is_Rational and factor.exp > 0 else factor
                yield sympy.Pow(divisor, -1, evaluate=False)
    if not exponent.is_Integer and not base.is_nonnegative:
        radicand = sympy.Mul._from_args([factor for factor in sympy.Mul.make_args(base) if not factor.is_positive])
        yield sympy.Pow(radicand, sympy.S.Half, evaluate=False)


def _is_nonzero(factor: Expr) -> bool:
    """Wherever it is defined."""
    is_reciprocal = factor.is_Pow and factor.exp.is_Rational and factor.exp < 0
    return bool(is_reciprocal or factor.is_positive or factor.is_negative)


class Builder:
    """Builds expressions, and keeps as guards what SymPy simplifies away although it may be undefined.

    (m - u)/(m - u) becomes 1, with the guard 1/(m - u). The expression has a value only where each guard has one.
    """

    def __init__(self) -> None:
        self._guards: set[Expr] = set()

    def apply(self, function: Any, *arguments: Expr) -> Expr:
        if sum(map(count_parts, arguments)) > MAX_PARTS:
            raise LimitError(f"the expression has more than {MAX_PARTS:,} parts once its names are written out")
        if function is not sympy.Add:
            # The factors of a product stay in sight, for 0 ln 0.
            arguments = tuple(a if function is sympy.Mul and not a.is_Add else Sealed(a) for a in arguments)
        result = faithful(function, arguments)
        self._guards |= _needs_of(function, arguments) - _needs(result)
        return result

    def substitute(self, expr: Expr, values: Mapping[Symbol, Expr]) -> Expr:
        if expr.is_Symbol:
            return values.get(expr, expr)
        if not expr.free_symbols & values.keys():
            return expr
        if isinstance(expr, sympy.Sum | sympy.Piecewise):
            # A branch or a term need not be defined outside its own range, so it leaves no guard.
            return substitute(expr, values)
        arguments = [self.substitute(argument, values) for argument in expr.args]
        return Sealed(*arguments) if isinstance(expr, Sealed) else self.apply(expr.func, *arguments)

    def require(self, guards: Iterable[Expr], values: Mapping[Symbol, Expr]) -> None:
        """Take over another expression's guards, with `values` put into them."""
        for guard in guards:
            needs = _needs(self.substitute(guard, values))
            self._guards |= needs

    def hidden_from(self, *expressions: Expr) -> tuple[Expr, ...]:
        """The guards that `expressions` do not show, with n, Q, S, c0 and p0 expanded in both."""
        expanded = Builder()
        expanded.require(self._guards, DEFINITIONS)
        shown = [_needs(expanded.substitute(expr, DEFINITIONS)) for expr in expressions]
        return tuple(sorted(expanded._guards.difference(*shown), key=sympy.default_sort_key))
