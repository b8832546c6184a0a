"""Work that must end at the deadline even inside one long call, which neither a signal nor a trace can interrupt."""

import multiprocessing
import traceback
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import TypeVar

from transbound.common.errors import InputError
from transbound.common.work import OutOfTime, seconds_left

Result = TypeVar("Result")


def within_budget(work: Callable[[], Result]) -> Result:
    """`work()`, in a forked process that is killed at the deadline. Without fork, it stops only where it checks."""
    if "fork" not in multiprocessing.get_all_start_methods() or multiprocessing.current_process().daemon:
        return work()
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_report, args=(work, sender), daemon=True)
    with warnings.catch_warnings():
        # A lock held by another thread could only stall the child, and the deadline covers that.
        warnings.simplefilter("ignore", DeprecationWarning)
        child.start()
    try:
        with receiver:
            sender.close()
            if not receiver.poll(min(max(seconds_left(), 0), 10**6)):
                raise OutOfTime("the budget ended before the work did; raise --budget")
            result: Result
            result, error = receiver.recv()
    finally:
        child.kill()
        child.join()
    if error:
        raise error
    return result


def _report(work: Callable[[], object], sender: Connection) -> None:
    try:
        sender.send((work(), None))
    except InputError as error:
        sender.send((None, error))
    except Exception:
        sender.send((None, RuntimeError(traceback.format_exc())))
