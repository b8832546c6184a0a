"""Workers behind `concurrent.futures.Executor`: processes on this machine, or a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from multiprocessing import connection
from typing import Any, Self

from transbound.common.errors import InputError, LimitError, brief

_MOST_LOSSES = 3
_CONNECT_SECONDS = 3
_PATIENCE_SECONDS = 30


class Pool:
    executor: Executor
    size: int

    def submit(self, task: Callable[[], Any]) -> Future[Any]:
        return self.executor.submit(task)

    def wait(self, running: Collection[Future[Any]]) -> set[Future[Any]]:
        """Those that have finished, if any does within a second."""
        return wait(running, timeout=1, return_when=FIRST_COMPLETED).done

    def was_lost(self, future: Future[Any]) -> bool:
        """Whether its worker died, so that the task is to be submitted again."""
        raise NotImplementedError

    def abandon(self, running: Collection[Future[Any]]) -> None:
        for future in running:
            future.cancel()


class LocalPool(Pool):
    def __init__(self, size: int) -> None:
        self.size, self._losses = size, 0
        self._stop_signal, self._stop = multiprocessing.Pipe(duplex=False)
        self._start()

    def _start(self) -> None:
        self.executor = ProcessPoolExecutor(self.size, initializer=_prepare_worker, initargs=(self._stop_signal,))

    def submit(self, task: Callable[[], Any]) -> Future[Any]:
        try:
            with _ctrl_c_deferred():
                return self.executor.submit(task)
        except BrokenExecutor:
            self._losses += 1
            if self._losses > _MOST_LOSSES:
                raise LimitError("worker processes keep dying, perhaps for lack of memory; try --jobs 1") from None
            self.executor.shutdown()
            self._start()
            return self.submit(task)

    def was_lost(self, future: Future[Any]) -> bool:
        return isinstance(future.exception(), BrokenExecutor)

    def abandon(self, running: Collection[Future[Any]]) -> None:
        if running:
            self._stop.send_bytes(b"stop")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error is KeyboardInterrupt:
            self._stop.send_bytes(b"stop")
        self.executor.shutdown(cancel_futures=True)
        self._stop.close()
        self._stop_signal.close()


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """An executor that is interrupted while it forks leaves workers that nothing ends, and the exit waits for them."""
    previous = signal.getsignal(signal.SIGINT)
    if not callable(previous) or threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed = []
    signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        if pressed:
            signal.raise_signal(signal.SIGINT)


def _prepare_worker(stop_signal: Any) -> None:
    """A worker leaves Ctrl-C to its parent, and ends when it is told to or when its parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()

    def watch() -> None:
        connection.wait([stop_signal, *([parent.sentinel] if parent else [])])
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


class _Cluster(Pool):
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self.executor = client.get_executor(pure=False)
        self.size, self._staffed = 0, time.monotonic()
        self._count_workers()

    def _count_workers(self) -> None:
        if self._client.status != "running":
            raise InputError(
                f"the scheduler at {self._address} stopped answering; restart it, or leave out --scheduler"
            )
        if threads := sum(self._client.nthreads().values()):
            self.size, self._staffed = threads, time.monotonic()
        elif time.monotonic() - self._staffed > _PATIENCE_SECONDS:
            raise InputError(f"the scheduler has lost all its workers; start one with `dask worker {self._address}`")

    def wait(self, running: Collection[Future[Any]]) -> set[Future[Any]]:
        finished = super().wait(running)
        if not finished or time.monotonic() - self._staffed > 2:
            self._count_workers()
        return finished

    def submit(self, task: Callable[[], Any]) -> Future[Any]:
        if self._client.status != "running":
            self._count_workers()
        return super().submit(task)

    def was_lost(self, future: Future[Any]) -> bool:
        """Dask itself moves the tasks of a lost worker, and gives up on one that has seen several die."""
        from distributed import KilledWorker

        if future.cancelled():
            time.sleep(0.2)
            return True
        if isinstance(future.exception(), KilledWorker):
            raise LimitError("the cluster's workers keep dying, perhaps for lack of memory; see their logs")
        return False


@contextmanager
def dask_cluster(address: str) -> Iterator[Pool]:
    try:
        import distributed
    except ImportError:
        raise InputError('--scheduler needs the cluster extra: run pip install ".[cluster]" in a clone') from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address or "?", timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, RuntimeError, distributed.CancelledError):
        raise InputError(
            f"no Dask scheduler answers at {brief(address, 80)}; start one with `dask scheduler`, and give the "
            "address that it prints"
        ) from None
    with client:
        _check_workers(client, address)
        try:
            yield _Cluster(client, address)
        except distributed.comm.core.CommClosedError:
            raise InputError(f"the scheduler at {address} stopped answering; restart it") from None


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except TimeoutError:
        raise InputError(f"the scheduler has no worker; start one with `dask worker {address}`") from None

    # Nested, so that it is sent by value and runs even where transbound is missing.
    def installed() -> str | None:
        from importlib.metadata import PackageNotFoundError, version

        try:
            return version("transbound")
        except PackageNotFoundError:
            return None

    for worker, theirs in client.run(installed).items():
        if theirs != installed():
            raise InputError(f"the worker at {worker} has transbound {theirs}; install version {installed()} there")
