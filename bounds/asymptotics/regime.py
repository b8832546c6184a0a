"""What a regime says: which names it defines, which move and where to, and how they compare."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import product

import sympy
from sympy import Expr, Symbol

from transbound.bounds.asymptotics.freedom import loose_names
from transbound.bounds.asymptotics.linear import Constraint, feasible
from transbound.bounds.asymptotics.relations import Motion, Relation
from transbound.bounds.backends import rigorous
from transbound.bounds.domain import Domain
from transbound.bounds.expressions import expand_names, substitute
from transbound.bounds.notation import Condition
from transbound.bounds.printing import to_text
from transbound.bounds.symbols import DEFINITIONS, c0, m, u
from transbound.common.errors import InputError

ZERO, ONE = sympy.S.Zero, sympy.S.One
_MIRRORED = {">": "<", ">=": "<=", ">>": "<<"}


@dataclass(frozen=True)
class Limit:
    definitions: Mapping[Symbol, Expr]
    moving: Mapping[Symbol, Motion]
    relations: tuple[Relation, ...]
    """In the names that are not defined."""
    domains: Mapping[Symbol, Domain]
    loose: Mapping[Symbol, tuple[Motion, ...]] = field(default_factory=dict)
    """Names that may stay fixed or move in these ways, as d may grow in d << m."""

    def resolved(self, expr: Expr) -> Expr:
        """In the names that are not defined, with c0 kept."""
        return substitute(_spelt_out(expr), self.definitions)

    @cached_property
    def parameters(self) -> set[Symbol]:
        return set(self.domains) - self.definitions.keys() - self.moving.keys()

    def constraints(self) -> tuple[Constraint, ...]:
        """What holds of the fixed parameters."""
        ends = [
            each for symbol in sympy.ordered(self.parameters) for each in _ends(symbol, symbol, self.domains[symbol])
        ]
        return tuple(
            Constraint(expand_names(right - left), operator == "<")
            for left, operator, right, _ in (*ends, *self.relations)
            if operator in ("<", "<=") and (right - left).free_symbols.isdisjoint(self.moving)
        )

    def readings(self) -> Iterator["Limit"]:
        """Each loose name as fixed and as moving. Any sequence in the regime has a subsequence in one of these."""
        for choice in product(*((None, *motions) for motions in self.loose.values())):
            moved = {name: motion for name, motion in zip(self.loose, choice, strict=True) if motion}
            yield replace(self, moving={**self.moving, **moved}, loose={})

    def along(self, values: Mapping[Symbol, Expr]) -> "Limit":
        """With some of the moving names tied to the others."""
        definitions = {name: substitute(value, values) for name, value in self.definitions.items()} | dict(values)
        relations = (
            Relation(substitute(a, values), sign, substitute(b, values), s) for a, sign, b, s in self.relations
        )
        moving = {name: motion for name, motion in self.moving.items() if name not in values}
        return Limit(definitions, moving, tuple(relations), self.domains)


def read_limit(
    conditions: Sequence[Condition], domains: Mapping[Symbol, Domain], subjects: Sequence[Expr] = ()
) -> Limit:
    """`subjects` are the expressions that will be asked about."""
    definitions = _definitions(conditions)
    limit = Limit(definitions, {}, (), domains)
    moving: dict[Symbol, Motion] = {}
    relations = []
    for condition in conditions:
        left, operator, right = condition
        left, right, stated = limit.resolved(left), limit.resolved(right), describe(condition)
        if operator == "->" and left.is_Symbol and left in domains:
            motion = _motion(left, right, domains[left], stated)
            if moving.setdefault(left, motion) != motion:
                raise contradictory(f"{left} is given two limits")
        elif operator == "->":
            if right not in (0, sympy.oo):
                raise InputError(f"in {stated}, an expression can tend only to 0 or oo; use an equation, as in u = 2*m")
            relations.append(Relation(left, "<<", ONE, stated) if right == 0 else Relation(ONE, "<<", left, stated))
        elif operator in _MIRRORED:
            relations.append(Relation(right, _MIRRORED[operator], left, stated))
        elif operator != "=":
            relations.append(Relation(left, operator, right, stated))
    relations = [part for each in relations for part in each.parts()]
    _infer_motions(relations, moving, domains)
    if not moving:
        raise InputError("nothing grows or vanishes in this regime; add a limit, such as m -> oo")
    # The c of u = c*m is a constant, even where u is compared with something.
    held = {
        name
        for size, value in definitions.items()
        if size.is_integer and value.has(*moving)
        for name in value.free_symbols
        if not name.is_integer and not any(a.has(name) or b.has(name) for a, sign, b in conditions if sign != "=")
    }
    asked = {name for each in subjects for name in limit.resolved(each).free_symbols} if subjects else set(domains)
    loose = loose_names(relations, moving, domains, asked, held)
    relations += [each for name, value in definitions.items() for each in _ends(name, value, domains[name])]
    limit = Limit(definitions, moving, tuple(relations), domains, loose)
    if not feasible(limit.constraints()):
        fixed = (each.stated for each in relations if each.operator != "<<" and each.names.isdisjoint(moving))
        raise contradictory(f"no values in the parameters' domains meet {', '.join(fixed)}")
    return limit


def contradictory(cause: str) -> InputError:
    return InputError(f"the regime is contradictory: {cause}")


def describe(condition: Condition) -> str:
    return f"{to_text(condition.left)} {condition.operator} {to_text(condition.right)}"


def _spelt_out(expr: Expr) -> Expr:
    return substitute(expr, {name: meaning for name, meaning in DEFINITIONS.items() if name != c0})


def _ends(name: Symbol, value: Expr, domain: Domain) -> Iterator[Relation]:
    stated = f"{name} = {to_text(value)} with {name} {domain}"
    if domain.low > -sympy.oo:
        yield Relation(sympy.Integer(domain.low), "<" if domain.low_open else "<=", value, stated)
    if domain.high < sympy.oo:
        yield Relation(value, "<" if domain.high_open else "<=", sympy.Integer(domain.high), stated)
    if domain.integer and value.is_Rational and not value.is_Integer:
        raise contradictory(f"{name} must be {domain}, not {value}")


def _definitions(conditions: Sequence[Condition]) -> dict[Symbol, Expr]:
    limited = {left for left, operator, _ in conditions if operator == "->"}
    definitions: dict[Symbol, Expr] = {}
    for condition in (each for each in conditions if each.operator == "="):
        left, right = (substitute(_spelt_out(side), definitions) for side in (condition.left, condition.right))
        if left == right:
            continue
        if left.is_Symbol and left != c0 and not right.has(left):
            solved = {left: right}
        else:
            solved = _solved(left - right, limited, describe(condition))
        definitions = {name: substitute(value, solved) for name, value in definitions.items()} | solved
    return definitions


def _solved(difference: Expr, limited: set[Expr], stated: str) -> dict[Symbol, Expr]:
    names = sorted(
        difference.free_symbols - {c0}, key=lambda s: (s in limited, s.name != "u", not s.is_integer, s.name)
    )
    counts = []
    for name in names:
        with suppress(NotImplementedError):
            unknown = sympy.Dummy(positive=True)
            solutions = sympy.solve(difference.xreplace({name: unknown}), unknown)
            if len(solutions) == 1 and not solutions[0].has(sympy.LambertW, sympy.Piecewise):
                return {name: solutions[0]}
            counts.append(len(solutions))
    if len(counts) == len(names) and not any(counts):
        raise contradictory(f"{stated} cannot hold with the rest of it")
    raise InputError(f"{stated} does not define one name; write it as name = expression")


def _motion(variable: Symbol, limit: Expr, domain: Domain, stated: str) -> Motion:
    if limit is sympy.oo and domain.high == float("inf"):
        return Motion(limit)
    if limit is sympy.oo or (limit.is_Rational and not domain.low <= limit <= domain.high):
        raise contradictory(f"{stated}, but {variable} is {domain}")
    if limit.is_Integer and not domain.integer and (int(limit) in (domain.low, domain.high) or limit == 0):
        return Motion(limit, -1 if int(limit) == domain.high else 1)
    raise InputError(f"in {stated}, {variable} can tend only to an end of its range; to fix it, write an equation")


def _infer_motions(
    relations: Sequence[Relation], moving: dict[Symbol, Motion], domains: Mapping[Symbol, Domain]
) -> None:
    """Adds what must move for the relations to hold: m in u << m, and m in u <= m once u grows."""
    waiting = sorted((each for each in relations if each.operator != "!="), key=lambda each: len(each.names))
    while relation := next((r for r in waiting if r.operator == "<<" or r.names & moving.keys()), None):
        waiting.remove(relation)
        pulls = {name: _pull(relation, name, domains) for name in sympy.ordered(relation.names)}
        helpful = {name: Motion(sympy.oo if pull > 0 else ZERO) for name, pull in pulls.items() if pull}
        if any(moving.get(name) == motion for name, motion in helpful.items()):
            continue
        able = [
            name
            for name in helpful
            if name not in moving
            and (
                domains[name].high == float("inf")
                if pulls[name] > 0
                else domains[name].low == 0 and not name.is_integer
            )
        ]
        sizes = [name for name in able if name.is_integer]
        if sizes:
            able = sizes
        elif not relation.names & moving.keys():
            # In d << N it is N that grows, but eps << gamma may as well mean that eps vanishes.
            able = [name for name in able if name == relation.right and len(name.name.split("_")[0]) == 1] or able
        elif (able[1:] or relation.operator != "<<") and not (able and _is_outgrown(relation, moving)):
            # The relation can hold with its parameters fixed, and then restricts them, as m^a << m does a.
            able = []
        if len(able) > 1:
            mend = "add its limit" + (", or --let n=m if n is the training size" if able == [m, u] else "")
            raise InputError(f"{relation.stated} does not say which of {', '.join(map(str, able))} moves; {mend}")
        if able and not any(power.exp.has(able[0]) for power in (relation.right / relation.left).atoms(sympy.Pow)):
            moving[able[0]] = helpful[able[0]]
        elif relation.operator == "<<" and not relation.names & moving.keys():
            if able:
                moving[able[0]] = helpful[able[0]]
            elif not any(other.operator == "<<" for other in waiting):
                raise contradictory(f"nothing in {relation.stated} can move so that it holds")


def _is_outgrown(relation: Relation, moving: Mapping[Symbol, Motion]) -> bool:
    """Whether the left side outgrows the right if nothing else moves, as in eps <= 1/m."""
    size = sympy.Dummy(positive=True)
    path = {name: size if end is sympy.oo else end + side / size for name, (end, side) in moving.items()}
    path |= {name: sympy.Dummy(positive=True) for name in relation.names - moving.keys()}
    with suppress(NotImplementedError, ValueError, TypeError, sympy.PoleError):
        return sympy.limit(expand_names(relation.left / relation.right).xreplace(path), size, sympy.oo) is sympy.oo
    return False


def _pull(relation: Relation, name: Symbol, domains: Mapping[Symbol, Domain]) -> int:
    """Whether raising `name` helps the relation (1) or hinders it (-1). The expansion later checks the relation."""
    left, right = expand_names(relation.left), expand_names(relation.right)
    margin = right / left if relation.operator == "<<" else right - left
    point = {each: Fraction(100 if each.is_integer else 1, 1 if each.is_integer else 3) for each in domains}
    try:
        before, after = (rigorous.evaluate(margin, at) for at in (point, point | {name: 2 * point[name]}))
    except InputError:
        return 0
    return rigorous.compare(after, before) or 0
