"""Gymnasium's control tasks with the default settings, and CartPole beside Stable-Baselines3."""

import tempfile
from collections.abc import Iterator, Sequence
from statistics import median

from benchmarks.harness import heading, on_cores, row
from benchmarks.peer_learning.cartpole import GAME, Act, Advance, Attempt, time_to_threshold
from benchmarks.training import new_learner
from counterplay.training import train

SEEDS = (1, 2, 3)
RUNS = (
    ("Acrobot-v1", "dqn", 40_000),
    ("Acrobot-v1", "ppo", 60_000),
    ("Acrobot-v1", "a2c", 200_000),
    ("Acrobot-v1", "reinforce", 200_000),
    ("CartPole-v1", "q-learning", 500_000),
    ("CartPole-v1", "sarsa", 500_000),
)


def own_learner(algorithm: str, seed: int) -> tuple[Advance, Act]:
    """It acts by the network that a checkpoint would hold."""
    learner = new_learner(f"gym:{GAME}", algorithm, seed)

    def advance() -> int:
        learner.advance(learner.steps + 1)
        return learner.steps

    return advance, lambda seen: learner.optimiser.playing.predict(seen)[0].argmax(axis=1)


def _cells(attempts: Sequence[Attempt]) -> tuple[str, str]:
    seconds = (f"{'' if each.reached else 'over '}{each.seconds:.2f}" for each in attempts)
    return ", ".join(seconds), f"{median(each.steps for each in attempts):,.0f}"


def _final_return(name: str, algorithm: str, steps: int, seed: int) -> str:
    with tempfile.TemporaryDirectory() as out:
        settings = {"eval_games": 20, "eval_every": "1h"}
        result = train(f"gym:{name}", algorithm, out, steps=steps, seed=seed, settings=settings)
    return f"{result.evaluation['return']:.0f}"


def control_returns() -> Iterator[str]:
    yield heading("Task", "Algorithm", "Steps", "Mean return of 20 games, for each seed")
    for name, algorithm, steps in RUNS:
        returns = (_final_return(name, algorithm, steps, seed) for seed in SEEDS)
        yield row(name, f"`{algorithm}`", f"{steps:,}", ", ".join(returns))


def cartpole_race() -> Iterator[str]:
    from benchmarks.peer_learning.stable_baselines import cartpole_attempt  # the extra `peers`

    columns = ("Seconds", "Median steps", "Stable-Baselines3's seconds", "Its steps")
    yield heading("CartPole-v1 to 475, one core", *columns, "Ratio of median times")
    for algorithm in ("dqn", "ppo", "a2c", "reinforce"):
        with on_cores(1):
            ours = [time_to_threshold(*own_learner(algorithm, seed)) for seed in SEEDS]
            if algorithm not in ("dqn", "ppo"):
                yield row(f"`{algorithm}`", *_cells(ours), "", "", "")
                continue
            theirs = [cartpole_attempt(algorithm, seed) for seed in SEEDS]
        ratio = median(each.seconds for each in theirs) / median(each.seconds for each in ours)
        yield row(f"`{algorithm}`", *_cells(ours), *_cells(theirs), f"{ratio:.1f}")
