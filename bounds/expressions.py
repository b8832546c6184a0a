"""Building SymPy expressions safely: no number of astronomical length, and our conventions at zero."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import sympy
from sympy import Expr, Symbol

from transbound.bounds.symbols import DEFINITIONS, symbol_named
from transbound.common.errors import InputError, LimitError, brief
from transbound.common.values import rational

MAX_EXACT_BITS = 1 << 18


def rebuild(function: Any, arguments: Sequence[Expr]) -> Expr:
    """`function(*arguments)`, refused where SymPy would set out to compute a number of astronomical length."""
    if _bits_needed(function, arguments) > MAX_EXACT_BITS:
        raise LimitError(f"a number in the expression would have more than {MAX_EXACT_BITS * 3 // 10:,} digits")
    if function is sympy.Mul and 0 in arguments and _LOG_OF_ZERO in arguments:
        return sympy.S.Zero
    if function is sympy.log and arguments[0] == 0:
        return _LOG_OF_ZERO
    return function(*arguments)


_LOG_OF_ZERO = sympy.log(0, evaluate=False)


def _bits_needed(function: Any, arguments: Sequence[Expr]) -> Any:
    if function is sympy.Pow and arguments[1].is_Rational:
        # SymPy distributes a power over a product, and so reaches the numbers inside it.
        numbers = [factor.as_base_exp() for factor in sympy.Mul.make_args(arguments[0])]
        return abs(arguments[1]) * sum(_bits(base) * abs(power) for base, power in numbers if power.is_Rational)
    if function is sympy.exp:
        # exp(a ln b) becomes b^a.
        terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(arguments[0])]
        return sum(abs(c) * _bits(rest.args[0].as_coeff_Mul()[0]) for c, rest in terms if isinstance(rest, sympy.log))
    if function in (sympy.factorial, sympy.gamma) and arguments[0].is_Rational:
        return abs(arguments[0]) * _bits(arguments[0])
    if function is sympy.binomial and all(argument.is_Rational for argument in arguments):
        top, chosen = arguments
        return (min(abs(chosen), abs(top - chosen)) if top.is_Integer and chosen.is_Integer else abs(top)) * _bits(top)
    if function in (sympy.Mul, sympy.Add):
        return sum(_bits(argument.as_coeff_Mul()[0]) for argument in arguments)
    return 0


def _bits(number: Expr) -> int:
    return int(max(abs(number.p), number.q) - 1).bit_length() if number.is_Rational else 0


def substitute(expr: Expr, values: Mapping[Symbol, Expr]) -> Expr:
    """`expr` with all the symbols replaced at once."""
    if expr.is_Symbol:
        return values.get(expr, expr)
    if not expr.free_symbols & values.keys():
        return expr
    return rebuild(expr.func, [substitute(argument, values) for argument in expr.args])


def expand_names(expr: Expr) -> Expr:
    """`expr` with n, Q, S, c0 and p0 replaced by their definitions."""
    return substitute(expr, DEFINITIONS)


def as_expression(value: object) -> Expr:
    """A number, a formula, a quantity or a user's SymPy expression, in our symbols. Text is read only as a number."""
    if hasattr(value, "_sympy_") and not isinstance(value, Fraction):
        return value._sympy_()
    if not isinstance(value, sympy.Basic):
        return sympy.Rational(*rational("a value", value).as_integer_ratio())
    if not isinstance(value, Expr):
        raise InputError(f"{brief(value)} is not an expression")
    # A user's Symbol("m") differs from our integer m in SymPy's eyes, so symbols are matched by name.
    ours = {symbol: symbol_named(symbol.name) for symbol in value.free_symbols if type(symbol) is Symbol}
    return value.xreplace(ours | {number: _as_fraction(number) for number in value.atoms(sympy.Float)})


def _as_fraction(number: sympy.Float) -> Expr:
    """The fraction that was meant: Python has made 4/3 a float before SymPy sees it."""
    decimal = rational("a value", float(number))
    simple = decimal.limit_denominator(10**6)
    meant = simple if abs(simple - decimal) <= abs(decimal) / 2**50 else decimal
    return sympy.Rational(meant.numerator, meant.denominator)
