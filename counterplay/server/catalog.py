"""The games and agents that a server offers, under the names that callers use."""

from collections.abc import Iterable, Mapping
from typing import Any

from counterplay.agents import NAMED_AGENTS, Agent, load_agent
from counterplay.errors import NotFoundError, quote, suggest
from counterplay.games import BUILT_IN_GAMES, Game, load_built_in_game
from counterplay.protocol import DEFAULT_AGENT


class Catalog:
    """The built-in games and named agents, and those that the operator adds.

    All that is not built in is loaded beforehand, so a caller's text can only look it up.
    """

    def __init__(
        self,
        games: Mapping[str, Game[Any]] | None = None,
        agents: Mapping[str, Agent] | None = None,
    ) -> None:
        self.agents = {name: load_agent(name) for name in NAMED_AGENTS}
        self.agents |= {_fold(name): agent for name, agent in (agents or {}).items()}
        self._added_games = {spec.strip(): game for spec, game in (games or {}).items()}
        self.game_names = list(BUILT_IN_GAMES)
        for spec, game in list(self._added_games.items()):
            name = _fold(game.name)
            if name in BUILT_IN_GAMES or self._added_games.setdefault(name, game) is not game:
                name = spec
            if name not in self.game_names:
                self.game_names.append(name)

    def game(self, spec: str) -> Game[Any]:
        added = self._added_games.get(spec.strip()) or self._added_games.get(_fold(spec))
        if added is not None:
            return added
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

    def games_played_by(self, agent: Agent) -> list[str]:
        return [name for name in self.game_names if agent.can_play(self.game(name))]


def _fold(name: str) -> str:
    return name.strip().lower()


def _unknown(kind: str, name: str, known: Iterable[str]) -> NotFoundError:
    return NotFoundError(
        f"UNKNOWN_{kind.upper()}", f"unknown {kind} {quote(name)}; {suggest(name, known)}"
    )
