"""Lets a fixed number of searches run at once, in order of arrival.

A worker is a permit, and the search runs on the thread that holds it, so that a request is not
handed from thread to thread.
"""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from counterplay.server.call import Call


class Workers:
    def __init__(self, count: int) -> None:
        self.count = count
        self._free = count
        self._queue: deque[threading.Event] = deque()
        self._lock = threading.Lock()
        # Even a search of one simulation holds a tree, so these are bounded too.
        self._overdue = threading.Semaphore(count)

    @contextmanager
    def hold(self, call: Call, until: float) -> Iterator[None]:
        """Runs the block with a worker, or without one once `call` is stopped or out of time."""
        if self._acquire(call, until):
            try:
                yield
            finally:
                self._release()
        else:
            with self._overdue:
                yield

    def _acquire(self, call: Call, until: float) -> bool:
        with self._lock:
            if self._free:
                self._free -= 1
                return True
            turn = threading.Event()
            self._queue.append(turn)
        call.wait(turn, until)
        with self._lock:
            if turn not in self._queue:
                return True
            self._queue.remove(turn)
            return False

    def _release(self) -> None:
        with self._lock:
            if self._queue:
                self._queue.popleft().set()
            else:
                self._free += 1
