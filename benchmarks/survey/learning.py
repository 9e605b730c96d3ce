"""Learners on others' games and large boards, and the saves and moves of a large table."""

import hashlib
import os
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import gymnasium
import numpy as np
import pettingzoo

from benchmarks.harness import COUNTERPLAY, on_cores
from benchmarks.survey.gaps import Gap, table, timed
from benchmarks.training import new_learner, openspiel_q_rate
from counterplay.agents import load_agent
from counterplay.agents.checkpoint import read_checkpoint, write_checkpoint
from counterplay.games import Position, load_game
from counterplay.training import train


def learners() -> Iterator[str]:
    with on_cores(1):
        yield from table(
            [
                _short_run("tic_tac_toe", "q-learning", "numba"),
                _short_run("connect_four", "ppo", "numba, torch, onnx, onnxruntime"),
                *_large_table(1_000_000),
                *_large_table(10_000_000),
                *_tables_of_adapted_games(),
                _acrobot(),
                _network_round("go:size=19"),
                _network_round("hearts"),
            ]
        )


def _short_run(game: str, algorithm: str, libraries: str) -> Gap:
    def command() -> None:
        with tempfile.TemporaryDirectory() as out:
            options = ("--algo", algorithm, "--steps=256", "--out", out)
            subprocess.run([*COUNTERPLAY, "train", game, *options], capture_output=True, check=True)

    imports = f"import {libraries}, matplotlib.figure"
    bare = partial(subprocess.run, [sys.executable, "-c", imports], check=True)
    job = f"`train {game} --algo {algorithm} --steps 256`"
    return Gap(job, timed(command, 1), f"`{imports}`", timed(bare, 1))


def _large_table(steps: int) -> Iterator[Gap]:
    settings = {"representation": "table", "eval_games": 0}
    with tempfile.TemporaryDirectory() as out:
        result = train("connect_four", "q-learning", out, steps=steps, seed=1, settings=settings)
        size, stored = f"{result.metrics['states']:,.0f} states", read_checkpoint(out)
        file = result.path / stored.manifest.weights_file

        def load() -> None:
            load_agent(out).decide(Position.parse(load_game("connect_four"), ["4"]))

        def write() -> None:
            with Path(out, "bare").open("wb") as bare:
                for array in stored.tensors.values():
                    hashlib.sha256(array.data)
                    bare.write(array.data)
                os.fsync(bare.fileno())

        read = timed(lambda: hashlib.sha256(file.read_bytes()), 1)
        yield Gap(f"Load a table of {size}, and move", timed(load, 1), "Read and hash it", read)
        save = partial(write_checkpoint, result.path, stored.manifest, {}, stored.tensors, 1, 0)
        yield Gap(f"Save a table of {size}", timed(save, 1), "Hash and write it", timed(write, 1))


def _seconds_a_step(spec: str, algorithm: str, steps: int, **settings: Any) -> float:
    learner = new_learner(spec, algorithm, **settings)
    return _mean_step(lambda: (learner.advance(learner.steps + 1), learner.steps)[1], steps)


def _mean_step(advance: Callable[[], int], steps: int) -> float:
    """`advance` plays a little, and returns the steps made since the start."""
    first, began = advance(), perf_counter()
    while (done := advance() - first) < steps:
        pass
    return (perf_counter() - began) / done


def _tables_of_adapted_games(steps: int = 20_000) -> Iterator[Gap]:
    for spec, beside, peer in (
        ("gym:Taxi-v4", "A loop with a dict", _mean_step(_plain_q_learning().__next__, steps)),
        (
            "pettingzoo:classic/tictactoe-v3",
            "A loop of random moves",
            _mean_step(_random_pettingzoo_play().__next__, steps),
        ),
        ("openspiel:tic_tac_toe", "OpenSpiel's learner", 1 / openspiel_q_rate(1)),
    ):
        ours = _seconds_a_step(spec, "q-learning", steps)
        yield Gap(f"A step of `q-learning` on `{spec}`", ours, beside, peer)


def _plain_q_learning() -> Iterator[int]:
    env, rng, steps = gymnasium.make("Taxi-v4"), random.Random(1), 0
    values: defaultdict[int, list[float]] = defaultdict(lambda: [0.0] * 6)
    while True:
        (state, _), ended, is_cut = env.reset(seed=steps), False, False
        while not (ended or is_cut):
            row = values[state]
            move = rng.randrange(6) if rng.random() < 0.2 else row.index(max(row))
            state, reward, ended, is_cut, _ = env.step(move)
            row[move] += 0.5 * (reward + 0.99 * max(values[state]) * (not ended) - row[move])
            steps += 1
        yield steps


def _random_pettingzoo_play() -> Iterator[int]:
    env, rng, steps = pettingzoo.make("aec", "classic/tictactoe-v3"), random.Random(1), 0
    while True:
        env.reset()
        while not (last := env.last())[2]:
            env.step(rng.choice(last[0]["action_mask"].nonzero()[0]))
            steps += 1
        yield steps


def _acrobot(steps: int = 10_000) -> Gap:
    from benchmarks.peer_learning.stable_baselines import ppo_like_ours  # the extra `peers`

    ours = _seconds_a_step("gym:Acrobot-v1", "ppo", steps)
    theirs = _mean_step(ppo_like_ours("Acrobot-v1"), steps)
    return Gap("A step of `ppo` on Acrobot", ours, "Stable-Baselines3, set alike", theirs)


def _network_round(spec: str) -> Gap:
    """With one epoch, each step takes a pass to move and a pass to learn."""
    learner = new_learner(spec, "ppo")
    network, steps = learner.network, 4096
    ours = timed(lambda: learner.advance(learner.steps + steps), 1) / steps
    seen = learner.experience.observations(np.arange(512))

    def passes() -> None:
        network.predict(seen)
        sum(output.sum() for output in network(seen)).backward()

    alone = timed(passes, 3) / len(seen)
    return Gap(f"A step of `ppo` on `{spec}`", ours, "The network's passes alone", alone)
