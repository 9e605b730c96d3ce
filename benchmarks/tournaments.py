"""What the tournament runner costs, timed as whole commands where start-up matters."""

import json
import os
import select
import subprocess
import tempfile
from collections.abc import Iterator
from time import perf_counter
from typing import NamedTuple

import numpy as np
import pettingzoo
import psutil

from benchmarks.harness import COUNTERPLAY, heading, on_cores, row
from counterplay.tournament import read_games


class _Run(NamedTuple):
    seconds: float
    thinking: float
    megabytes: float


def _run(game: str, agent: str, games: int, workers: int) -> _Run:
    with tempfile.TemporaryDirectory() as out, on_cores(workers):
        options = f"--games={games} --workers={workers} --simulations=1000 --seed=1 --json"
        command = [*COUNTERPLAY, "tournament", game, agent, agent, "--out", out, *options.split()]
        began = perf_counter()
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            # The system's own figure would count this process's size, from before the exec.
            watched, peak = psutil.Process(process.pid), 0
            ended = os.pidfd_open(process.pid)
            while process.poll() is None:
                peak = max(peak, watched.memory_info().rss)
                # Unlike `wait`, this does not poll, and so takes no time from the run.
                select.select([ended], [], [], 0.05)
            os.close(ended)
            assert process.stdout
            assert json.load(process.stdout)["games"] == games
        seconds = perf_counter() - began
        return _Run(seconds, sum(sum(each.seconds) for each in read_games(out)), peak / 2**20)


def _pettingzoo_rate(games: int = 3000) -> float:
    env, rng = pettingzoo.make("aec", "classic/connect_four-v3"), np.random.default_rng(0)
    with on_cores(1):
        began = perf_counter()
        for _ in range(games):
            env.reset()
            for _agent in env.agent_iter():
                seen, _, ended, cut, _ = env.last()
                moves = np.flatnonzero(seen["action_mask"])
                env.step(None if ended or cut else moves[int(rng.random() * len(moves))])
        return games / (perf_counter() - began)


def runner_costs() -> Iterator[str]:
    yield heading("Connect Four", "Result")
    _run("connect_four", "mcts", 2, 1)  # fills the cache of compiled code
    fixed, fixed_for_two = (_run("connect_four", "mcts", 2, count).seconds for count in (1, 2))
    yield row("Start-up and reports", f"{fixed:.2f} s; {fixed_for_two:.2f} s with two workers")
    one, two = (_run("connect_four", "mcts", 3000, workers) for workers in (1, 2))
    whole, running = 1 - one.thinking / one.seconds, 1 - one.thinking / (one.seconds - fixed)
    yield row(
        "Overhead, 3,000 games at 1,000 simulations", f"{whole:.1%}; {running:.1%} without start-up"
    )
    scaling = (one.seconds - fixed) / (two.seconds - fixed_for_two)
    gain = f"{one.seconds / two.seconds:.2f}x; {scaling:.2f}x without start-up"
    yield row("Two workers against one", gain)
    peer = _pettingzoo_rate()
    yield row("A plain PettingZoo loop, one core", f"{peer:,.0f} games/s")
    for games in (20_000, 200_000):
        run = _run("connect_four", "random", games, 1)
        rate = games / run.seconds
        cost = (
            f"{run.seconds:.1f} s, {rate:,.0f} games/s ({rate / peer:.1f}x), {run.megabytes:.0f} MB"
        )
        yield row(f"{games:,} games of `random`, one core, start-up included", cost)
