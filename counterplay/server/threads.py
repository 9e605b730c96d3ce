"""The threads that run calls."""

import logging
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any

Task = Callable[[], object]

_NICENESS = 10
# Once full, it stays so for this long. Taking a call for each that ends would spend the GIL on
# searches too short to be of use, and leave the rest of a flood waiting to be refused.
_RESPITE_SECONDS = 0.15
# gRPC reads no result, and a future for each call would cost a tenth of a quick one's time.
_NO_RESULT: Future[Any] = Future()
_NO_RESULT.set_result(None)

logger = logging.getLogger(__name__)


class CallThreads(ThreadPoolExecutor):
    """Knows when it is full. A call that queued here would wait unseen, outside its budget.

    A call goes to the thread that was busy last, whose stack is still in the CPU's cache.
    """

    def __init__(self, count: int) -> None:
        self._count, self._busy, self._full_until = count, 0, 0.0
        self._idle: list[SimpleQueue[Task | None]] = []
        self._backlog: deque[Task] = deque()
        self._lock = threading.Lock()

    @property
    def is_full(self) -> bool:
        if self._busy >= self._count:
            self._full_until = time.monotonic() + _RESPITE_SECONDS
        return time.monotonic() < self._full_until

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        task = partial(fn, *args, **kwargs)
        with self._lock:
            if self._busy >= self._count:
                self._backlog.append(task)
            else:
                (self._idle.pop() if self._idle else self._start_thread()).put(task)
                self._busy += 1
        return _NO_RESULT

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Ends the idle threads. The others end with the process."""
        with self._lock:
            while self._idle:
                self._idle.pop().put(None)

    def _start_thread(self) -> SimpleQueue[Task | None]:
        inbox: SimpleQueue[Task | None] = SimpleQueue()
        threading.Thread(target=self._work, args=[inbox], name="call", daemon=True).start()
        return inbox

    def _work(self, inbox: SimpleQueue[Task | None]) -> None:
        stand_back()
        while task := inbox.get():
            try:
                task()
            except BaseException:
                logger.exception("a call's thread failed")
            del task  # and its request
            with self._lock:
                if self._backlog:
                    inbox.put(self._backlog.popleft())
                else:
                    self._busy -= 1
                    self._idle.append(inbox)


def stand_back() -> None:
    """Searches must not keep a core from the threads that accept, refuse and check health.

    Only Linux gives a thread a priority of its own. A batch thread that wakes does not push
    another off its core, only to wait for the GIL that the other holds.
    """
    if sys.platform == "linux":
        os.nice(_NICENESS)
        with suppress(OSError):  # some sandboxes have one policy only
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
