"""A game as a turn-based PettingZoo environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from counterplay.games import OVER, Game
from counterplay.games.environments.playthrough import RENDER_MODES, Playthrough

Observation = dict[str, NDArray[Any]]


class PettingZooEnv(AECEnv[str, Any, Any]):
    """Seat N is the agent `player_N`. An illegal action raises, and leaves the game as it was."""

    def __init__(self, game: Game[Any] | str, render_mode: str | None = None) -> None:
        self._play = Playthrough(game, render_mode)
        self.game, self.render_mode = self._play.game, render_mode
        self.metadata = {
            "name": self.game.spec,
            "render_modes": RENDER_MODES,
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(self.game.seat_count)]
        count = self.game.action_count
        self.action_spaces = {agent: spaces.Discrete(count) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=self._play.observation_space(),
                action_mask=spaces.Box(0, 1, (count,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._seeds = np.random.default_rng()

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._seeds = np.random.default_rng(seed)
        self._play.restart(int(self._seeds.integers(2**63)))
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict(self.rewards)
        self.infos = {agent: {} for agent in self.agents}
        self._pass_the_turn()

    def step(self, action: int | None) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        self.rewards = dict(zip(self.agents, self._play.play(action), strict=True))
        self._cumulative_rewards[agent] = 0.0
        self._accumulate_rewards()
        self._pass_the_turn()

    def _pass_the_turn(self) -> None:
        play = self._play
        self.terminations = dict.fromkeys(self.agents, play.terminated)
        self.truncations = dict.fromkeys(self.agents, play.truncated)
        self.agent_selection = self.agents[0 if play.seat == OVER else play.seat]

    def observe(self, agent: str) -> Observation:
        seat = self.possible_agents.index(agent)
        return {"observation": self._play.observe(seat), "action_mask": self._play.mask(seat)}

    def render(self) -> str | None:
        return self._play.render()

    def close(self) -> None:
        """There is nothing to release, but PettingZoo asks for this wherever there is `render`."""
