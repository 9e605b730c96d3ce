"""Spreads games over processes: a local pool or a Dask cluster, behind the same `Executor`."""

import gc
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from counterplay.errors import UnavailableError, UnsupportedError
from counterplay.tournament.plan import Plan
from counterplay.tournament.record import GameRecord
from counterplay.tournament.referee import Referee

# Quick games travel in batches of about this long, so that sending them costs little.
_BATCH_SECONDS = 0.05
_CONNECT_SECONDS = 10


class Pool(NamedTuple):
    executor: Executor
    count_slots: Callable[[], int]  # how many games can run at once


_current = threading.local()


def _play_batch(plan: Plan, numbers: list[int]) -> tuple[list[GameRecord], float]:
    """Runs in a worker, which keeps its referee, and so its engines, from batch to batch."""
    if getattr(_current, "plan", None) != plan:
        if hasattr(_current, "referee"):
            _current.referee.close()
        _current.referee, _current.plan = Referee(plan), plan
        # A full collection over all that Numba has loaded would fall on some player's clock.
        gc.freeze()
    began = time.perf_counter()
    return [_current.referee.play(number) for number in numbers], time.perf_counter() - began


def play_all(pool: Pool, plan: Plan, numbers: Iterable[int]) -> Iterator[list[GameRecord]]:
    """The records, as games end. Only a few batches are out at any time."""
    waiting, size = iter(numbers), 1
    running: set[Future[tuple[list[GameRecord], float]]] = set()
    while True:
        try:
            # Twice as many as can run, so that a worker never waits for this process.
            while len(running) < 2 * pool.count_slots() and (batch := list(islice(waiting, size))):
                running.add(pool.executor.submit(_play_batch, plan, batch))
            if not running:
                return
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                records, seconds = future.result()
                fitting = int(len(records) * _BATCH_SECONDS / max(seconds, 1e-6))
                size = max(1, min(fitting, 2 * size))
                yield records
        except BrokenExecutor as error:
            raise UnavailableError(
                "WORKER_DIED", f"a worker died; the games so far are saved, so resume: {error}"
            ) from None


@contextmanager
def local_pool(workers: int) -> Iterator[Pool]:
    # Unlike the standard pool, loky does not run the user's script again in each worker.
    from loky import ProcessPoolExecutor

    executor = ProcessPoolExecutor(workers, initializer=_follow_parent, initargs=(os.getpid(),))
    try:
        yield Pool(executor, lambda: workers)
    finally:
        executor.shutdown(kill_workers=True)


def _follow_parent(parent: int) -> None:
    """Ctrl-C is the parent's to handle, and however the parent ends, this worker ends too."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def dask_pool(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ImportError:
        raise UnsupportedError(
            "MISSING_EXTRA", 'a scheduler needs Dask: pip install ".[dask]"'
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UnavailableError("UNREACHABLE", f"no Dask scheduler at {address}: {error}") from None
    with client:
        yield Pool(client.get_executor(pure=False), lambda: sum(client.nthreads().values()) or 1)
