"""How long and how deep a text may be, and how much work its reading may take."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sympy.core.evalf import PrecisionExhausted

from transbound.common.errors import LimitError

MAX_LENGTH = 10_000
MAX_NESTING = 100
MAX_SECONDS = 3

_RECURSION_LIMIT = 20_000


def make_room(nesting: int, tokens: int) -> None:
    """Raise Python's recursion limit for a large expression, and for good: printing and evaluating it recurse too."""
    if nesting > 10 or tokens > 300:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))


class _OutOfTime(BaseException):
    """Not an Exception, which SymPy would catch and carry on."""


@contextmanager
def limited_work() -> Iterator[None]:
    """Stop SymPy after MAX_SECONDS of processor time. It has no limit of its own, and no list covers its slow paths.

    A trace function, unlike a signal, works in every thread and on every system.
    """
    deadline = time.thread_time() + MAX_SECONDS
    calls = 0

    def on_call(*_: object) -> None:
        nonlocal calls
        calls += 1
        if not calls % 256 and time.thread_time() > deadline:
            raise _OutOfTime

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    except (_OutOfTime, RecursionError, PrecisionExhausted):
        raise LimitError(f"the expression is too intricate to read within {MAX_SECONDS} seconds; simplify it") from None
    finally:
        sys.settrace(previous)
