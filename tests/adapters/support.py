"""Random play, and environments that a third party might have written."""

import random
import threading

import gymnasium
import numpy as np
import pettingzoo
from gymnasium import spaces

from counterplay.games import CHANCE, Position


def random_game(game, seed=0, setup="", longest=400):
    """Every position of one game."""
    rng, positions = random.Random(seed), [Position.parse(game, setup=setup)]
    while not (now := positions[-1]).is_over and len(positions) <= longest:
        chance = now.seat == CHANCE
        move = game.draw_outcome(now.state, rng) if chance else rng.choice(now.legal_moves)
        positions.append(now.after(move))
    return positions


class Counter(gymnasium.Env, gymnasium.utils.EzPickle):
    """Pays the action, which is 1 or 2, for `Length` steps."""

    steps_taken = 0

    def __init__(self, flaw="", Length=8):
        gymnasium.utils.EzPickle.__init__(self, flaw, Length)
        self.flaw, self.length = flaw, Length
        self.action_space = spaces.Discrete(2, start=1)
        self.observation_space = spaces.Box(0, np.inf, (1,))
        self.lock = threading.Lock() if flaw == "lock" else None
        self.buffer = np.zeros(1, np.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.tally = [0]
        if self.flaw == "shared":
            tally = self.tally
            self.find_tally = lambda: tally
        self.buffer[0] = 0
        return self.buffer, {}

    def step(self, action):
        Counter.steps_taken += 1
        tally = self.find_tally() if self.flaw == "shared" else self.tally
        tally[0] += 1
        self.buffer[0] = tally[0]
        noise = {"dice": self.np_random.random, "unseeded": random.random}.get(self.flaw, int)()
        return self.buffer, action + noise, tally[0] >= self.length, False, {}


class Switches(gymnasium.Env):
    action_space = spaces.MultiDiscrete([2, 3])
    observation_space = spaces.Dict(last=spaces.Discrete(3), lit=spaces.MultiBinary(1))

    def reset(self, *, seed=None, options=None):
        mask = (np.array([1, 1]), np.array([0, 1, 1]))
        return {"last": 0, "lit": np.zeros(1, np.int8)}, {"action_mask": mask}

    def step(self, action):
        return {"last": action[1], "lit": action[:1]}, 0, True, False, {}


class Relay(pettingzoo.ParallelEnv):
    """Each runner is paid its action. The first leaves after one round, the second after three."""

    metadata = {"name": "relay"}  # noqa: RUF012
    possible_agents = ("first", "second")
    render_mode = None

    def action_space(self, agent):
        return spaces.Discrete(3 if agent == "first" else 4)

    def observation_space(self, agent):
        return spaces.Discrete(4 if agent == "first" else 5)

    def reset(self, seed=None, options=None):
        self.agents, self.round = list(self.possible_agents), 0
        return dict.fromkeys(self.agents, 0), self._infos()

    def _infos(self):
        sizes = {agent: self.action_space(agent).n for agent in self.agents}
        return {agent: {"action_mask": np.arange(size) > 0} for agent, size in sizes.items()}

    def step(self, actions):
        self.round += 1
        seen, infos = dict.fromkeys(self.agents, self.round), self._infos()
        ended = {agent: agent == "first" or self.round == 3 for agent in self.agents}
        self.agents = [agent for agent in self.agents if not ended[agent]]
        return seen, dict(actions), ended, dict.fromkeys(ended, False), infos


gymnasium.register("Counter-v0", Counter)
gymnasium.register("Switches-v0", Switches)
pettingzoo.register("parallel", "tests/relay-v0", Relay)
