"""Drives a PettingZoo environment through its turn-based API."""

import copy
from typing import Any

from counterplay.games.adapters.episode import Episode, Seat, Turn
from counterplay.games.game import OVER


class PettingZooEpisode(Episode):
    def __init__(self, env: Any, seats: tuple[Seat, ...], seed: int) -> None:
        self.env, self.seats = env, seats
        self._agents = tuple(env.possible_agents)
        self._parting_views: dict[Any, Any] = {}
        env.reset(seed=seed)
        self.turn = self._next_turn((0.0,) * len(seats))

    def step(self, move: int) -> None:
        self.env.step(self.seats[self.turn.seat].actions.action(move))
        rewards = self.env.rewards
        paid = zip(self._agents, self.turn.returns, strict=True)
        self.turn = self._next_turn(tuple(so_far + float(rewards.get(a, 0)) for a, so_far in paid))

    def observation(self, seat: int) -> Any:
        agent = self._agents[seat]
        if agent in self.env.agents:
            return self.env.observe(agent)
        return self._parting_views.get(agent)

    def _next_turn(self, returns: tuple[float, ...]) -> Turn:
        """Goes by the flags, since a mask can still allow moves after the end."""
        env = self.env
        ended, cut = env.terminations, env.truncations
        # The last agents are not stepped out of the game, so that they can still observe it.
        while not all(ended[agent] or cut[agent] for agent in env.agents):
            agent = env.agent_selection
            seen = env.observe(agent)
            if not (ended[agent] or cut[agent]):
                seat = self._agents.index(agent)
                legal = self.seats[seat].actions.legal(seen, env.infos.get(agent, {}))
                return Turn(seat, legal, returns)
            self._parting_views[agent] = copy.deepcopy(seen)
            env.step(None)
            ended, cut = env.terminations, env.truncations
        return Turn(OVER, (), returns, truncated=not all(ended[agent] for agent in env.agents))
