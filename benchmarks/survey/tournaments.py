"""Whole tournaments on one worker, records and reports included, and outside entrants' moves."""

import json
import random
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import accumulate
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

from benchmarks.harness import on_cores
from benchmarks.survey.gaps import Gap, table, timed
from counterplay.agents import load_agent
from counterplay.games import CHANCE, Position, load_game
from counterplay.tournament import Sprt, Tournament, run_tournament
from counterplay.tournament.folder import GAMES_FILE
from counterplay.tournament.openings import random_opening

_FIRST_MOVE = "def choose_move(position, budget, seed): return position.legal_moves[0]"
_PAIR = ("random", "random")


def gaps() -> Iterator[str]:
    with on_cores(1):
        yield from table(_rows())


def _rows() -> Iterator[Gap]:
    for game, games in (
        ("connect_four", 2000),
        ("connect_four", 20_000),
        ("go:size=19", 200),
        ("2048", 400),
        ("hearts", 1000),
        ("openspiel:backgammon", 100),
    ):
        job = f"{games:,} games of `random` in `{game}`"
        wanted = Tournament(game, _PAIR, games // (2 if game == "2048" else 1), seed=1)
        yield Gap(job, _run(wanted), "A bare loop of the same agent", _bare(game, games))
    two = _run(Tournament("connect_four", _PAIR, 7600, seed=1))
    many = _run(Tournament("connect_four", ["random"] * 20, 40, seed=1))
    yield Gap("7,600 games among 20 entrants", many, "Between 2", two)
    # Bounds this close are not decided in so few games.
    tested = _run(Tournament("connect_four", _PAIR, 7600, seed=1, sprt=Sprt(0, 0.1)))
    yield Gap("7,600 games with an SPRT", tested, "Without", two)
    yield _resuming(20_000)
    yield from _outside_moves("go:size=19")


def _run(wanted: Tournament) -> float:
    def run() -> None:
        with tempfile.TemporaryDirectory() as out:
            run_tournament(wanted, out, workers=1)

    return timed(run, 1)


def _bare(spec: str, games: int) -> float:
    game, agent = load_game(spec), load_agent("random")

    def play() -> None:
        for number in range(games):
            here, luck = Position.parse(game), random.Random(number)
            while not here.is_over:
                if here.seat == CHANCE:
                    here = here.after(game.draw_outcome(here.state, luck))
                else:
                    here = here.after(agent.decide(here, seed=number << 16 | here.ply).move)

    return timed(play, 1)


def _resuming(games: int) -> Gap:
    with tempfile.TemporaryDirectory() as out:
        wanted = Tournament("connect_four", _PAIR, games, seed=1)
        ours = timed(partial(run_tournament, wanted, out, resume=True, workers=1), 1)
        lines = Path(out, GAMES_FILE).read_bytes().splitlines()
    theirs = timed(lambda: [len(json.loads(line)) for line in lines])
    return Gap(f"Resuming after {games:,} games", ours, "Parsing their JSON", theirs)


def _outside_moves(game: str) -> Iterator[Gap]:
    """Each position of a random game, in turn, as a match would send them."""
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "first.py")).write_text(_FIRST_MOVE)
        for spec, plies in ((str(script), 30), (str(script), 300), ("openspiel:random", 300)):
            rules = load_game(game)
            line = random_opening(rules, plies, seed=0).moves
            positions = list(accumulate(line, Position.after, initial=Position.parse(rules)))[1:]
            with closing(load_agent(spec)) as agent:
                ours = timed(lambda: [agent.decide(each) for each in positions])  # noqa: B023
            entrant = spec if spec.startswith("openspiel") else "my_agent.py"
            job = f"{plies} moves of `{entrant}` in `{game}`"
            yield Gap(job, ours, "JSON to another process and back", _echoes(plies))


def _echoes(count: int) -> float:
    loop = (
        "import json, sys\nfor line in sys.stdin: print(json.dumps(json.loads(line)), flush=True)"
    )
    with Popen([sys.executable, "-c", loop], stdin=PIPE, stdout=PIPE) as child:
        pipes: Any = child

        def exchange() -> None:
            for number in range(count):
                pipes.stdin.write(json.dumps({"moves": [number]}).encode() + b"\n")
                pipes.stdin.flush()
                json.loads(pipes.stdout.readline())

        return timed(exchange)
