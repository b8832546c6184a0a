"""A bound as someone states it: one SymPy expression, with its parameters' domains and its source."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sympy import Expr, Symbol

from transbound.bounds.backends import arrays, precise, rigorous
from transbound.bounds.domain import Domain
from transbound.bounds.expressions import as_expression, expand_names, substitute
from transbound.bounds.operand import Operand
from transbound.bounds.printing import to_latex, to_text
from transbound.bounds.sources import Source
from transbound.bounds.symbols import ALIASES, DEFINITIONS, PARAMETERS, default_domain
from transbound.common.digits import check_digits, nearest_float
from transbound.common.errors import InputError, brief
from transbound.common.reals import Real


class Formula(Operand):
    """Call it on numbers or arrays for floats; `value` is rigorous and `mpmath` has any precision."""

    def __init__(
        self,
        id: str | None,
        written: Expr,
        *,
        source: Source | None = None,
        summary: str = "",
        domains: Mapping[Symbol, Domain] | None = None,
    ) -> None:
        self.id = id
        self.written = written
        """The expression with n, Q, S, c0 and p0 kept as names."""
        self.source = source
        self.summary = summary
        self._narrowed = dict(domains or {})

    @cached_property
    def expr(self) -> Expr:
        """The expression in its parameters alone."""
        return expand_names(self.written)

    @cached_property
    def domains(self) -> dict[Symbol, Domain]:
        order = [*PARAMETERS, None]
        symbols = sorted(
            self.expr.free_symbols | self._narrowed.keys(),
            key=lambda s: (order.index(s.name if s.name in PARAMETERS else None), s.name),
        )
        return {symbol: self._narrowed.get(symbol) or default_domain(symbol) for symbol in symbols}

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(symbol.name for symbol in self.domains)

    def __call__(self, *positional: Any, **named: Any) -> Any:
        """A float for numbers, right to its last digit; a float64 array if any argument is an array."""
        values = self._bind(positional, named)
        if not any(
            isinstance(value, list | tuple | range) or hasattr(value, "__array_ufunc__") for value in values.values()
        ):
            return nearest_float(rigorous.evaluate(self.expr, self._exactly(values)))
        inputs = {symbol: _as_array(symbol.name, value) for symbol, value in values.items()}
        try:
            np.broadcast_shapes(*(array.shape for array in inputs.values()))
        except ValueError:
            shapes = ", ".join(f"{symbol} {array.shape}" for symbol, array in inputs.items())
            raise InputError(f"the shapes of the arrays do not match: {shapes}") from None
        return arrays.evaluate(self.expr, inputs, lambda s, block: self.domains[s].check_array(s.name, block))

    def value(self, *positional: object, **named: object) -> Real:
        """A `Fraction` where the arithmetic stays rational, and otherwise a rigorous `Enclosure`."""
        return rigorous.evaluate(self.expr, self._exactly(self._bind(positional, named)))

    def mpmath(self, *positional: object, digits: int = 30, **named: object) -> Any:
        """An mpmath number, computed with `digits` digits and some to spare. Cancellation can use those up."""
        return precise.evaluate(self.expr, self._exactly(self._bind(positional, named)), check_digits(digits))

    def subs(self, values: Mapping[Any, object] | None = None, /, **named: object) -> "Formula":
        """The formula with parameters replaced, all at once, by numbers, expressions or quantities."""
        replaced = {}
        for symbol, value in self._by_symbol({str(key): v for key, v in (values or {}).items()} | named).items():
            is_expression = isinstance(value, Operand) or (isinstance(value, Expr) and not value.is_Number)
            replaced[symbol] = as_expression(value if is_expression else self.domains[symbol].read(symbol.name, value))
        outdated = {name: meaning for name, meaning in DEFINITIONS.items() if meaning.free_symbols & replaced.keys()}
        written = substitute(substitute(self.written, outdated), replaced)
        kept = {symbol: domain for symbol, domain in self.domains.items() if symbol not in replaced}
        return Formula(None, written, source=self.source, domains=kept)

    def latex(self) -> str:
        return to_latex(self.written)

    def __str__(self) -> str:
        return to_text(self.written)

    def __repr__(self) -> str:
        return f"Formula({self.id or str(self)!r})"

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"

    def _sympy_(self) -> Expr:
        return self.written

    def _takes(self) -> str:
        return f"{self.id or 'the expression'} takes {', '.join(self.parameters) or 'no parameters'}"

    def _by_symbol(self, named: Mapping[str, Any]) -> dict[Symbol, Any]:
        symbols = {symbol.name: symbol for symbol in self.domains}
        values = {}
        for name, value in named.items():
            symbol = symbols.get(ALIASES.get(name, name))
            if symbol is None:
                raise InputError(f"unknown parameter {brief(name)}: {self._takes()}")
            if symbol in values:
                raise InputError(f"{symbol} is given twice")
            values[symbol] = value
        return values

    def _bind(self, positional: Sequence[Any], named: Mapping[str, Any]) -> dict[Symbol, Any]:
        values = self._by_symbol(named)
        if len(positional) > len(self.domains) or values.keys() & list(self.domains)[: len(positional)]:
            raise InputError(f"too many values: {self._takes()}")
        values.update(zip(self.domains, positional, strict=False))
        if missing := [symbol.name for symbol in self.domains if symbol not in values]:
            raise InputError(f"missing {', '.join(missing)}: {self._takes()}")
        return values

    def _exactly(self, values: Mapping[Symbol, Any]) -> dict[Symbol, Fraction]:
        return {symbol: self.domains[symbol].read(symbol.name, value) for symbol, value in values.items()}


def _as_array(name: str, value: Any) -> NDArray[Any]:
    try:
        array = np.asarray(float(Domain().read(name, value)) if isinstance(value, str) else value)
        return array if array.dtype.kind in "iuf" else array.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a number or an array of numbers, not {brief(value)}") from None
