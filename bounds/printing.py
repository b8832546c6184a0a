"""An expression as text that SymPy reads, and as LaTeX."""

import re

import sympy
from sympy import Expr, Symbol
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from transbound.bounds.symbols import PARAMETERS
from transbound.common.values import fraction_text


def to_text(expr: Expr) -> str:
    return str(_TextPrinter().doprint(gather_roots(expr)))


def to_latex(expr: Expr) -> str:
    names = {symbol: _latex_name(symbol) for symbol in expr.atoms(Symbol)}
    return str(_LatexPrinter({"symbol_names": names, "ln_notation": True}).doprint(gather_roots(expr)))


class _LatexPrinter(LatexPrinter):  # type: ignore[misc]
    def _print_Mul(self, product: Expr) -> str:
        factors = [self._with_exponent_set(factor) for factor in sympy.Mul.make_args(product)]
        return str(super()._print_Mul(sympy.Mul._from_args(factors)))

    def _with_exponent_set(self, factor: Expr) -> Expr:
        """SymPy would call `simplify` on a negative exponent, which can take minutes, to place its factor."""
        base, exponent = factor.as_base_exp()
        if exponent.is_Rational:
            return factor
        typeset = sympy.Dummy()
        self._settings["symbol_names"][typeset] = self._print(exponent)
        return sympy.exp(typeset) if base is sympy.E else sympy.Pow(base, typeset, evaluate=False)


class _TextPrinter(StrPrinter):  # type: ignore[misc]
    def _print_Dummy(self, symbol: Symbol) -> str:
        return str(symbol.name)

    def _print_Rational(self, number: Expr) -> str:
        return fraction_text(number)

    _print_Integer = _print_Rational

    def _print_Exp1(self, _: Expr) -> str:
        # A bare E would be read back as the variable of that name.
        return "exp(1)"


def _latex_name(symbol: Symbol) -> str:
    if symbol.name in PARAMETERS:
        latex = PARAMETERS[symbol.name].latex
        return f"{{{latex}}}" if "^" in latex else latex
    if type(symbol) is Symbol and re.fullmatch(r"[A-Za-z]+(\d+|_[A-Za-z\d]*)?", symbol.name):
        return str(sympy.latex(Symbol(symbol.name.rstrip("_"))))
    # Any other name may be a user's, and must stay text.
    return r"\mathrm{" + re.sub(r"[^A-Za-z\d.,()=/_ ]", "?", symbol.name).replace("_", r"\_") + "}"


def gather_roots(expr: Expr) -> Expr:
    """Undo SymPy's splitting of sqrt(a b / 2) into sqrt(2) sqrt(a) sqrt(b) / 2."""
    if not expr.has(sympy.Pow) or isinstance(expr, sympy.Sum | sympy.Piecewise):
        return expr
    if expr.is_Mul:
        roots = [f for f in expr.args if f.is_Pow and abs(f.exp) == sympy.S.Half]
        # Two negative radicands would make a real product out of two roots that are not.
        if len(roots) > 1 and sum(not root.base.is_nonnegative for root in roots) <= 1:
            coefficient, rest = sympy.Mul(*(f for f in expr.args if f not in roots)).as_coeff_Mul()
            radicand = sympy.Mul(*(root.base ** (2 * root.exp) for root in roots))
            if radicand.as_coeff_Mul()[0].p % coefficient.q == 0:
                radicand, coefficient = radicand / coefficient.q**2, coefficient * coefficient.q
            root = sympy.Pow(gather_roots(radicand), sympy.S.Half, evaluate=False)
            return sympy.Mul._from_args([*(f for f in sympy.Mul.make_args(coefficient * rest) if f != 1), root])
    arguments = [gather_roots(argument) for argument in expr.args]
    if arguments == list(expr.args):
        return expr
    return expr.func._from_args(arguments) if expr.is_Add or expr.is_Mul else expr.func(*arguments, evaluate=False)
