"""Arithmetic and comparison for objects that stand for a SymPy expression."""

import operator
from collections.abc import Callable
from typing import Any

import sympy
from sympy import Expr

from transbound.bounds.expressions import as_expression
from transbound.common.errors import InputError, brief


def _operand(value: object) -> Expr:
    if isinstance(value, str):
        raise InputError(f"{brief(value)} is text; read it with formula(...), or write the whole claim as text")
    return as_expression(value)


def _forward(function: Callable[[Expr, Expr], Expr]) -> Callable[["Operand", Any], Expr]:
    return lambda self, other: function(self._sympy_(), _operand(other))


def _backward(function: Callable[[Expr, Expr], Expr]) -> Callable[["Operand", Any], Expr]:
    return lambda self, other: function(_operand(other), self._sympy_())


def _relation(kind: Any) -> Callable[["Operand", Any], Expr]:
    # Unevaluated, so that the judge decides it and SymPy does not.
    return _forward(lambda a, b: kind(a, b, evaluate=False))


class Operand:
    """Lets a formula or a quantity be written into an expression or a claim: `mean_tail <= 2 * serfling`."""

    def _sympy_(self) -> Expr:
        raise NotImplementedError

    __add__, __radd__ = _forward(operator.add), _backward(operator.add)
    __sub__, __rsub__ = _forward(operator.sub), _backward(operator.sub)
    __mul__, __rmul__ = _forward(operator.mul), _backward(operator.mul)
    __truediv__, __rtruediv__ = _forward(operator.truediv), _backward(operator.truediv)
    __pow__, __rpow__ = _forward(operator.pow), _backward(operator.pow)
    __lt__, __le__, __gt__, __ge__ = map(_relation, (sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge))

    def __neg__(self) -> Expr:
        return -self._sympy_()

    def __abs__(self) -> Expr:
        return sympy.Abs(self._sympy_())
