"""What is known in one case of a proof, and the value and signs that a term has there."""

import re
from collections.abc import Mapping
from copy import copy
from functools import reduce
from typing import NamedTuple, Self

from flint import fmpq

from transbound.proofs.kernel import terms
from transbound.proofs.kernel.algebra import MAX_DEGREE, ONE, Ratio, Ring
from transbound.proofs.kernel.terms import ANY, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO, Rejected, Signs, Term

MAX_DEPTH = 150
_NUMBER = re.compile(r"-?[0-9]{1,20000}(/[1-9][0-9]{0,20000})?")


class Known(NamedTuple):
    value: Ratio
    signs: Signs


class Unproved(Rejected):
    """`term` is not known to have one of `signs`. With no signs, it is the difference that decides a maximum."""

    def __init__(self, what: str, term: Term, signs: Signs | None) -> None:
        super().__init__(f"{what} is not established")
        self.what, self.term, self.signs = what, term, signs


class Context:
    def __init__(self, ring: Ring, names: Mapping[str, Term]) -> None:
        self.ring, self.names = ring, names
        self.absurd = False
        self._facts: dict[str, Signs] = {}
        self._named: dict[str, Known] = {}

    def fork(self) -> Self:
        other = copy(self)
        other._facts, other._named = dict(self._facts), {}
        return other

    def learn(self, value: Ratio, signs: Signs) -> None:
        key, scale = value.key
        self._facts[key] = terms.signs_of_product(signs & self.recall(value), scale)
        self.absurd |= not self._facts[key]
        self._named = {}

    def recall(self, value: Ratio) -> Signs:
        if value.top.is_zero():
            return ZERO
        if value.top.is_constant() and value.bottom.is_one():
            return POSITIVE if value.top.leading_coefficient() > 0 else NEGATIVE
        key, scale = value.key
        self.ring.charge(len(key) // 16)
        if key not in self._facts and self.ring.is_constant(value):
            self._facts[key] = terms.signs_of_product(self.ring.signs_of_constant(value), scale)
        return terms.signs_of_product(self._facts.get(key, ANY), scale)

    def require(self, what: str, term: Term, signs: Signs, depth: int = 0) -> Known:
        known = self.evaluate(term, depth)
        if not known.signs <= signs:
            raise Unproved(what, term, signs)
        return known

    def evaluate(self, term: Term, depth: int = 0) -> Known:
        """Succeeds only if the term has a value. Its signs are those that both its form and the facts allow."""
        self.ring.charge(10)
        if depth > MAX_DEPTH:
            raise Rejected("a term is nested too deeply")
        value, signs = self._leaf(term, depth + 1) if isinstance(term, str) else self._compound(term, depth + 1)
        return Known(value, signs & self.recall(value))

    def _leaf(self, text: str, depth: int) -> Known:
        if text in self.ring.variables:
            return Known(self.ring.variables[text], ANY)
        if _NUMBER.fullmatch(text):
            return Known(Ratio(ONE * fmpq(text)), ANY)
        if text not in self._named:
            self._named[text] = self.evaluate(self.names[text], depth)
        return self._named[text]

    def _compound(self, term: Term, depth: int) -> Known:
        match term:
            case ("+", *parts):
                values, signs = zip(*[self.evaluate(part, depth) for part in parts], strict=True)
                return Known(reduce(self._add, values), reduce(terms.signs_of_sum, signs))
            case ("*", *parts):
                values, signs = zip(*[self.evaluate(part, depth) for part in parts], strict=True)
                return Known(reduce(self._multiply, values), reduce(terms.signs_of_product, signs))
            case ("^", a, k):
                exponent = terms.small_integer(k, -MAX_DEGREE, MAX_DEGREE)
                base = self.require("that a denominator is not 0", a, NONZERO if exponent < 0 else ANY, depth)
                return Known(base.value**exponent, frozenset(sign ** abs(exponent) for sign in base.signs))
            case ("root", a, k):
                radicand = self.require("that a radicand is at least 0", a, NONNEGATIVE, depth)
                return Known(
                    self.ring.atom("root", radicand.value, terms.small_integer(k, 2, MAX_DEGREE)), radicand.signs
                )
            case ("log", a):
                argument = self.require("that a logarithm's argument is positive", a, POSITIVE, depth).value
                return Known(self.ring.atom("log", argument), self.recall(argument + Ratio(-ONE)))
            case ("exp", a):
                return Known(self.ring.atom("exp", self.evaluate(a, depth).value), POSITIVE)
            case ("floor", a):
                return Known(self.ring.atom("floor", self.evaluate(a, depth).value), ANY)
            case ("nonnegative", a):
                return self.require("that a term is at least 0", a, NONNEGATIVE, depth)
            case ("pi",):
                return Known(self.ring.atom("pi", Ratio(ONE)), POSITIVE)
            case ("max", a, b):
                first, second = self.evaluate(a, depth), self.evaluate(b, depth)
                order = self.recall(first.value + Ratio(-ONE) * second.value)
                if order <= NONNEGATIVE or order <= NEGATIVE:
                    return first if order <= NONNEGATIVE else second
                raise Unproved("which argument of a min, max or abs counts", terms.minus(a, b), None)
        raise Rejected("a term is malformed")

    def _add(self, a: Ratio, b: Ratio) -> Ratio:
        self.ring.charge((len(a.top) * len(b.bottom) + len(b.top) * len(a.bottom)) // 16)
        return a + b

    def _multiply(self, a: Ratio, b: Ratio) -> Ratio:
        self.ring.charge(len(a.top) * len(b.top) + len(a.bottom) * len(b.bottom))
        return a * b
