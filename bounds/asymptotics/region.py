"""A set of values of the fixed parameters: the signs that it settles, how it splits, and points inside it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from random import Random

import sympy
from sympy import Expr, Rational, Symbol

from transbound.bounds.asymptotics.linear import ONE, Constraint, feasible, linear_form, number_sign, projection
from transbound.bounds.asymptotics.outcomes import Split, Undecided
from transbound.bounds.backends.tree import Undefined
from transbound.bounds.expressions import expand_names, substitute
from transbound.bounds.printing import to_text
from transbound.common.work import check_deadline

Signs = frozenset[int]
ANY, POSITIVE, NONNEGATIVE = frozenset({-1, 0, 1}), frozenset({1}), frozenset({0, 1})

_REWRITINGS = 5
_PLAIN_ATTEMPTS, _ATTEMPTS = 10, 80


@dataclass(frozen=True)
class Region:
    constraints: tuple[Constraint, ...]
    fixed: Mapping[Symbol, Expr] = field(default_factory=dict)
    """The parameters that an equality has removed."""
    path: tuple[tuple[Expr, int], ...] = ()
    """The splits that led here, each with the sign taken."""
    _known: dict[tuple[Expr, int], Signs] = field(default_factory=dict, compare=False)

    def sign(self, expr: Expr) -> int:
        """The sign throughout the region. Raises `Split` where there may be more than one."""
        expr = expand_names(expr)
        signs = self.signs(expr)
        return next(iter(signs)) if len(signs) == 1 else self._settle(expr)

    def signs(self, expr: Expr, effort: int = _REWRITINGS) -> Signs:
        """Every sign that the expression takes where it is defined, and perhaps more."""
        if not expr.free_symbols:
            return frozenset({number_sign(expr)})
        if (expr, effort) not in self._known:
            check_deadline()
            signs = self._by_form(expr, effort)
            if len(signs) > 1:
                signs = frozenset(sign for sign in signs if feasible([*self._near(expr), *_having(expr, sign)]))
            for other in self._rewritten(expr) if len(signs) > 1 and expr.is_Add and effort else ():
                if len(signs := signs & self.signs(other, effort - 1)) == 1:
                    break
            self._known[expr, effort] = signs
        return self._known[expr, effort]

    def _near(self, expr: Expr) -> list[Constraint]:
        """The constraints that bear on the expression, directly or through others."""
        symbols, count = set(expr.free_symbols), -1
        while count < len(symbols):
            count = len(symbols)
            near = [each for each in self.constraints if each.expr.free_symbols & symbols]
            symbols.update(*(each.expr.free_symbols for each in near))
        return near

    def _by_form(self, expr: Expr, effort: int) -> Signs:
        if expr.is_Symbol:
            return POSITIVE if expr.is_positive else NONNEGATIVE if expr.is_nonnegative else ANY
        if isinstance(expr, sympy.exp | sympy.cosh | sympy.erfc):
            return POSITIVE
        if isinstance(expr, sympy.log):
            return self.signs(expr.args[0] - 1, effort)
        if isinstance(expr, sympy.Sum | sympy.Piecewise):
            raise Undecided("a sum whose length varies has no expansion here")
        parts = [self.signs(argument, effort) for argument in expr.args]
        if expr.is_Pow:
            signs = parts[0] if expr.exp.is_odd else frozenset(map(abs, parts[0]))
            if not expr.exp.is_Rational and parts[0] != POSITIVE:
                return NONNEGATIVE if parts[0] <= NONNEGATIVE else ANY
            return (signs - {0} or ANY) if expr.exp.is_negative else signs
        if isinstance(expr, sympy.Abs):
            return frozenset(map(abs, parts[0]))
        if isinstance(expr, sympy.sinh | sympy.tanh | sympy.erf):
            return parts[0]
        if expr.is_Add or expr.is_Mul or isinstance(expr, sympy.Min | sympy.Max):
            signs = parts[0]
            for part in parts[1:]:
                signs = frozenset(sign for a, b in product(signs, part) for sign in _combined(expr, a, b))
            return signs
        if isinstance(expr, sympy.gamma | sympy.factorial) and parts[0] == POSITIVE:
            return POSITIVE
        return POSITIVE if expr.is_positive else NONNEGATIVE if expr.is_nonnegative else ANY

    def _rewritten(self, total: Expr) -> Iterator[Expr]:
        """Expressions whose signs include those of the sum."""
        if (factored := _factored(total)) != total:
            yield factored
        if total.has(sympy.log) and (joined := sympy.logcombine(total, force=True)).func is sympy.log:
            yield joined
        for extreme in sorted(total.atoms(sympy.Min, sympy.Max), key=str)[:1]:
            excess = Symbol(f"<{extreme}>", nonnegative=True) * (1 if isinstance(extreme, sympy.Max) else -1)
            yield from (total.xreplace({extreme: argument + excess}) for argument in extreme.args)
        ranges = {symbol: projection(self._near(symbol), symbol) for symbol in total.free_symbols}
        if shifts := {s: x for s, span in ranges.items() if (x := _from_ends(s, span)) is not None}:
            top, bottom = sympy.together(total.xreplace(shifts)).as_numer_denom()
            yield sympy.expand(top) / bottom

    def _settle(self, expr: Expr) -> int:
        """Splits on the simplest part whose sign is open."""
        if isinstance(expr, sympy.log):
            return self.sign(expr.args[0] - 1)
        one_sided = expr.is_Add and not {-1, 1} <= set().union(*map(self.signs, expr.args))
        if one_sided or expr.is_Mul or expr.is_Pow or isinstance(expr, sympy.Min | sympy.Max | sympy.Abs):
            parts = [expr.base] if expr.is_Pow else expr.args
            signs = [self.sign(part) for part in parts]
            stand_ins = [sign * Symbol(f"<{i}>", positive=True) for i, sign in enumerate(signs)]
            if expr.is_Pow and not signs[0] and self.sign(expr.exp) < 0:
                raise Undefined("division by zero")
            return self.sign(expr.func(*stand_ins, *expr.args[len(parts) :]))
        if expr.is_Add and not (factored := _factored(expr)).is_Add:
            return self.sign(factored)
        if len(expr.free_symbols) == 1 and not all(key.is_Symbol or key == 1 for key in linear_form(expr)):
            (symbol,) = expr.free_symbols
            roots = sympy.solveset(expr, symbol, sympy.S.Reals)
            continuous = not expr.has(sympy.floor, sympy.ceiling) and not sympy.denom(sympy.together(expr)).has(symbol)
            if continuous and (isinstance(roots, sympy.FiniteSet) or roots is sympy.EmptySet):
                for root in roots:
                    self.sign(symbol - root)
                # Between two roots the sign does not change.
                return number_sign(substitute(expr, self.sample({symbol}, 0)))
        raise Split(expr)

    def split(self, on: Expr) -> Iterator["Region"]:
        """The parts in which `on` is negative, zero and positive, without those shown to be empty."""
        for sign in sorted(self.signs(on)):
            path = (*self.path, (on, sign))
            if sign:
                yield Region((*self.constraints, *_having(on, sign)), self.fixed, path)
                continue
            for value in _solutions(on):
                with suppress(Undefined):
                    constraints = tuple(Constraint(substitute(e, value), strict) for e, strict in self.constraints)
                    if feasible(constraints):
                        fixed = {symbol: substitute(each, value) for symbol, each in self.fixed.items()} | value
                        yield Region(tuple(each for each in constraints if each.expr.free_symbols), fixed, path)

    def sample(self, symbols: set[Symbol], seed: int) -> dict[Symbol, Expr]:
        """A point of the region, with a value for each of `symbols`."""
        random = Random(seed)
        unknowns = symbols.union(*(x.free_symbols for x in (*self.fixed.values(), *(c.expr for c in self.constraints))))
        for attempt in range(_ATTEMPTS):
            constraints, point = list(self.constraints), {}
            with suppress(Undefined):
                for symbol in sympy.ordered(unknowns - self.fixed.keys()):
                    near = Region(tuple(constraints))._near(symbol)
                    # A projection misses what a product such as a*p demands, so later attempts vary the scale.
                    scale = Rational(2) ** random.randint(-5, 2) if attempt >= _PLAIN_ATTEMPTS else ONE
                    point[symbol] = _inside(projection(near, symbol), bool(symbol.is_integer), random, scale)
                    constraints = [Constraint(substitute(e, point), strict) for e, strict in constraints]
                point |= {symbol: substitute(value, point) for symbol, value in self.fixed.items()}
                if feasible(constraints):
                    return point
        raise Undecided("no values of the parameters were found for one of the cases")


def _having(expr: Expr, sign: int) -> list[Constraint]:
    if not sign:
        return [Constraint(expr, False), Constraint(-expr, False)]
    whole = expr.as_content_primitive()[1] if expr.is_polynomial() else expr
    return [Constraint(sign * whole - 1, False) if whole.is_integer else Constraint(sign * expr, True)]


def _from_ends(symbol: Symbol, span: sympy.Set) -> Expr | None:
    """The symbol in terms of new ones, whose signs alone keep it in the span."""
    if not isinstance(span, sympy.Interval) or not span.inf.is_finite or (span.inf, span.sup) == (0, sympy.oo):
        return None
    above, below = (
        Symbol(f"<{symbol} {name}>", **{"positive" if is_open else "nonnegative": True})
        for name, is_open in (("above", span.left_open), ("below", span.right_open))
    )
    return (span.inf * below + span.sup * above) / (above + below) if span.sup.is_finite else span.inf + above


def _combined(operation: Expr, a: int, b: int) -> Signs:
    if operation.is_Add:
        return ANY if a * b < 0 else frozenset({a or b})
    return frozenset({a * b if operation.is_Mul else max(a, b) if isinstance(operation, sympy.Max) else min(a, b)})


def _factored(total: Expr) -> Expr:
    if total.is_polynomial() and all(key.is_Symbol or key == ONE for key in linear_form(total)):
        return total
    top, bottom = sympy.together(total).as_numer_denom()
    top = sympy.factor(top) if top.is_polynomial() else sympy.factor_terms(sympy.expand(top, log=False))
    number, rest = (top / bottom).as_coeff_Mul()
    return total if rest.is_Add and sympy.expand(number * rest - total) == 0 and rest.is_polynomial() else top / bottom


def _solutions(expr: Expr) -> list[dict[Symbol, Expr]]:
    """The zeros of `expr`, solved for a parameter in which it is linear."""
    for symbol in sorted(expr.free_symbols, key=lambda s: (bool(s.is_integer), s.name)):
        slope = sympy.diff(expr, symbol)
        if not slope.has(symbol) and (slope.is_positive or slope.is_negative):
            value = sympy.expand(symbol - expr / slope)
            return [] if symbol.is_integer and value.is_integer is False else [{symbol: value}]
    raise Undecided(f"the answer depends on the sign of {to_text(expr)}; give its parameters values in the regime")


def _inside(span: sympy.Set, integer: bool, random: Random, scale: Expr) -> Expr:
    if span is sympy.EmptySet:
        raise Undefined("no value is left")
    low, high, share = span.inf, span.sup, Rational(random.randint(5, 15), 19)
    if low.is_finite and high.is_finite:
        value = low + min(scale, ONE) * share * (high - low)
    else:
        step = 4 * scale * share * random.choice((1, 2))
        value = low + step if low.is_finite else high - step if high.is_finite else step
    return sympy.floor(value + sympy.S.Half) if integer else value
