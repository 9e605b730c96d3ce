"""Spreads games over processes: a local pool or a Dask cluster, behind the same `Executor`."""

import gc
import os
import signal
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager, suppress
from itertools import islice
from typing import NamedTuple

from counterplay.agents import Agent
from counterplay.errors import CounterplayError, UnavailableError, UnsupportedError
from counterplay.games import Position, load_built_in_game
from counterplay.tournament.briefing import ChangedError, brief_referee, write_brief
from counterplay.tournament.plan import Plan
from counterplay.tournament.record import GameRecord
from counterplay.tournament.referee import Referee

# Quick games travel in batches of about this long, so that sending them costs little.
_BATCH_SECONDS = 0.1
_CONNECT_SECONDS = 10


class Pool(NamedTuple):
    executor: Executor
    count_slots: Callable[[], int]  # how many games can run at once


class _Played(NamedTuple):
    records: list[GameRecord]
    seconds: float


_current = threading.local()


def play_here(referee: Referee, numbers: Iterable[int]) -> Iterator[list[GameRecord]]:
    """For one worker, which as a second process would only load everything a second time."""
    gc.freeze()  # see `_play_batch`
    try:
        records, began = [], time.perf_counter()
        for number in numbers:
            records.append(referee.play(number))
            if time.perf_counter() - began >= _BATCH_SECONDS:
                yield records
                records, began = [], time.perf_counter()
        yield records
    finally:
        gc.unfreeze()


def play_in_pool(
    pool: Pool, plan: Plan, agents: Sequence[Agent], numbers: Iterable[int]
) -> Iterator[list[GameRecord]]:
    """The records, as games end. Only a few batches are out at any time."""
    waiting, size, run = iter(numbers), 1, uuid.uuid4().hex
    running: dict[Future[_Played | None], list[int]] = {}

    def send(batch: list[int], brief: bytes = b"", is_full: bool = False) -> None:
        running[pool.executor.submit(_play_batch, run, batch, brief, is_full)] = batch

    # Openings and weights can be large. The first batches take the plan; the saves go on demand.
    brief = write_brief(plan)
    while True:
        try:
            # Twice as many as can run, so that a worker never waits for this process.
            while len(running) < 2 * pool.count_slots() and (batch := list(islice(waiting, size))):
                send(batch, brief)
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                batch = running.pop(future)
                if played := future.result():
                    fitting = int(len(batch) * _BATCH_SECONDS / max(played.seconds, 1e-6))
                    size, brief = max(1, min(fitting, 2 * size)), b""
                    yield played.records
                else:
                    send(batch, write_brief(plan, agents), is_full=True)
        except BrokenExecutor as error:
            raise UnavailableError(
                "WORKER_DIED", f"a worker died; the games so far are saved, so resume: {error}"
            ) from None


def _play_batch(run: str, numbers: list[int], brief: bytes, is_full: bool) -> _Played | None:
    """Runs in a worker, which keeps its referee, and so its engines, from batch to batch.

    None asks for the same batch again, with a full brief.
    """
    if getattr(_current, "run", None) != run:
        if not brief:
            return None
        try:
            referee = brief_referee(brief)
        except ChangedError:
            if is_full:
                raise
            return None
        if hasattr(_current, "referee"):
            _current.referee.close()
        _current.referee, _current.run = referee, run
        # A full collection over all that Numba has loaded would fall on some player's clock.
        gc.freeze()
    began = time.perf_counter()
    records = [_current.referee.play(number) for number in numbers]
    return _Played(records, time.perf_counter() - began)


@contextmanager
def local_pool(workers: int, game: str) -> Iterator[Pool]:
    """Its workers start at once, and get ready for `game` while this process plans."""
    # Unlike the standard pool, loky does not run the user's script again in each worker.
    from loky import ProcessPoolExecutor

    executor = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(os.getpid(), game))
    try:
        executor.submit(int)  # loky starts its processes with the first task
        yield Pool(executor, lambda: workers)
    finally:
        executor.shutdown(kill_workers=True)


def _start_worker(parent: int, game: str) -> None:
    _follow_parent(parent)
    gc.disable()  # imports make many objects and no garbage
    with suppress(CounterplayError):  # any other game waits until the parent has found it sound
        Position.parse(load_built_in_game(game))
    gc.freeze()
    gc.enable()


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
