"""One call in progress, as every transport describes it to the service."""

import math
import threading
import time

from counterplay.errors import UnavailableError

# Kept back from a call's deadline for the answer's way home: a fixed part for the scheduler, and
# a share of the timeout, since a distant caller allows more and gRPC rounds long timeouts up.
_MARGIN_SECONDS = 0.015
_MARGIN_SHARE = 0.05


class Call:
    """Make it when the request arrives. Times are those of `time.monotonic`."""

    __slots__ = ("_is_stopped", "_sleepers", "_stopped", "abandoned", "answer_by", "arrived")

    def __init__(self, timeout: float | None = None) -> None:
        self.arrived = time.monotonic()
        self.answer_by = math.inf
        if timeout is not None:
            self.answer_by = self.arrived + timeout * (1 - _MARGIN_SHARE) - _MARGIN_SECONDS
        self.abandoned = self._is_stopped = False
        self._sleepers: set[threading.Event] = set()
        self._stopped: threading.Event | None = None

    def stop(self) -> None:
        """Ends the call's waits and searches, which answer with what they have."""
        self._is_stopped = True
        for sleeper in self._sleepers.copy():
            sleeper.set()

    def abandon(self) -> None:
        """The caller has gone, so no answer is needed."""
        self.abandoned = True
        self.stop()

    def require_caller(self) -> None:
        if self.abandoned:
            raise UnavailableError("CANCELLED", "the call was cancelled")

    def when_stopped(self) -> threading.Event:
        """An event that `stop` sets. It is made on demand, since most quick calls need none."""
        if (event := self._stopped) is None:
            self._sleepers.add(event := threading.Event())
            if self._is_stopped:
                event.set()
            self._stopped = event
        return event

    def wait(self, event: threading.Event, until: float) -> None:
        """Sleeps until `event` is set, the time is `until`, or the call is stopped."""
        self._sleepers.add(event)
        if not self._is_stopped:
            event.wait(min(until - time.monotonic(), threading.TIMEOUT_MAX))
        self._sleepers.discard(event)
