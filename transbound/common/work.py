"""Long work: its deadline, its progress, and the one seam through which its chunks reach other processes."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

from transbound.common.errors import InputError, LimitError

DEFAULT_BUDGET = 60.0

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]
"""Called with a label, the chunks done and the chunks in all."""


class OutOfTime(LimitError):
    """The budget ended while the work was under way."""


@dataclass(frozen=True)
class _Limits:
    # Wall-clock time, because it has to mean the same in another process.
    deadline: float | None = None
    jobs: int = 1
    progress: Progress | None = None


_limits: ContextVar[_Limits] = ContextVar("limits", default=_Limits())  # noqa: B039 (frozen)


@contextmanager
def limits(*, budget: float | None = None, jobs: int | None = None, progress: Progress | None = None) -> Iterator[None]:
    """Run the block within `budget` seconds, on `jobs` processes. An inner budget never outlasts an outer one."""
    current = _limits.get()
    if budget is not None:
        if not 0 < budget < math.inf:
            raise InputError(f"budget must be a positive number of seconds, not {budget}")
        current = replace(current, deadline=min(time.time() + budget, current.deadline or math.inf))
    if jobs is not None:
        if jobs < 1:
            raise InputError(f"jobs must be at least 1, not {jobs}")
        current = replace(current, jobs=jobs)
    token = _limits.set(replace(current, progress=progress or current.progress))
    try:
        yield
    finally:
        _limits.reset(token)


def seconds_left() -> float:
    """Until the deadline. Outside any `limits` block, each piece of work may take the default budget."""
    deadline = _limits.get().deadline
    return DEFAULT_BUDGET if deadline is None else deadline - time.time()


def workers() -> int:
    return _limits.get().jobs


def check_deadline() -> None:
    if seconds_left() <= 0:
        raise OutOfTime("the budget ended before the work did; raise --budget")


def report_progress(label: str, done: int, total: int) -> None:
    if progress := _limits.get().progress:
        progress(label, done, total)


def map_chunks(
    function: Callable[[Chunk], Result], chunks: Iterable[Chunk], *, total: int, label: str, parallel: bool = True
) -> Iterator[Result]:
    """`function` of each chunk, in any order, so the caller's merge must be exact and order-free.

    `function` and the chunks must pickle. Pass `parallel=False` for work too short to repay starting processes.
    A chunk runs under the caller's deadline, and calls `check_deadline` itself if it is to stop there.
    """
    current = _limits.get()
    jobs = min(current.jobs, total) if parallel else 1
    if jobs > 1:
        results = _on_processes(function, iter(chunks), current.deadline, jobs)
    else:
        results = (_run_chunk(function, chunk, current.deadline) for chunk in chunks)
    for done, result in enumerate(results, 1):
        report_progress(label, done, total)
        yield result


def _run_chunk(function: Callable[[Chunk], Result], chunk: Chunk, deadline: float | None) -> Result:
    token = _limits.set(_Limits(deadline))
    try:
        return function(chunk)
    finally:
        _limits.reset(token)


def _on_processes(
    function: Callable[[Chunk], Result], chunks: Iterator[Chunk], deadline: float | None, jobs: int
) -> Iterator[Result]:
    executor: Executor = ProcessPoolExecutor(jobs)
    running: set[Future[Result]] = set()
    try:
        while True:
            # A short queue keeps memory flat however many chunks there are.
            for chunk in islice(chunks, 2 * jobs - len(running)):
                running.add(executor.submit(_run_chunk, function, chunk, deadline))
            if not running:
                return
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in finished)
    finally:
        executor.shutdown(cancel_futures=True)
