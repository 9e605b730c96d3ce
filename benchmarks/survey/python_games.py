"""Users' own games: search on plain rules, and the start of compiled ones."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from time import perf_counter

from benchmarks.harness import COUNTERPLAY, on_cores
from benchmarks.plain_python import peer_search
from benchmarks.survey.gaps import Gap, table, timed
from counterplay.agents import Budget, load_agent
from counterplay.games import Position, load_game

_EXAMPLES = Path(__file__).parents[2] / "examples"


def gaps() -> Iterator[str]:
    with on_cores(1):
        yield from table([_search(6, 1000), _search(6, 10_000), _search(19, 1000), *_starts()])


def _search(size: int, simulations: int) -> Gap:
    start = Position.parse(load_game(f"{_EXAMPLES}/floes.py:size={size}"))
    ours = timed(partial(load_agent("uct").decide, start, Budget(simulations=simulations)), 3)
    theirs = timed(partial(peer_search, start, 0, simulations), 1)
    job = f"`uct`, {simulations:,} simulations of `floes.py:size={size}`"
    return Gap(job, ours, "OpenSpiel's Python MCTS", theirs)


def _starts() -> Iterator[Gap]:
    def move(game: object) -> None:
        command = [*COUNTERPLAY, "move", str(game), "--agent=uct", "--simulations=100"]
        subprocess.run(command, check=True, capture_output=True)

    built_in = timed(partial(move, "connect_four"), 3)
    with tempfile.TemporaryDirectory() as folder:  # a new path, of which no cache knows
        for name in ("floes.py", "floes_compiled.py"):
            game = shutil.copy(_EXAMPLES / name, folder)
        began = perf_counter()
        move(game)
        times = {"first": perf_counter() - began, "later": timed(partial(move, game), 3)}
    for which, seconds in times.items():
        job = f"A {which} `counterplay move floes_compiled.py`"
        yield Gap(job, seconds, "The same for a built-in game", built_in)
