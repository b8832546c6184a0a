"""Refusing an operation before SymPy sets out to compute a number of astronomical length."""

import math
from collections.abc import Sequence
from typing import Any

import sympy
from sympy import Expr

from transbound.common.errors import LimitError

MAX_EXACT_BITS = 1 << 18
MAX_RADICAND_BITS = 1 << 11


def rebuild(function: Any, arguments: Sequence[Expr]) -> Expr:
    """`function(*arguments)`, refused where SymPy would set out to compute a number of astronomical length."""
    if _bits_needed(function, arguments) > MAX_EXACT_BITS:
        raise LimitError(f"a number in the expression would have more than {MAX_EXACT_BITS * 3 // 10:,} digits")
    if function is sympy.Mul and 0 in arguments and LOG_OF_ZERO in arguments:
        return sympy.S.Zero
    if function is sympy.log and arguments[0] == 0:
        return LOG_OF_ZERO
    return function(*arguments)


LOG_OF_ZERO = sympy.log(0, evaluate=False)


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


def check_roots(function: Any, arguments: Sequence[Expr]) -> None:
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
