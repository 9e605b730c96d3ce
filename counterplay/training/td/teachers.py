"""Starts each episode in Python, and supplies its moves when an agent or a record makes them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from counterplay.agents import Agent, load_agent
from counterplay.agents.learned.answers import Answers
from counterplay.agents.learned.model import BEGIN, NO_ADVICE, NO_MORE, STATE, TEACH
from counterplay.errors import InvalidInputError, UnsupportedError
from counterplay.games import CHANCE, Game, Position
from counterplay.games.adapters import varied_setup
from counterplay.games.link import RANDOM_PLAYOUT
from counterplay.seeds import derive_seed
from counterplay.tournament.folder import read_games, read_plan
from counterplay.training.budget import repeatable_budget
from counterplay.training.td.config import PlayConfig
from counterplay.training.td.designing import bad_config


class Demonstration(NamedTuple):
    setup: str
    moves: Sequence[str]


class Teacher(NamedTuple):
    agent: Agent | None
    epsilon: float
    games: Sequence[Demonstration]


def find_teacher(game: Game[Any], config: PlayConfig) -> Teacher | None:
    if config.demonstrations:
        folder = Path(config.demonstrations)
        if (played := read_plan(folder).game) != game.spec:
            raise bad_config(
                f"demonstrations: {folder} holds games of {played}, not of {game.spec}"
            )
        games = [Demonstration(each.setup, each.moves) for each in sorted(read_games(folder))]
        if not games:
            raise bad_config(f"demonstrations: {folder} holds no games")
        return Teacher(None, 0.0, games)
    if not config.policy or config.policy == "random":  # the loop itself can move at random
        return None
    agent = load_agent(config.policy)
    agent.check_game(game)
    return Teacher(agent, config.policy_epsilon, ())


class Episodes(Answers):
    """Each episode's luck depends on its number alone, so a resumed run goes on exactly."""

    def __init__(self, *arguments: Any, seed: int, teacher: Teacher | None, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._seed, self._teacher = seed, teacher
        self._setup = ""
        self._history: list[int] = []
        self._script: Sequence[str] = ()

    def _answer(self, op: int, slot: int, number: int) -> int:
        if op == BEGIN:
            self._begin(number)
            return 0
        if op == TEACH:
            return self._advise()
        if op == RANDOM_PLAYOUT and self._teacher:
            while (seat := self._game.to_move(self._states[slot])) == CHANCE:
                self._apply(slot, self._game.draw_outcome(self._states[slot], self._rng))
            return seat
        return super()._answer(op, slot, number)

    def _apply(self, slot: int, move: int) -> None:
        super()._apply(slot, move)
        if slot == STATE:
            self._history.append(move)

    def _begin(self, episode: int) -> None:
        seed = derive_seed(self._seed, episode)
        self._rng.seed(seed)
        self._setup, self._history = varied_setup(self._game, seed), []
        if self._teacher and self._teacher.games:
            self._setup, self._script = self._teacher.games[episode % len(self._teacher.games)]
        self._states[STATE] = Position.parse(self._game, setup=self._setup).state

    def _advise(self) -> int:
        assert self._teacher
        agent, ply = self._teacher.agent, len(self._history)
        position = Position(self._game, self._states[STATE], self._setup, tuple(self._history))
        if not agent:
            return (
                _recorded_move(position, self._script[ply]) if ply < len(self._script) else NO_MORE
            )
        if position.seat == CHANCE or self._rng.random() < self._teacher.epsilon:
            return NO_ADVICE
        return agent.decide(position, repeatable_budget(agent), self._rng.getrandbits(48)).move


def _recorded_move(position: Position, name: str) -> int:
    try:
        return position.parse_move(name)
    except InvalidInputError as error:
        # As it is, the link would take it for a fault in the rules.
        raise UnsupportedError(
            "CANNOT_TRAIN", f"demonstrations: a record does not fit the rules: {error}"
        ) from None
