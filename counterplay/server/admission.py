"""Decides which calls the server takes on, from warm-up to shutdown."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from counterplay.errors import UnavailableError
from counterplay.server.call import Call


class Admission:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._calls: set[Call] = set()
        self._changed = threading.Condition(threading.Lock())
        self._refusal: tuple[str, str] | None = ("WARMING_UP", "the server is warming up")

    def open(self) -> None:
        self._refusal = None

    def close(self) -> None:
        with self._changed:
            self._refusal = ("DRAINING", "the server is shutting down")

    def require_open(self) -> None:
        if refusal := self._refusal:
            raise UnavailableError(*refusal)

    @contextmanager
    def admit(self, call: Call) -> Iterator[None]:
        """Holds a place for `call`, or refuses it at once."""
        with self._changed:
            self.require_open()
            if len(self._calls) >= self._capacity:
                raise UnavailableError(
                    "QUEUE_FULL", f"the server is full, at {self._capacity} calls; try again"
                )
            self._calls.add(call)
        try:
            yield
        finally:
            with self._changed:
                self._calls.remove(call)
                self._changed.notify_all()

    def wait_until_idle(self, timeout: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self._calls, timeout)

    def stop_calls(self) -> None:
        with self._changed:
            for call in self._calls:
                call.stop()
