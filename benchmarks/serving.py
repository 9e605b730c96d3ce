"""How punctual the server is, and how soon it starts."""

import os
import statistics
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from time import perf_counter

from benchmarks.harness import COUNTERPLAY, heading, row, serving
from benchmarks.strength import DUELS

REQUESTS = 300


def latency() -> Iterator[str]:
    times = []
    with serving(1) as client:
        client.wait_until_ready()  # connects
        for index in range(REQUESTS):
            began = perf_counter()
            client.choose_move(DUELS[index % len(DUELS)], seconds=0.1)
            times.append(1000 * (perf_counter() - began))
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    yield heading("Requests of 100 ms", "First", "Median", "p99", "Slowest")
    yield row(REQUESTS, *(f"{ms:.1f} ms" for ms in (times[0], cuts[49], cuts[98], max(times))))


def startup() -> Iterator[str]:
    yield heading("From launch to", "Seconds")
    for cores in (2, 1):
        with tempfile.TemporaryDirectory() as cache:
            env = {**os.environ, "NUMBA_CACHE_DIR": cache}
            yield row(f"SERVING, first time, {cores} core(s)", f"{_launch(cores, env):.1f}")
            warm = statistics.median(_launch(cores, env) for _ in range(3))
            yield row(f"SERVING, once compiled, {cores} core(s)", f"{warm:.2f}")
    yield row("the end of `--help`", f"{statistics.median(_help() for _ in range(9)):.2f}")


def _launch(cores: int, env: Mapping[str, str]) -> float:
    began = perf_counter()
    with serving(cores, env=env):
        return perf_counter() - began


def _help() -> float:
    began = perf_counter()
    subprocess.run([*COUNTERPLAY, "--help"], check=True, capture_output=True)
    return perf_counter() - began
