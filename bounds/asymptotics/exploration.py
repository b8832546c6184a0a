"""Asking one question of a regime, in every region of the parameters that has its own answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import sympy
from sympy import Expr

from transbound.bounds.asymptotics.expansion import Expansion
from transbound.bounds.asymptotics.outcomes import Contradiction, Split, TooShort, Undecided
from transbound.bounds.asymptotics.regime import Limit
from transbound.bounds.asymptotics.region import Region
from transbound.bounds.asymptotics.relations import Relation
from transbound.bounds.asymptotics.scale import Atom, Fact, Monomial, Scale
from transbound.bounds.asymptotics.series import ONE, Series, constant
from transbound.bounds.backends.tree import Undefined
from transbound.bounds.expressions import substitute
from transbound.common.work import check_deadline

Answer = TypeVar("Answer")

MAX_REGIONS = 400
_EXTRA_ORDERS = (0, 1, 3, 6, 12)


class Setting:
    """A regime within one region, in which expressions have series of a given length."""

    def __init__(self, limit: Limit, region: Region, length: int) -> None:
        self.limit, self.region, self.scale = limit, region, Scale(region)
        variables = {}
        for name, motion in limit.moving.items():
            size = Monomial.of(Atom(motion.size(name)))
            near = (
                {size: ONE}
                if motion.limit is sympy.oo
                else {**constant(motion.limit).terms, size**-1: motion.side * ONE}
            )
            variables[name] = Series(near)
        ordered = [self._here(right - left) for left, sign, right, _ in limit.relations if sign in ("<", "<=")]
        self.algebra = Expansion(self.scale, length, variables, ordered)
        for relation in limit.relations:
            self._assume(relation)

    def series(self, expr: Expr) -> Series:
        return self.algebra(self._here(self.limit.resolved(expr)))

    def _here(self, expr: Expr) -> Expr:
        return substitute(expr, self.region.fixed)

    def _assume(self, relation: Relation) -> None:
        left, right = self._here(relation.left), self._here(relation.right)
        if relation.operator != "<<":
            if relation.operator != "!=" and (right - left).free_symbols.isdisjoint(self.limit.moving):
                return
            sign = self.algebra.sign_of(right - left)
            if sign in {"<": (-1, 0), "<=": (-1,), "!=": (0,)}[relation.operator]:
                raise Contradiction(relation.stated)
            if sign is not None or relation.operator == "!=" or self.algebra.sign_of(left) != 1:
                return
        (a, small, _), (b, large, _) = (self.algebra.factored(self.algebra(side)) for side in (left, right))
        if a != 0:
            if b == 0 or (relation.operator == "<<" and self.scale.bounded(large / small)):
                raise Contradiction(relation.stated)
            if not self.scale.vanishes(small / large):
                self.scale.assume(Fact(large / small, relation.operator == "<<"))


@dataclass
class Exploration(Generic[Answer]):
    answers: list[tuple[Region, Answer]] = field(default_factory=list)
    undefined: list[tuple[Region, str]] = field(default_factory=list)
    impossible: list[tuple[Region, str]] = field(default_factory=list)
    """Where the regime cannot hold, with the relation that fails."""


def explore(
    limit: Limit, question: Callable[[Setting], Answer], *, orders: int = 1, within: Region | None = None
) -> Exploration[Answer]:
    found: Exploration[Answer] = Exploration()
    waiting = [within or Region(limit.constraints())]
    for _ in range(MAX_REGIONS):
        if not waiting:
            return found
        check_deadline()
        region = waiting.pop()
        try:
            found.answers.append((region, _ask(limit, region, question, orders)))
        except Split as split:
            waiting += reversed(list(region.split(split.on)))
        except Undefined as error:
            found.undefined.append((region, str(error)))
        except Contradiction as error:
            found.impossible.append((region, str(error)))
    raise Undecided("the parameters give too many cases; give some of them values in the regime")


def _ask(limit: Limit, region: Region, question: Callable[[Setting], Answer], orders: int) -> Answer:
    for extra in _EXTRA_ORDERS[:-1]:
        try:
            return question(Setting(limit, region, orders + extra))
        except TooShort:
            continue
    return question(Setting(limit, region, orders + _EXTRA_ORDERS[-1]))
