"""The experiments that classic_results.py draws, and that the tests check.

Most need thousands of short runs, so they drive a learner directly and write no checkpoint.
"""

import itertools
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from counterplay.agents import load_agent
from counterplay.agents.learned.values import MoveValues
from counterplay.games import Game, Position, load_game
from counterplay.games.adapters import varied_setup
from counterplay.training import train
from counterplay.training.algorithms import learner_class
from counterplay.training.journal import METRICS_FILE, read_rows
from counterplay.training.learner import DivergedError
from counterplay.training.settings import with_defaults

RANDOM_WALK = str(Path(__file__).with_name("random_walk.py"))
BAIRD_STAR = str(Path(__file__).with_name("baird_star.py"))
BAIRD_SETTINGS = {
    "knowledge": BAIRD_STAR,
    "representation": "own",
    "policy": "random",
    "initial": -1,
    "step_size": 0.3,
}
EDGE_PATH = ["up", *["right"] * 11, "down"]
PULLS = (100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000)
DRIFT_PULLS = range(10_000, 100_001, 10_000)
DRIFT_LEARNERS: dict[str, dict[str, Any]] = {
    "epsilon-greedy, fixed step": {},
    "epsilon-greedy, means": {"step_size": 0, "averaging": 1},
    "ucb, means": {"step_size": 0, "averaging": 1, "exploration": "ucb"},
}
# The Dyna maze of Sutton and Barto. Only the goal pays.
MAZE = "gridworld:rows=.......#G/..#....#./S.#....#./..#....../.....#.../........."
SHORTEST_PATH = 14
SHAPINGS: dict[str, dict[str, Any]] = {
    "no shaping": {},
    "shaped by the true distance": {"shaping": True},
}
MOUNTAIN_CAR_STEPS = 100_000

game_of = cache(load_game)


def make_learner(spec: str, algorithm: str, seed: int = 0, **settings: Any) -> Any:
    """As `train` would make it, with the game's defaults for whatever is not given."""
    game = game_of(spec)
    config = with_defaults(game, algorithm, settings).learner
    return learner_class(algorithm)(game, algorithm, config, seed)


def play_episode(learner: Any) -> float:
    """Learners play whole episodes, so one more step is one more episode. Gives its return."""
    learner.advance(learner.steps + 1)
    return float(learner.metrics()["return"])


def greedy_path(game: Game[Any], values: MoveValues, longest: int = 40) -> list[str]:
    position = Position.parse(game)
    while not position.is_over and len(position.moves) < longest:
        by_move = values(position)
        position = position.after(max(by_move, key=by_move.__getitem__))
    return position.history()


def cliff(algorithm: str, runs: int) -> tuple[np.ndarray, list[list[str]]]:
    """The mean return of each of 500 episodes, and each run's greedy path after them."""
    returns, paths = [], []
    for seed in range(runs):
        learner = make_learner("gridworld", algorithm, seed, step_size=0.25, epsilon=0.1, memory=1)
        returns.append([play_episode(learner) for _ in range(500)])
        paths.append(greedy_path(game_of("gridworld"), learner.move_values()))
    return np.mean(returns, axis=0), paths


def is_safe_path(path: Sequence[str]) -> bool:
    """It reaches the goal, and climbs away from the edge on its way."""
    return Position.parse(game_of("gridworld"), path).is_over and path.count("up") > 1


def walk_error(n_steps: int, step_size: float, runs: int) -> float:
    """The RMS error of the 19 values after ten episodes. Every setting sees the same walks."""
    game, errors = game_of(RANDOM_WALK), []
    settings = {"values": "state", "policy": "random", "n_steps": n_steps, "step_size": step_size}
    for seed in range(runs):
        learner = make_learner(RANDOM_WALK, "sarsa", seed, memory=1, **settings)
        for _ in range(10):
            play_episode(learner)
        values = learner.move_values()
        misses = [values(Position(game, [place]))[0] - (place / 10 - 1) for place in range(1, 20)]
        errors.append(np.sqrt(np.mean(np.square(misses))))
    return float(np.mean(errors))


def mean_regret(spec: str, pulls: Iterable[int], runs: int, **settings: Any) -> np.ndarray:
    curves: list[list[float]] = []
    for seed in range(runs):
        learner = make_learner(spec, "q-learning", seed, memory=1, **settings)
        curves.append([])
        for count in pulls:
            learner.advance(count)
            curves[-1].append(learner.metrics()["regret"])
    return np.mean(curves, axis=0)


def stationary_regret(rule: str, runs: int) -> np.ndarray:
    """Epsilon-first tries each arm about five times. The two best pay 0.90 and 0.69."""
    steps = {"epsilon-first": 25, "epsilon-decreasing": 1000}.get(rule, 1)
    return mean_regret(
        "bandit:arms=5,pulls=100", PULLS, runs, exploration=rule, explore_steps=steps
    )


def drifting_regret(name: str, runs: int) -> np.ndarray:
    """The odds go once round their wave in each episode, so the drift has no seams."""
    spec = "bandit:arms=5,pulls=10000,drift=0.0001"
    return mean_regret(spec, DRIFT_PULLS, runs, **DRIFT_LEARNERS[name])


def baird(algorithm: str, steps: int = 20_000) -> tuple[list[int], list[float], bool]:
    """The steps and the largest value at each, and whether the learner stopped itself."""
    learner, game = make_learner(BAIRD_STAR, algorithm, **BAIRD_SETTINGS), game_of(BAIRD_STAR)
    counts, sizes = [], []
    try:
        for count in range(0, steps + 1, 500):
            learner.advance(count)
            values = learner.move_values()
            by_state = (values(Position(game, [place])).values() for place in range(7))
            counts.append(count)
            sizes.append(max(map(abs, itertools.chain(*by_state))))
    except DivergedError:
        return counts, sizes, True
    return counts, sizes, False


def episodes_to_shortest_path(seed: int, **settings: Any) -> int:
    """Until Q-learning's greedy path is first a shortest one."""
    learner, game = make_learner(MAZE, "q-learning", seed, memory=1, **settings), game_of(MAZE)
    episodes, path = 0, []
    while not Position.parse(game, path).is_over:
        play_episode(learner)
        episodes, path = episodes + 1, greedy_path(game, learner.move_values(), SHORTEST_PATH)
    return episodes


def mountain_car(folder: Path, seed: int) -> tuple[list[int], list[float], float]:
    """Default settings. The learning curve, and the checkpoint's mean over 100 fresh episodes."""
    spec, recording = "gym:MountainCar-v0", {"eval_games": 0, "record_every": 5000}
    train(spec, "sarsa", folder, steps=MOUNTAIN_CAR_STEPS, seed=seed, settings=recording)
    rows = list(read_rows(folder / METRICS_FILE))
    game, agent, total = game_of(spec), load_agent(str(folder)), 0.0
    for episode in range(100):
        position = Position.parse(game, setup=varied_setup(game, episode))
        while not position.is_over:
            game.apply(position.state, agent.decide(position).move)  # `after` would copy the car
            position = Position(game, position.state)
        total += position.returns[0]
    return [row["steps"] for row in rows], [row["return"] for row in rows], total / 100
