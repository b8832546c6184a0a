"""Building SymPy expressions safely: no number of astronomical length, and our conventions at zero."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy
from sympy import Expr, Symbol
from sympy.printing.precedence import precedence

from transbound.bounds.symbols import DEFINITIONS, our_symbol
from transbound.common.errors import InputError, LimitError, brief
from transbound.common.values import rational

MAX_EXACT_BITS = 1 << 18
MAX_RADICAND_BITS = 1 << 11
MAX_PARTS = 20_000

_SEALED_HEIGHT = 16
_SEALED_DEGREE = 256

COMPARING = (sympy.Min, sympy.Max, sympy.Abs, sympy.floor, sympy.ceiling)
_NOT_REAL = {sympy.I, sympy.zoo, sympy.nan, sympy.oo, -sympy.oo, sympy.re, sympy.im, sympy.arg, sympy.sign}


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
    if function is sympy.Pow:
        # SymPy distributes a power over a product, and so reaches the numbers inside it.
        powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(arguments[0])]
        return sum(_power_bits(base, power * arguments[1]) for base, power in powers)
    if function is sympy.exp:
        return _power_bits(sympy.E, arguments[0])
    if function in (sympy.factorial, sympy.gamma) and arguments[0].is_Rational:
        return abs(arguments[0]) * _bits(arguments[0])
    if function is sympy.binomial and all(argument.is_Rational for argument in arguments):
        top, chosen = arguments
        if top.is_Integer and chosen.is_Integer and top >= 0:
            return min(abs(chosen), abs(top - chosen)) * _bits(top)
        return max(abs(top), abs(chosen)) * (_bits(top) + 1)
    if function in (sympy.Mul, sympy.Add):
        return sum(_bits(argument.as_coeff_Mul()[0]) for argument in arguments)
    return 0


def _power_bits(base: Expr, exponent: Expr) -> Any:
    if base is sympy.E:
        # exp(a ln b) becomes b^a.
        products = [product.as_coeff_Mul() for product in exponent.atoms(sympy.Mul)]
        return sum(_power_bits(rest.args[0], c) for c, rest in products if isinstance(rest, sympy.log))
    content = base.primitive()[0] if base.is_Add else base.as_coeff_Mul()[0]
    whole = exponent.as_coeff_Add()[0]
    return abs(whole) * _bits(content) if whole.is_Rational else 0


def _bits(number: Expr) -> int:
    return int(max(abs(number.p), number.q) - 1).bit_length() if number.is_Rational else 0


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
        return self.class_key(), (0, ()), sympy.Integer(_parts(self)).sort_key(), sympy.S.One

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


def _check_roots(function: Any, arguments: Sequence[Expr]) -> None:
    """SymPy factors the numbers under a root, and may raise their primes to powers as high as the root's degree."""
    if function not in (sympy.Pow, sympy.Mul):
        return
    factors, outer = (arguments[:1], arguments[1]) if function is sympy.Pow else (arguments, 1)
    powers = [part.as_base_exp() for factor in factors for part in sympy.Mul.make_args(factor)]
    roots = [(base, power * outer) for base, power in powers if base.is_Rational and base]
    roots = [(base, power) for base, power in roots if power.is_Rational and not power.is_Integer]
    bits = sum(_bits(base) for base, _ in roots)
    if bits > MAX_RADICAND_BITS:
        raise LimitError(f"a number under a root has more than {MAX_RADICAND_BITS * 3 // 10} digits")
    for base, power in roots:
        shared = math.lcm(*(q.q for other, q in roots if math.gcd(base.p * base.q, other.p * other.q) > 1), power.q)
        if shared * bits > 8 * MAX_EXACT_BITS:
            counts = sympy.factorrat(abs(base), limit=1 << 15).values()
            if len({abs(count) for count in counts if math.gcd(count, power.q) == 1}) > 1:
                raise LimitError("a power of a number has too many digits in its exponent; round the exponent")


def _faithful(function: Any, arguments: Sequence[Expr]) -> Expr:
    """`function(*arguments)`, left as it stands where SymPy would decide by floats or leave the real numbers."""
    if function is sympy.Pow and arguments[0] is sympy.E:
        function, arguments = sympy.exp, arguments[1:]
    if function in COMPARING:
        evaluates = all(map(_is_simple, arguments))
    else:
        evaluates = function is not sympy.binomial or (arguments[0].is_Rational and arguments[1].is_Integer)
    if evaluates:
        _check_roots(function, arguments)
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
    return _parts(expr) <= 20 and all(
        part.is_Symbol or part.is_Rational or part.is_Add or part.is_Mul for part in sympy.preorder_traversal(expr)
    )


@lru_cache(maxsize=1 << 14)
def _parts(expr: Expr) -> int:
    return 1 + sum(map(_parts, expr.args))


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
        if logarithm in _needs(logarithm) and not (logarithm == _LOG_OF_ZERO and 0 in others):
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
        if sum(map(_parts, arguments)) > MAX_PARTS:
            raise LimitError(f"the expression has more than {MAX_PARTS:,} parts once its names are written out")
        if function is not sympy.Add:
            # The factors of a product stay in sight, for 0 ln 0.
            arguments = tuple(a if function is sympy.Mul and not a.is_Add else Sealed(a) for a in arguments)
        result = _faithful(function, arguments)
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


def substitute(expr: Expr, values: Mapping[Symbol, Expr]) -> Expr:
    """`expr` with all the symbols replaced at once. `Builder.substitute` also keeps the guards."""
    if expr.is_Symbol:
        return values.get(expr, expr)
    if not expr.free_symbols & values.keys():
        return expr
    return _faithful(expr.func, [substitute(argument, values) for argument in expr.args])


def expand_names(expr: Expr) -> Expr:
    """`expr` with n, Q, S, c0 and p0 replaced by their definitions."""
    return substitute(expr, DEFINITIONS)


def as_expression(value: object) -> Expr:
    """A number, a formula, a quantity or a user's SymPy expression, in our symbols. Text is read only as a number."""
    if hasattr(value, "_sympy_") and not isinstance(value, Fraction):
        return value._sympy_()
    if isinstance(value, str) and any(map(str.isalpha, value.replace("e", ""))):
        raise InputError(f"{brief(value)} is text; read it with formula(...), or write the whole claim as text")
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
