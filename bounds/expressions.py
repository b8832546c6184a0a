"""Building SymPy expressions that mean what was written, at a bounded cost."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy
from sympy import Expr, Symbol
from sympy.printing.precedence import precedence

from transbound.bounds.lengths import check_roots, rebuild
from transbound.bounds.symbols import DEFINITIONS, our_symbol
from transbound.common.errors import InputError, brief
from transbound.common.values import rational

_SEALED_HEIGHT = 16
_SEALED_DEGREE = 256

COMPARING = (sympy.Min, sympy.Max, sympy.Abs, sympy.floor, sympy.ceiling)
_NOT_REAL = {sympy.I, sympy.zoo, sympy.nan, sympy.oo, -sympy.oo, sympy.re, sympy.im, sympy.arg, sympy.sign}


class Sealed(sympy.Max):  # type: ignore[misc]
    """A deeply nested part that SymPy's algebra does not enter, since that takes time exponential in the depth.

    It is the maximum of one argument, so whatever knows Max knows it.
    """

    is_number = False

    def __new__(cls, inside: Expr, evaluate: bool = False) -> Expr:
        if isinstance(inside, Sealed) or _height(inside) < _SEALED_HEIGHT:
            return inside
        sealed = Expr.__new__(cls, inside)
        sealed._argset = frozenset([inside])
        return sealed

    @property
    def free_symbols(self) -> set[Symbol]:
        return set(_symbols(self.args[0]))

    @property
    def precedence(self) -> int:
        return int(precedence(self.args[0]))

    def sort_key(self, order: str | None = None) -> tuple[Any, ...]:
        return self.class_key(), (0, ()), sympy.Integer(count_parts(self)).sort_key(), sympy.S.One

    def _eval_subs(self, old: Expr, new: Expr) -> Expr:
        return substitute(self, {old: new}) if old.is_Symbol else self

    def _sympystr(self, printer: Any) -> str:
        return str(printer._print(self.args[0]))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return rf"\left({printer._print(self.args[0])}\right)" + (f"^{{{exp}}}" if exp else "")


# Max would pass each question about signs on to its argument.
Sealed._prop_handler = {"commutative": lambda _: True}


@lru_cache(maxsize=1 << 14)
def _symbols(expr: Expr) -> frozenset[Symbol]:
    return frozenset(expr.free_symbols)


@lru_cache(maxsize=1 << 14)
def _height(expr: Expr) -> int:
    if expr.is_Pow and expr.exp.is_Rational and abs(expr.exp) > _SEALED_DEGREE:
        # To find a polynomial's sign SymPy lists all its coefficients, so a high degree is as bad as depth.
        return _SEALED_HEIGHT
    return 1 + max(map(_height, expr.args), default=0)


def faithful(function: Any, arguments: Sequence[Expr]) -> Expr:
    """`function(*arguments)`, left as it stands where SymPy would decide by floats or leave the real numbers."""
    if function is sympy.Pow and arguments[0] is sympy.E:
        function, arguments = sympy.exp, arguments[1:]
    if function in COMPARING:
        evaluates = all(map(_is_simple, arguments))
    else:
        evaluates = function is not sympy.binomial or (arguments[0].is_Rational and arguments[1].is_Integer)
    if evaluates:
        check_roots(function, arguments)
        result = rebuild(function, arguments)
        if not _leaves_reals(result) or any(map(_leaves_reals, arguments)):
            return result
    if function in (sympy.Min, sympy.Max):
        return extreme(function, arguments)
    return function(*arguments, evaluate=False)


def extreme(function: Any, arguments: Sequence[Expr]) -> Expr:
    """Min or Max as it stands. Even with evaluate=False, SymPy would refuse an argument that is never real."""
    distinct = frozenset(arguments)
    if len(distinct) == 1:
        return arguments[0]
    extreme = Expr.__new__(function, *sympy.ordered(distinct))
    extreme._argset = distinct
    return extreme


@lru_cache(maxsize=1 << 14)
def _leaves_reals(expr: Expr) -> bool:
    return expr in _NOT_REAL or expr.func in _NOT_REAL or any(map(_leaves_reals, expr.args))


def _is_simple(expr: Expr) -> bool:
    """Whether `expr` is a short polynomial with rational coefficients, whose sign SymPy finds exactly or not at all."""
    return count_parts(expr) <= 20 and all(
        part.is_Symbol or part.is_Rational or part.is_Add or part.is_Mul for part in sympy.preorder_traversal(expr)
    )


@lru_cache(maxsize=1 << 14)
def count_parts(expr: Expr) -> int:
    return 1 + sum(map(count_parts, expr.args))


def substitute(expr: Expr, values: Mapping[Symbol, Expr]) -> Expr:
    """`expr` with all the symbols replaced at once. `Builder.substitute` also keeps the guards."""
    if expr.is_Symbol:
        return values.get(expr, expr)
    if not expr.free_symbols & values.keys():
        return expr
    return faithful(expr.func, [substitute(argument, values) for argument in expr.args])


def expand_names(expr: Expr) -> Expr:
    """`expr` with n, Q, S, c0 and p0 replaced by their definitions."""
    return substitute(expr, DEFINITIONS)


def as_expression(value: object) -> Expr:
    """A number, a formula, a quantity or a user's SymPy expression, in our symbols. Text is read only as a number."""
    if hasattr(value, "_sympy_") and not isinstance(value, Fraction):
        return value._sympy_()
    if isinstance(value, float) and math.isfinite(value):
        return _as_fraction(sympy.Float(value))
    if not isinstance(value, sympy.Basic):
        return sympy.Rational(*rational("a value", value).as_integer_ratio())
    if not isinstance(value, Expr):
        raise InputError(f"{brief(value)} is not an expression")
    # A user's Symbol("m") differs from our integer m in SymPy's eyes, so symbols are matched by name.
    plain = {symbol for symbol in value.free_symbols if type(symbol) is Symbol}
    ours = {symbol: our_symbol(symbol, beside=plain) for symbol in plain}
    return value.xreplace(ours | {number: _as_fraction(number) for number in value.atoms(sympy.Float)})


def _as_fraction(number: sympy.Float) -> Expr:
    """The fraction that was meant, since Python makes 4/3 a float. One such as math.sqrt(2) stays a float."""
    decimal = rational("a value", float(number))
    for meant in (decimal.limit_denominator(10**4), Fraction(f"{float(number):.11e}")):
        if abs(meant - decimal) <= abs(decimal) / 2**50:
            return sympy.Rational(meant.numerator, meant.denominator)
    return number
