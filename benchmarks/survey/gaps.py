"""The rows that every part of the survey reports."""

import statistics
from collections.abc import Callable, Iterable, Iterator
from time import perf_counter
from typing import NamedTuple

from benchmarks.harness import heading, row


class Gap(NamedTuple):
    """Seconds that one job takes by a user's path, and by the peer or the kernel alone."""

    job: str
    ours: float
    beside: str
    theirs: float


def table(gaps: Iterable[Gap]) -> Iterator[str]:
    yield heading("Job", "Takes", "Beside", "Which takes", "Ratio")
    for job, ours, beside, theirs in gaps:
        yield row(job, duration(ours), beside, duration(theirs), f"{ours / theirs:.2f}")


def timed(job: Callable[[], object], repeats: int = 5) -> float:
    """The median seconds of `repeats` calls, after one that warms up."""
    job()
    times = []
    for _ in range(repeats):
        began = perf_counter()
        job()
        times.append(perf_counter() - began)
    return statistics.median(times)


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"
