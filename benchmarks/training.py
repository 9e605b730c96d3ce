"""How fast the classical learners go, and how good they get."""

import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any

from open_spiel.python import rl_environment
from open_spiel.python.algorithms.tabular_qlearner import QLearner

from benchmarks.harness import COUNTERPLAY, heading, on_cores, row
from benchmarks.strength import SEED
from counterplay.agents import load_agent
from counterplay.games import CHANCE, Position, load_game
from counterplay.training import train
from counterplay.training.algorithms import learner_class
from counterplay.training.settings import with_defaults

# A child's peak memory starts at its parent's, so a small process stands between.
_METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(list(resource.getrusage(resource.RUSAGE_CHILDREN)[:3]))
"""


def new_learner(spec: str, algorithm: str, seed: int = SEED, **settings: Any) -> Any:
    """As `train` would make it, with the game's defaults for whatever is not given."""
    game = load_game(spec)
    config = with_defaults(game, algorithm, settings).learner
    return learner_class(algorithm)(game, algorithm, config, seed)


def openspiel_q_rate(seconds: float = 5.0) -> float:
    env = rl_environment.Environment("tic_tac_toe")
    learners = [QLearner(player_id=seat, num_actions=9) for seat in range(2)]
    steps, began = 0, perf_counter()
    while perf_counter() - began < seconds:
        step = env.reset()
        while not step.last():
            step = env.step([learners[step.observations["current_player"]].step(step).action])
            steps += 1
        for learner in learners:
            learner.step(step)
    return steps / (perf_counter() - began)


def _count_optimal(path: str) -> tuple[int, int]:
    """The unfinished positions in which every move that the agent may make is optimal; and all."""
    game, agent, verdicts = load_game("tic_tac_toe"), load_agent(path), []

    @cache
    def value(snapshot: str) -> float:
        here = Position.parse(game, setup=snapshot)
        if here.is_over:
            return here.returns[0]
        values = {move: value(here.after(move).snapshot) for move in here.legal_moves}
        best = (max, min)[here.seat](values.values())
        candidates = agent.decide(here, candidate_count=9).candidates
        verdicts.append(all(values[each.move] == best for each in candidates if each.probability))
        return best

    value(Position.parse(game).snapshot)
    return sum(verdicts), len(verdicts)


def tabular_race() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as out, on_cores(1):
        result = train("tic_tac_toe", "q-learning", out, seconds=10, seed=SEED)
        ours, theirs, (optimal, positions) = (
            result.steps / result.seconds,
            openspiel_q_rate(),
            _count_optimal(out),
        )
    yield heading("Tic-tac-toe, 10 s", "Steps/s", "OpenSpiel", "Ratio", "Optimal in")
    rates = (f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.0f}")
    yield row("`q-learning`", *rates, f"{optimal:,} of {positions:,}")


def _plan_grid(side: int, slip: float) -> str:
    """The whole command, from one corner to the other."""
    with tempfile.TemporaryDirectory() as folder, on_cores(1):
        cells, grid = f"S{'.' * (side * side - 2)}G", Path(folder, "grid.txt")
        grid.write_text("\n".join(cells[at : at + side] for at in range(0, len(cells), side)))
        options = ("--algo=value-iteration", "--set=eval_games=0", "--json", f"--out={folder}/run")
        command = [*COUNTERPLAY, "train", f"gridworld:map={grid},slip={slip}", *options]
        metered = [sys.executable, "-c", _METER, *command]
        printed = subprocess.check_output(metered, stderr=subprocess.DEVNULL, text=True)
    result, _, usage = printed.strip().rpartition("\n")
    user, system, peak = json.loads(usage)
    return f"{peak >> 10} MB, {json.loads(result)['steps']} sweeps, {user + system:.1f} s"


def planning_grids(sides: tuple[int, ...] = (10, 500, 1000)) -> Iterator[str]:
    _plan_grid(2, 0)  # compiles
    yield heading("Value iteration on an open grid", *(f"{side:,} x {side:,}" for side in sides))
    for slip in (0, 0.1):
        yield row(f"`slip={slip}`", *(_plan_grid(side, slip) for side in sides))


def n_tuples_2048(minutes: float = 10, games: int = 500) -> Iterator[str]:
    game, reached = load_game("2048"), 0
    with tempfile.TemporaryDirectory() as out:
        result = train("2048", "q-learning", out, seconds=60 * minutes, seed=SEED)
        agent = load_agent(out)
        for seed in range(games):
            here, luck = Position.parse(game), random.Random(seed)
            while not here.is_over:
                is_chance = here.seat == CHANCE
                move = game.draw_outcome(here.state, luck) if is_chance else agent.decide(here).move
                here = here.after(move)
            reached += "2048" in here.snapshot
    yield heading("2048, no search", "Moves learned from", "Games", "Reached 2048")
    yield row(
        f"`q-learning`, {minutes:g} minutes", f"{result.steps:,}", games, f"{reached / games:.1%}"
    )
