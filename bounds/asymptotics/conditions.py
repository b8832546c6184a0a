"""A union of regions, written as a short condition on the parameters."""

from collections.abc import Callable, Sequence
from itertools import combinations, permutations

import sympy
from sympy import Expr, FiniteSet, Interval, oo
from sympy.logic.boolalg import Boolean

from transbound.bounds.asymptotics.linear import ONE, Constraint, linear_form, number_sign, projection
from transbound.bounds.asymptotics.region import Region
from transbound.bounds.printing import to_text

Box = dict[Expr, sympy.Set]


def condition_of(regions: Sequence[Region], given: Sequence[Constraint]) -> Boolean:
    """Without what follows from `given`."""
    boxes = [_box(region) for region in regions]
    spans = {key: _span(key, given) for box in boxes for key in box}
    boxes = [{key: box.get(key, span) & span for key, span in spans.items()} for box in boxes]
    while pair := next((pair for pair in combinations(boxes, 2) if _differences(*pair) <= 1), None):
        boxes = [*(box for box in boxes if box not in pair), {key: pair[0][key] | pair[1][key] for key in spans}]
    for box, other in permutations(boxes, 2):
        # What a box lacks in one direction alone may be covered by another, and then need not be excluded.
        wider = [key for key in spans if not box[key].is_subset(other[key])]
        if len(wider) == 1:
            box[wider[0]] |= other[wider[0]]
    return sympy.Or(*(sympy.And(*(_within(key, box[key], spans[key]) for key in box)) for box in boxes))


def condition_text(condition: Boolean) -> str:
    """As SymPy reads it, with And, Or and Eq."""
    if isinstance(condition, sympy.And | sympy.Or):
        return f"{condition.func.__name__}({', '.join(map(condition_text, sympy.ordered(condition.args)))})"
    if isinstance(condition, sympy.Eq):
        return f"Eq({to_text(condition.lhs)}, {to_text(condition.rhs)})"
    return f"{to_text(condition.lhs)} {condition.rel_op} {to_text(condition.rhs)}" if condition.args else str(condition)


def position(region: Region) -> list[tuple[str, Expr, Expr]]:
    """Sorts regions from the low values of a parameter to the high."""
    return sorted((str(key), allowed.inf, allowed.sup) for key, allowed in _box(region).items() if not allowed.is_empty)


def _relation(kind: Callable[..., Boolean], key: Expr, end: Expr) -> Boolean:
    """As a > b, and not a - b > 0."""
    negative = sympy.Add(*(term for term in sympy.Add.make_args(key) if term.could_extract_minus_sign()))
    return kind(key - negative, end - negative, evaluate=False)


def _differences(a: Box, b: Box) -> int:
    return sum(a[key] != b[key] for key in a)


def _box(region: Region) -> Box:
    box: Box = {}
    for expr, sign in region.path:
        form = linear_form(expr)
        slope = form[next(sympy.ordered(form.keys() - {ONE}))]
        key = sympy.Add(*(c / slope * unknown for unknown, c in form.items() if unknown != ONE))
        end = -form.get(ONE, 0) / slope
        side = {-1: Interval.open(-oo, end), 0: FiniteSet(end), 1: Interval.open(end, oo)}[sign * number_sign(slope)]
        box[key] = box.get(key, side) & side
    return box


def _span(key: Expr, given: Sequence[Constraint]) -> sympy.Set:
    value = sympy.Dummy()
    return projection([*given, Constraint(value - key, False), Constraint(key - value, False)], value)


def _within(key: Expr, allowed: sympy.Set, span: sympy.Set) -> Boolean:
    if allowed == span or allowed is sympy.EmptySet:
        return sympy.true if allowed == span else sympy.false
    if isinstance(allowed, sympy.Union):
        return sympy.Or(*(_within(key, part, span) for part in allowed.args))
    if isinstance(allowed, FiniteSet):
        return sympy.Or(*(_relation(sympy.Eq, key, value) for value in allowed))
    ends = []
    if (allowed.inf, allowed.left_open) != (span.inf, span.left_open):
        ends.append(_relation(sympy.Gt if allowed.left_open else sympy.Ge, key, allowed.inf))
    if (allowed.sup, allowed.right_open) != (span.sup, span.right_open):
        ends.append(_relation(sympy.Lt if allowed.right_open else sympy.Le, key, allowed.sup))
    return sympy.And(*ends)
