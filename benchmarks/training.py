"""How fast the classical learners go, and how good they get."""

import random
import tempfile
from collections.abc import Iterator
from functools import cache
from time import perf_counter

from open_spiel.python import rl_environment
from open_spiel.python.algorithms.tabular_qlearner import QLearner

from benchmarks.harness import heading, on_cores, row
from benchmarks.strength import SEED
from counterplay.agents import load_agent
from counterplay.games import CHANCE, Position, load_game
from counterplay.training import train


def _peer_rate(seconds: float = 5.0) -> float:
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
            _peer_rate(),
            _count_optimal(out),
        )
    yield heading("Tic-tac-toe, 10 s", "Steps/s", "OpenSpiel", "Ratio", "Optimal in")
    rates = (f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.0f}")
    yield row("`q-learning`", *rates, f"{optimal:,} of {positions:,}")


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
