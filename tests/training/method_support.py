"""What the tests of tabular and linear methods share."""

import random
import textwrap
from unittest import mock

import gymnasium

from counterplay.agents import load_agent
from counterplay.games import CHANCE, Position
from counterplay.training import start, train
from examples.classic_experiments import game_of, make_learner

TREADMILL = f"gym:{__name__}:Treadmill-v0"
CORRIDOR = "gridworld:rows=S.....G,discount=0.5"


class Treadmill(gymnasium.Env):
    """Pays 1 for every step but the first, and ends only at its time limit."""

    observation_space, action_space = gymnasium.spaces.Discrete(2), gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.is_running = 0
        return 0, {}

    def step(self, action):
        reward, self.is_running = self.is_running, 1
        return 1, reward, False, False, {}


gymnasium.register("Treadmill-v0", Treadmill, max_episode_steps=3)


def learned(spec, algorithm, steps, **settings):
    learner = make_learner(spec, algorithm, **settings)
    learner.advance(steps)
    return learner


def trained(spec, algorithm, out, steps=None, resume=False, **settings):
    """The path of a run with no evaluation and no picture."""
    settings["eval_games"] = 0
    with mock.patch.object(start, "_draw"):
        return train(
            spec, algorithm, out, steps=steps, seed=1, resume=resume, settings=settings
        ).path


def at(spec, moves=""):
    return Position.parse(game_of(spec), moves.split())


def write(folder, source, name="knowledge.py"):
    (folder / name).write_text(textwrap.dedent(source))
    return str(folder / name)


def mean_return(spec, path, games, seat=0):
    """Of a checkpoint, or of `random`, against random play."""
    game, agent, rng, total = game_of(spec), load_agent(str(path)), random.Random(0), 0.0
    for number in range(games):
        here = Position.parse(game)
        while not here.is_over and len(here.moves) < game.move_limit:
            if here.seat == CHANCE:
                move = game.draw_outcome(here.state, rng)
            elif here.seat == seat:
                move = agent.decide(here, seed=number).move
            else:
                move = rng.choice(here.legal_moves)
            here = here.after(move)
        total += here.returns[seat]
    return total / games
