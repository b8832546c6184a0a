"""The ways in which an expansion stops short of an answer."""

from sympy import Expr


class Undecided(Exception):
    """No answer can be established. The message says why."""


class TooShort(Undecided):
    """The terms that were kept have cancelled, and a longer expansion may succeed."""


class Contradiction(Exception):
    """The regime cannot hold at these values of the parameters."""


class Split(Exception):
    """The answer depends on the sign of an expression in the fixed parameters."""

    def __init__(self, on: Expr) -> None:
        self.on = on
