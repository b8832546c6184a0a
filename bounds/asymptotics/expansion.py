"""An expression as a series, function by function."""

from collections.abc import Mapping, Sequence
from functools import reduce

import sympy
from sympy import Expr, Symbol

from transbound.bounds.asymptotics.linear import number_sign
from transbound.bounds.asymptotics.outcomes import TooShort, Undecided
from transbound.bounds.asymptotics.scale import UNIT, Atom, Monomial, Scale
from transbound.bounds.asymptotics.series import ONE, Algebra, Series, constant, written
from transbound.bounds.backends.tree import Undefined
from transbound.bounds.expressions import expand_names, extreme
from transbound.bounds.printing import to_text

HALF = sympy.S.Half

_ENOUGH_FOR_AN_EXPONENT = 4


class Expansion(Algebra):
    def __init__(self, scale: Scale, length: int, variables: Mapping[Symbol, Series], known: Sequence[Expr]) -> None:
        """`known` are differences that the regime says are not negative."""
        super().__init__(scale, length)
        self._variables, self._nonnegative = set(variables), known
        self._series: dict[Expr, Series] = dict(variables)

    def __call__(self, expr: Expr) -> Series:
        if expr not in self._series:
            self._series[expr] = self._expand(expr)
        return self._series[expr]

    def sign_of(self, expr: Expr) -> int | None:
        """The sign in the end, or None if the regime does not settle it."""
        series = self(expr)
        top = {each: series.terms[each] for each in self.scale.largest(series.terms)}
        return None if {1, -1} <= set(map(self.sign, top.values())) else self.common_sign(self.leading(series))

    def _expand(self, expr: Expr) -> Series:
        if not expr.free_symbols & self._variables:
            self._require_real(expand_names(expr))
            return constant(expr) if expr.free_symbols or number_sign(expr) else Series()
        if expr.is_Add:
            return self.add(*map(self, expr.args))
        if expr.is_Mul:
            return self._product(expr)
        if expr.is_Pow:
            base, exponent = expr.args
            if exponent.free_symbols & self._variables:
                return self._moving_power(base, exponent)
            return self.power(self(base), exponent)
        if isinstance(expr, sympy.Min | sympy.Max):
            return self._extreme(expr)
        if isinstance(expr, sympy.Sum):
            raise Undecided("a sum whose length or terms vary has no expansion here")
        if isinstance(expr, sympy.binomial):
            return self._binomial(*expr.args)
        return self._function(expr, expr.args[0])

    def _require_real(self, fixed: Expr) -> None:
        """Splits off the values of the parameters at which a constant has no value."""
        for part in sympy.postorder_traversal(fixed):
            if isinstance(part, sympy.log):
                barred = {-1, 0}
            elif part.is_Pow:
                barred = ({0} if part.exp.is_negative else set()) | (set() if part.exp.is_integer else {-1})
            else:
                continue
            if barred & self.scale.region.signs(part.args[0]) and self.sign(part.args[0]) in barred:
                raise Undefined(f"{to_text(part)} is not a real number")

    def _product(self, expr: Expr) -> Series:
        """The exponents of the factors are added first, since they may cancel."""
        fixed, moving = expr.as_independent(*self._variables, as_Add=False)
        factors, exponent = [], sympy.S.Zero
        for factor in sympy.Mul.make_args(moving):
            base, power = factor.as_base_exp()
            if power.has(*self._variables) and self._settled_sign(base) > 0:
                exponent += power * sympy.log(base)
            elif isinstance(factor, sympy.binomial) and self._both_parts_grow(*factor.args):
                main, tail = self._log_binomial(*factor.args)
                exponent += main
                factors.append(self.exp(tail))
            else:
                factors.append(self(factor))
        if exponent != 0:
            spread = sympy.expand_mul(sympy.expand_log(exponent)) if exponent.has(sympy.log) else exponent
            factors.append(self._exponential(min(exponent, spread, key=sympy.count_ops)))
        return reduce(self.multiply, map(self.gathered, factors) if factors[1:] else factors, self(fixed))

    def _function(self, expr: Expr, x: Expr) -> Series:
        match expr.func:
            case sympy.exp:
                return self._exponential(x)
            case sympy.log:
                return self._logarithm(x)
            case sympy.Abs:
                return self(x).times(self._settled_sign(x) * ONE) if self._settled_sign(x) else Series()
            case sympy.floor:
                return self._floor(x)
            case sympy.ceiling:
                return self._floor(-x).times(-ONE)
            case sympy.factorial:
                return self._gamma(x + 1)
            case sympy.gamma:
                return self._gamma(x)
            case sympy.cosh | sympy.sinh | sympy.tanh:
                return self(expr.rewrite(sympy.exp))
            case sympy.erfc:
                return self._erfc(x)
            case sympy.erf:
                return self.add(constant(ONE), self._erfc(x).times(-ONE))
        raise Undecided(f"{expr.func.__name__} has no expansion here")

    def _settled_sign(self, expr: Expr) -> int:
        sign = 1 if self._is_stated(expr) else -1 if self._is_stated(-expr) else self.sign_of(expr)
        if sign is None:
            raise Undecided(f"the regime does not settle the sign of {to_text(expr)}")
        return sign

    def _is_stated(self, difference: Expr) -> bool:
        ratios = (sympy.cancel(difference / known) for known in self._nonnegative if known != 0)
        return any(ratio.is_Rational and ratio > 0 for ratio in ratios)

    def _moving_power(self, base: Expr, exponent: Expr) -> Series:
        sign = self._settled_sign(base)
        if sign < 0:
            raise Undecided("a power of a negative number has no steady sign")
        if not sign:
            return self.power(Series(), self._settled_sign(exponent) * ONE)
        return self._exponential(exponent * sympy.log(base))

    def _exponential(self, x: Expr) -> Series:
        try:
            return self.exp(self(x))
        except TooShort:
            # With a parameter in a power, each further term would bring cases of its own.
            in_powers = any(power.exp.free_symbols for power in x.atoms(sympy.Pow))
            if self.length < (2 if in_powers else _ENOUGH_FOR_AN_EXPONENT):
                raise
        # The terms that do not vanish may never end, as in m^2/(u + 1). The exponent then stays whole.
        c, order, _ = self.factored(self(x))
        if not self.scale.vanishes(order**-1) and self.scale.bounded(order):
            raise TooShort(f"{to_text(x)} cannot be expanded as far as its vanishing terms")
        sign = self.sign(c) * ONE
        size = sign * self._without_losers(x)
        whole = Atom(sympy.exp(size, evaluate=False), exponent=Monomial.of(Atom(size, pieces=(order,))))
        return Series({Monomial.of(whole) ** sign: ONE})

    def _logarithm(self, x: Expr) -> Series:
        """Of a factorial, only the logarithm need be expanded, which takes fewer terms."""
        if isinstance(x, sympy.binomial) and self._both_parts_grow(*x.args):
            main, tail = self._log_binomial(*x.args)
            return self.add(self(main), tail)
        if isinstance(x, sympy.factorial) and self._direction(x.args[0]) > 0:
            return self._log_gamma(x.args[0] + 1)
        return self(x.args[0]) if isinstance(x, sympy.exp) else self.log(self(x))

    def _contenders(self, expr: Expr) -> list[Expr]:
        """The arguments of a minimum or a maximum that the regime does not rule out."""
        direction = 1 if isinstance(expr, sympy.Max) else -1
        kept: list[Expr] = []
        for each in expr.args:
            if not any(self._at_least(direction * (other - each)) for other in kept):
                kept = [*(other for other in kept if not self._at_least(direction * (each - other))), each]
        return kept

    def _without_losers(self, expr: Expr) -> Expr:
        return expr.replace(
            lambda part: isinstance(part, sympy.Min | sympy.Max) and part.has(*self._variables),
            lambda part: extreme(part.func, self._contenders(part)),
        )

    def _extreme(self, expr: Expr) -> Series:
        try:
            kept = self._contenders(expr)
        except TooShort:
            # Whichever is the smallest, it is within their differences of the first.
            gaps = [self(other - expr.args[0]) for other in expr.args[1:]]
            return self.add(self(expr.args[0]), *(Series({}, (*gap.terms, *gap.errors)) for gap in gaps))
        if len(kept) == 1:
            return self(kept[0])
        parts = [self.factored(self(each)) for each in kept]
        if any(self.sign(c) <= 0 for c, _, _ in parts):
            raise Undecided(f"the regime does not settle {to_text(expr)}")
        whole = extreme(expr.func, [c * monomial.expr for c, monomial, _ in parts])
        atom = Monomial.of(Atom(whole, pieces=tuple(monomial for _, monomial, _ in parts)))
        return Series({atom: ONE}, tuple(atom * each for *_, small in parts for each in (*small.terms, *small.errors)))

    def _at_least(self, difference: Expr) -> bool:
        if self._is_stated(difference) or self._is_stated(-difference):
            return self._is_stated(difference)
        series = self(difference)
        for coefficient in (expand_names(series.terms[each]) for each in self.scale.largest(series.terms)):
            # Cases along such a boundary would say less than the minimum itself does.
            is_intricate = len(coefficient.free_symbols) > 2 and not coefficient.is_rational_function()
            if is_intricate and self.scale.region.signs(coefficient) >= {-1, 1}:
                return False
        return self.sign_of(difference) in (0, 1)

    def _direction(self, x: Expr) -> int:
        """1 or -1 if x tends to that infinity, and 0 if it has a finite limit."""
        series = self(x)
        if all(each == UNIT or self.scale.vanishes(each) for each in (*series.terms, *series.errors)):
            return 0
        c, monomial, _ = self.factored(series)
        if self.scale.vanishes(monomial**-1):
            return self.sign(c)
        if monomial == UNIT or self.scale.vanishes(monomial):
            return 0
        raise Undecided(f"the regime gives {to_text(x)} no limit")

    def _floor(self, x: Expr) -> Series:
        if not all(each == UNIT or self.scale.vanishes(each) for each in (*self(x).terms, *self(x).errors)):
            return self.add(self(x), Series({}, (UNIT,)))
        level = self.parted(self(x))[1]
        if expand_names(level).free_symbols:
            raise Undecided(f"rounding {to_text(x)} needs values for its parameters")
        whole = sympy.floor(expand_names(level))
        if self.sign(level - whole):
            return constant(whole)
        return constant(whole - 1 if self._settled_sign(x - level) < 0 else whole)

    def _stirling_tail(self, x: Expr) -> Series:
        def coefficient(k: int) -> Expr:
            return sympy.bernoulli(k + 1) / (k * (k + 1)) if k % 2 else sympy.S.Zero

        return self.taylor(coefficient, self.power(self(x), -ONE))

    def _log_gamma(self, x: Expr) -> Series:
        return self.add(self((x - HALF) * sympy.log(x) - x + sympy.log(2 * sympy.pi) / 2), self._stirling_tail(x))

    def _both_parts_grow(self, top: Expr, chosen: Expr) -> bool:
        return self._direction(chosen) > 0 and self._direction(top - chosen) > 0

    def _log_binomial(self, top: Expr, chosen: Expr) -> tuple[Expr, Series]:
        """Stirling's formula as an entropy, in which nothing cancels, and what it leaves out."""
        parts = (chosen, top - chosen)
        entropy = -sum(part * sympy.log(part / top) for part in parts)
        tail = self.add(self._stirling_tail(top), *(self._stirling_tail(part).times(-ONE) for part in parts))
        return entropy + sympy.log(top / (2 * sympy.pi * sympy.Mul(*parts))) / 2, tail

    def _gamma(self, x: Expr) -> Series:
        direction = self._direction(x)
        if direction > 0:
            return self.exp(self._log_gamma(x))
        _, level, small = self.parted(self(x))
        if direction < 0 or self.sign(level) < 0:
            raise Undecided("the factorial of a negative number has no expansion here")
        if not self.sign(level):
            return self.multiply(self._gamma(x + 1), self.power(self(x), -ONE))
        return Series({UNIT: sympy.factorial(level - 1)}, (*small.terms, *small.errors))

    def _binomial(self, top: Expr, chosen: Expr) -> Series:
        if top.is_integer and chosen.is_integer and self._settled_sign(top - chosen) < 0:
            if self._settled_sign(top) < 0:
                raise Undefined("a binomial coefficient of a negative number")
            return Series()
        if self._both_parts_grow(top, chosen):
            return self._product(sympy.binomial(top, chosen, evaluate=False))
        below = self.multiply(self._gamma(chosen + 1), self._gamma(top - chosen + 1))
        return self.multiply(self._gamma(top + 1), self.power(below, -ONE))

    def _erfc(self, x: Expr) -> Series:
        direction = self._direction(x)
        if direction < 0:
            return self.add(constant(2 * ONE), self._erfc(-x).times(-ONE))
        if direction > 0:
            tail = self.taylor(lambda k: sympy.factorial2(2 * k - 1) * (-HALF) ** k, self(x**-2))
            return self.multiply(self(sympy.exp(-(x**2)) / (x * sympy.sqrt(sympy.pi))), tail)
        large, level, small = self.parted(self(x))
        if large:
            raise Undecided(f"the regime gives {to_text(written(large))} no limit")
        t = sympy.Dummy(real=True)
        return self.taylor(lambda k: sympy.erfc(t).diff(t, k).subs(t, level) / sympy.factorial(k), small)
