"""Gives Torch only the cores that other programs leave free.

Its threads spin while they wait for each other, so two on a busy machine can take ten times as
long as one.
"""

import os
import time
from typing import NamedTuple

import psutil  # type: ignore[import-untyped]
import torch

# The system counts each core's time in hundredths of a second.
_SECONDS_BETWEEN_LOOKS = 0.5


class Usage(NamedTuple):
    clock: float
    cores: int
    by_others: float  # seconds of those cores

    @classmethod
    def now(cls) -> "Usage":
        times = psutil.cpu_times(percpu=True)
        allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(len(times))
        busy = sum(
            each.user + each.system + getattr(each, "nice", 0)  # which Windows lacks
            for core, each in enumerate(times)
            if core in allowed
        )
        return cls(time.monotonic(), len(allowed), busy - time.process_time())


class FreeCores:
    """It starts with one thread, until it has seen how busy the machine is."""

    def __init__(self, most: int) -> None:
        self._most, self._last = most, Usage.now()

    def follow(self) -> None:
        if time.monotonic() < self._last.clock + _SECONDS_BETWEEN_LOOKS:
            return
        before, now = self._last, Usage.now()
        taken = (now.by_others - before.by_others) / (now.clock - before.clock)
        threads = min(max(round(now.cores - taken), 1), self._most)
        if threads != torch.get_num_threads():  # setting it drops the convolutions' plans
            torch.set_num_threads(threads)
        self._last = now
