"""The games and agents that a server offers, under the names that callers use."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any, Self
from weakref import WeakKeyDictionary

from counterplay.agents import NAMED_AGENTS, Agent, at_level, load_agent
from counterplay.agents.checkpoint.agent import CheckpointAgent, checkpoint_behind, is_network
from counterplay.agents.levels import read_level
from counterplay.agents.warmup import warm_up
from counterplay.errors import InvalidInputError, NotFoundError, UnsupportedError, quote, suggest
from counterplay.games import BUILT_IN_GAMES, Game, load_built_in_game
from counterplay.protocol import DEFAULT_AGENT
from counterplay.server.hosted_network import HostedNetwork


class Catalog:
    """The built-in games and named agents, and those that the operator adds.

    All that is not built in is loaded beforehand, so a caller's text can only look it up.
    """

    def __init__(
        self,
        games: Mapping[str, Game[Any]] | None = None,
        agents: Mapping[str, Agent] | None = None,
        device: str = "auto",
    ) -> None:
        self.agents = {name: load_agent(name, device) for name in NAMED_AGENTS}
        self.agents |= {_fold(name): agent for name, agent in (agents or {}).items()}
        self._levels = {
            (name, level): at_level(agent, level)
            for name, agent in self.agents.items()
            for level in agent.levels
        }
        self._added_games = {spec.strip(): game for spec, game in (games or {}).items()}
        self.game_names = list(BUILT_IN_GAMES)
        for spec, game in list(self._added_games.items()):
            name = self._claim_name(game) or spec
            if name not in self.game_names:
                self.game_names.append(name)
        self._host_networks({})

    def _claim_name(self, game: Game[Any]) -> str | None:
        """The game's own name if that is free, or else that with its file's options."""
        name, options = _fold(game.name), game.spec.partition(".py:")[2]
        if name not in BUILT_IN_GAMES:
            for each in (name, f"{name}:{options}" if options else name):
                if self._added_games.setdefault(each, game) is game:
                    return each
        return None

    def with_agent(self, listed: str, agent: Agent) -> Self:
        """A copy in which a checkpoint's agent has a successor, warm and for the same games."""
        old, new = checkpoint_behind(self.agents[listed]), checkpoint_behind(agent)
        assert old is not None
        assert new is not None
        was, now = (each.checkpoint.manifest.game.spec for each in (old, new))
        if was != now:
            raise UnsupportedError(
                "WRONG_GAME", f"the checkpoint {new.spec} is for {now}, not {was}"
            )
        changed = copy.copy(self)
        changed.agents = self.agents | {listed: agent}
        changed._host_networks({k: v for k, v in self.networks.items() if k != listed})
        if game := self._game_learned(old):
            agent.check_game(game)
            warm_up([game], [agent])
        if network := changed.networks.get(listed):
            _ = network.move_names
        return changed

    def _host_networks(self, kept: Mapping[str, HostedNetwork]) -> None:
        self._networks_by_game: WeakKeyDictionary[Game[Any], list[HostedNetwork]]
        self._networks_by_game = WeakKeyDictionary()
        # By spec, the networks of games whose rules the server lacks.
        self._unsimulated: dict[str, list[HostedNetwork]] = {}
        self.networks = {
            name: kept.get(name) or HostedNetwork(name, agent, self._game_learned(agent))
            for name, agent in self.agents.items()
            if is_network(agent)
        }
        for network in self.networks.values():
            if network.game is None and _fold(network.game_spec) not in self.game_names:
                self._unsimulated.setdefault(_fold(network.game_spec), []).append(network)

    def _game_learned(self, agent: CheckpointAgent) -> Game[Any] | None:
        game = next(filter(agent.can_play, self._added_games.values()), None)
        try:
            game = game or load_built_in_game(agent.checkpoint.manifest.game.spec)
        except (InvalidInputError, NotFoundError):
            return None
        return game if agent.can_play(game) else None

    def game(self, spec: str) -> Game[Any]:
        added = self._added_games.get(spec.strip()) or self._added_games.get(_fold(spec))
        if added is not None:
            return added
        if self._unsimulated and _fold(spec) in self._unsimulated:
            raise UnsupportedError(
                "CANNOT_SIMULATE",
                f"this server lacks the library of {quote(spec)}; send an observation",
            )
        try:
            return load_built_in_game(spec)
        except NotFoundError:
            raise _unknown("game", spec, self.game_names) from None

    def agent(self, name: str) -> tuple[str, Agent]:
        """The agent and its listed name."""
        listed = _fold(name) or DEFAULT_AGENT
        if listed not in self.agents:
            raise _unknown("agent", name, self.agents)
        return listed, self.agents[listed]

    def at_level(self, listed: str, level: str) -> Agent:
        """An empty level is full strength."""
        agent = self.agents[listed]
        return self._levels[listed, read_level(agent, level)] if level.strip() else agent

    def networks_for(self, spec: str) -> list[HostedNetwork]:
        """Those that take observations of this game."""
        if networks := self._unsimulated.get(_fold(spec)):
            return networks
        game = self.game(spec)
        if (networks := self._networks_by_game.get(game)) is None:
            networks = [each for each in self.networks.values() if each.agent.can_play(game)]
            self._networks_by_game[game] = networks
        return networks

    def games_played_by(self, listed: str) -> list[str]:
        if (network := self.networks.get(listed)) and network.game is None:
            return [network.game_spec]
        return [name for name in self.game_names if self.agents[listed].can_play(self.game(name))]


def _fold(name: str) -> str:
    return name.strip().lower()


def _unknown(kind: str, name: str, known: Iterable[str]) -> NotFoundError:
    return NotFoundError(
        f"UNKNOWN_{kind.upper()}", f"unknown {kind} {quote(name)}; {suggest(name, known)}"
    )
