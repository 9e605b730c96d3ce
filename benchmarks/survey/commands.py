"""The commands that do little, from start to exit, and the review of a long game."""

import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.survey.gaps import Gap, table, timed
from counterplay.agents import Budget, load_agent
from counterplay.agents.review import review_game
from counterplay.games import Position, load_game

FLOES = Path(__file__).parents[2] / "examples/floes.py"
# Each command, and the libraries without which it could not do its job.
COMMANDS = {
    "--help": "click",
    "games": "numba",
    "check-game FLOES --games 1": "numba",
    "review tic_tac_toe b2 b1 --simulations 100": "numba",
    "evaluate tic_tac_toe random --games 2 --workers 1": "numba",
    "exploitability kuhn_poker random": "numba",
    "play connect_four --agent random": "numba",
    "export best c4.onnx --game connect_four": "numba, onnx, torch",
}


def short_commands() -> Iterator[str]:
    yield from table([*_commands(), _review(30), _review(300)])


def _commands() -> Iterator[Gap]:
    with tempfile.TemporaryDirectory() as folder:

        def python(*arguments: str) -> float:
            command = [sys.executable, *arguments]
            run = partial(subprocess.run, command, input=b"", capture_output=True, check=True)
            return timed(partial(run, cwd=folder), 3)

        imports = {names: python("-c", f"import {names}") for names in {*COMMANDS.values()}}
        for command, names in COMMANDS.items():
            words = (word.replace("FLOES", str(FLOES)) for word in command.split())
            ours = python("-m", "counterplay", *words)
            yield Gap(
                f"`{command.replace('FLOES', FLOES.name)}`",
                ours,
                f"`import {names}`",
                imports[names],
            )


def _review(length: int) -> Gap:
    """Random moves are seldom the judge's, so each takes two searches."""
    game, judge, rng = load_game("go:size=19"), load_agent("mcts"), random.Random(1)
    positions = [Position.parse(game)]
    while len(positions) <= length:
        positions.append(positions[-1].after(rng.choice(positions[-1].legal_moves[:-1])))
    budget = Budget(simulations=50)
    ours = timed(partial(review_game, game, positions[-1].history(), judge, budget), 1)
    alone = timed(lambda: [judge.decide(each, budget) for each in 2 * positions[1:]], 1)
    return Gap(f"Review {length} moves of 19 x 19 Go", ours, "Its searches alone", alone)
