"""Checks what a user asked for, and turns it into a plan."""

import hashlib
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

from counterplay import games
from counterplay.agents import Agent, Budget, load_agent
from counterplay.errors import CounterplayError, InvalidInputError, quote
from counterplay.games import Game
from counterplay.specs import require_between
from counterplay.tournament.openings import read_openings, usual_opening_plies
from counterplay.tournament.plan import Entrant, Plan
from counterplay.tournament.sprt import Sprt

MOST_ENTRANTS = 32
MOST_GAMES = 100_000_000
# A colon comes before any = in a spec, so this cannot mistake an option for a name.
_NAMED = re.compile(r"([^:=]+)=(.+)", re.DOTALL)


@dataclass(frozen=True)
class Tournament:
    """What to play. An agent is a spec, or `NAME=SPEC` to give it a name in the results."""

    game: str
    agents: Sequence[str]
    games: int  # for each pairing, rounded up so that every opening is played from each seat
    _: KW_ONLY
    seconds: float | None = None
    simulations: int | None = None
    seed: int | None = None  # drawn if absent
    gauntlet: bool = False  # the first agent meets each other one, and they do not meet
    opening_plies: int | None = None  # random moves to start with; by default, enough for variety
    openings: str | Path | None = None  # a file with one opening a line
    margin: float = 0.5
    timeout: float = 60.0
    sprt: Sprt | None = None

    def plan(self, game: Game[Any], seed: int) -> Plan:
        with self.entered(game, seed) as (plan, _):
            return plan

    @contextmanager
    def entered(self, game: Game[Any], seed: int) -> Iterator[tuple[Plan, list[Agent]]]:
        """The plan, and the agents that it names, loaded and started."""
        with ExitStack() as stack:
            agents: list[Agent] = []

            def start(spec: str) -> Agent:
                agents.append(agent := stack.enter_context(closing(load_agent(spec))))
                agent.check_game(game)
                agent.prepare(game)
                return agent

            yield self._plan(game, seed, start), agents

    def _plan(self, game: Game[Any], seed: int, start: Callable[[str], Agent]) -> Plan:
        Budget(self.seconds, self.simulations)
        require_between("tournament", "the number of agents", len(self.agents), 2, MOST_ENTRANTS)
        require_between("tournament", "games", self.games, 1, MOST_GAMES)
        require_between("tournament", "opening plies", self.opening_plies or 0, 0, 1000)
        require_between("tournament", "margin", self.margin, 0, 86_400)
        require_between("tournament", "timeout", self.timeout, 0.001, 86_400)
        if self.sprt and len(self.agents) != 2:
            raise _bad("an SPRT compares exactly two agents")
        if self.openings and self.opening_plies is not None:
            raise _bad("give a file of openings or a number of opening plies, not both")
        plies = self.opening_plies
        if plies is None:
            plies = 0 if self.openings else usual_opening_plies(game)
        plan = Plan(
            game=game.spec,
            seat_count=game.seat_count,
            entrants=_enter(self.agents, start),
            rounds=math.ceil(self.games / game.seat_count),
            seed=seed,
            gauntlet=self.gauntlet,
            seconds=self.seconds,
            simulations=self.simulations,
            margin=self.margin,
            timeout=self.timeout,
            opening_plies=plies,
            openings=read_openings(game, Path(self.openings)) if self.openings else (),
            sprt=self.sprt,
            game_revision=revision_of(game),
        )
        require_between("tournament", "the games in all", plan.game_count, 1, MOST_GAMES)
        return plan


def revision_of(game: Game[Any]) -> str:
    """A user's module is named after its text, and a compiled game's config holds its map."""
    with suppress(CounterplayError):
        games.load_built_in_game(game.spec)
        return ""  # it reads no file
    config = bytes(game.config) if isinstance(game, games.CompiledGame) else b""
    return hashlib.sha256(type(game).__module__.encode() + config).hexdigest()[:12]


def _enter(texts: Sequence[str], start: Callable[[str], Agent]) -> tuple[Entrant, ...]:
    """Tries each agent now, so that a missing program or server costs no games."""
    entrants: dict[str, Entrant] = {}
    for text in texts:
        named = None if Path(text[:255]).exists() else _NAMED.fullmatch(text)
        given, spec = (named[1].strip(), named[2]) if named else (text.strip(), text)
        if named and given in entrants:
            raise _bad(f"the name {quote(given)} is given twice")
        name, copies = given, 1
        while name in entrants:
            copies += 1
            name = f"{given} #{copies}"
        agent = start(spec)
        entrants[name] = Entrant(name, agent.spec, agent.revision)
    return tuple(entrants.values())


def _bad(message: str) -> InvalidInputError:
    return InvalidInputError("BAD_TOURNAMENT", f"tournament: {message}")
