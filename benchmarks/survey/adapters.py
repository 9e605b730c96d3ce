"""Other libraries' games beside those libraries, and our games as their environments."""

import random
from collections.abc import Iterator
from itertools import islice
from typing import Any

import gymnasium
import numpy as np
import pettingzoo
from open_spiel.python.algorithms import mcts

from benchmarks.harness import on_cores
from benchmarks.survey.gaps import Gap, table, timed
from counterplay.agents import Budget, load_agent
from counterplay.agents.outside.openspiel import MctsSettings
from counterplay.agents.outside.openspiel_child import mcts_search
from counterplay.games import OVER, Position, load_game
from counterplay.games.environments import GymnasiumEnv, PettingZooEnv
from counterplay.tournament.openings import random_opening


def gaps() -> Iterator[str]:
    with on_cores(1):
        yield from table(_rows())


def _rows() -> Iterator[Gap]:
    for name, simulations in (("breakthrough", 1000), ("backgammon", 100), ("go", 100)):
        yield from _openspiel_search(name, simulations)
    yield _openspiel_history("go", 300)
    yield _pettingzoo_search("classic/connect_four-v3", 200)
    yield _pettingzoo_search("classic/chess-v6", 1000, "mcts")
    for name, steps in (("chess-v6", 300), ("go-v6", 1000)):
        game, env = f"pettingzoo:classic/{name}", pettingzoo.make("aec", f"classic/{name}")
        job = f"{steps:,} observed moves of `{game}`"
        yield Gap(job, _game_steps(game, steps), "The environment", _turn_steps(env, steps))
    ours, theirs = _game_steps("gym:Taxi-v4", 10_000), _gym_steps(gymnasium.make("Taxi-v4"), 10_000)
    yield Gap("10,000 observed moves of `gym:Taxi-v4`", ours, "The environment", theirs)
    for game, name in (("connect_four", "connect_four-v3"), ("go:size=19", "go-v6")):
        envs = PettingZooEnv(game), pettingzoo.make("aec", f"classic/{name}")
        ours, theirs = (_turn_steps(env, 1000) for env in envs)
        yield Gap(f"1,000 steps of `PettingZooEnv('{game}')`", ours, f"`{name}`", theirs)
    envs = GymnasiumEnv("gridworld:map=cliff"), gymnasium.make("CliffWalking-v1")
    ours, theirs = (_gym_steps(env, 10_000) for env in envs)
    job = "10,000 steps of `GymnasiumEnv('gridworld:map=cliff')`"
    yield Gap(job, ours, "`CliffWalking-v1`", theirs)


def _search(position: Position, simulations: int, spec: str = "uct") -> float:
    agent, budget = load_agent(spec), Budget(simulations=simulations)
    assert agent.decide(position, budget).simulations == simulations
    return timed(lambda: agent.decide(position, budget), 3)


def _openspiel_search(name: str, simulations: int) -> Iterator[Gap]:
    position = random_opening(load_game(f"openspiel:{name}"), 6, seed=0)
    while position.seat < 0:
        position = position.after(position.legal_moves[0])
    state, rng = position.state.inner, np.random.RandomState(0)
    evaluator = mcts.RandomRolloutEvaluator(1, rng)
    bot = mcts.MCTSBot(state.get_game(), 2.0, simulations, evaluator, random_state=rng)
    job = f"`uct`, {simulations:,} simulations of `openspiel:{name}`"
    ours = _search(position, simulations)
    yield Gap(job, ours, "Its Python MCTS", timed(lambda: bot.mcts_search(state), 3))
    native = timed(lambda: mcts_search(state, MctsSettings(), 0, simulations=simulations), 3)
    yield Gap(job, ours, "Its C++ MCTS", native)


def _openspiel_history(name: str, plies: int) -> Gap:
    game = load_game(f"openspiel:{name}")
    position = random_opening(game, plies, seed=0)
    names, inner = position.history(), position.state.inner.get_game()

    def replay() -> None:
        state = inner.new_initial_state()
        for text in names:
            state.apply_action(state.string_to_action(text))

    ours = timed(lambda: Position.parse(game, names))
    job = f"Reading {plies} moves of `openspiel:{name}`"
    return Gap(job, ours, "Its `string_to_action`", timed(replay))


def _pettingzoo_search(name: str, simulations: int, agent: str = "uct") -> Gap:
    """`uct` plays a game for each simulation. In chess, `mcts` makes no playouts."""
    env, rng = pettingzoo.make("aec", name), random.Random(0)
    ours = _search(Position.parse(load_game(f"pettingzoo:{name}")), simulations, agent)
    job = f"`{agent}`, {simulations:,} simulations of `pettingzoo:{name}`"
    if agent == "mcts":
        return Gap(job, ours, "As many steps of the environment", _turn_steps(env, simulations))
    theirs = timed(lambda: [sum(_episode(env, rng)) for _ in range(simulations)], 3)
    return Gap(job, ours, "As many random games of the environment", theirs)


def _game_steps(spec: str, count: int) -> float:
    game = load_game(spec)

    def play() -> None:
        rng, state = random.Random(0), game.start()
        for _ in range(count):
            if game.to_move(state) == OVER:
                state = game.start()
            game.observe(state, game.to_move(state))
            game.apply(state, rng.choice(game.legal_moves(state)))

    return timed(play, 3)


def _episode(env: Any, rng: random.Random) -> Iterator[int]:
    """Yields 1 for each move."""
    env.reset(seed=0)
    while True:
        seen, _, ended, cut, _ = env.last()
        if ended or cut:
            return
        env.step(rng.choice(np.flatnonzero(seen["action_mask"]).tolist()))
        yield 1


def _turn_steps(env: Any, count: int) -> float:
    def play() -> None:
        rng, done = random.Random(0), 0
        while done < count:
            done += sum(islice(_episode(env, rng), count - done))

    return timed(play, 3)


def _gym_steps(env: Any, count: int) -> float:
    every = np.ones(env.action_space.n, np.int8)

    def play() -> None:
        rng, (_, info) = random.Random(0), env.reset(seed=0)
        for _ in range(count):
            moves = info.get("action_mask", every).nonzero()[0].tolist()
            _, _, ended, cut, info = env.step(rng.choice(moves))
            if ended or cut:
                _, info = env.reset()

    return timed(play, 3)
