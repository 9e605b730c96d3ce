"""Tells whether a game is the one that a checkpoint learned, however either is spelt."""

from typing import Any, Self

import numpy as np
from pydantic import BaseModel

from counterplay.games import Game
from counterplay.games.checked import RulesError
from counterplay.specs import split_options
from counterplay.user_files import split_file_spec

# Stands for a file's path, which may change. The rules version covers what is in the file.
_SOME_FILE = "(a file)"


class ObservationFormat(BaseModel):
    shape: tuple[int, ...] | None
    actions: int
    seats: int

    @classmethod
    def of(cls, game: Game[Any]) -> Self:
        return cls(shape=_observation_shape(game), actions=game.action_count, seats=game.seat_count)


class GameIdentity(BaseModel):
    spec: str  # to load it by, and to name it in messages
    name: str
    from_file: bool
    options: dict[str, bool | int | float | str | None]
    rules_version: str
    observation: ObservationFormat

    @classmethod
    def of(cls, game: Game[Any]) -> Self:
        return cls(
            spec=game.spec,
            name=game.name,
            from_file=_is_from_file(game),
            options=_options(game),
            rules_version=str(game.rules_version),
            observation=ObservationFormat.of(game),
        )

    def objection(self, game: Game[Any]) -> tuple[str, str] | None:
        """If `game` is another, a reason and the end of a sentence about the checkpoint."""
        trained = f"was trained on {self.spec}"
        if (self.name, self.from_file) != (game.name, _is_from_file(game)) or (
            # An option that a later release adds is taken to have had its default.
            _plain(dict(game.option_defaults())) | self.options != _options(game)
        ):
            return "WRONG_GAME", f"{trained}, not {game.spec}"
        if self.rules_version != (version := str(game.rules_version)):
            return "WRONG_RULES", (
                f"{trained} with other rules or another map: the rules version was "
                f"{self.rules_version}, and is now {version}"
            )
        observation = ObservationFormat.of(game)
        if self.observation.shape is None:  # it learned from none, so the game may have gained one
            observation.shape = None
        if self.observation != observation:
            return "WRONG_RULES", (
                f"{trained} when it had {self.observation}; it now has {observation}"
            )
        return None


def _is_from_file(game: Game[Any]) -> bool:
    return game.spec != game.name and not game.spec.startswith(f"{game.name}:")


def _options(game: Game[Any]) -> dict[str, Any]:
    text = split_file_spec(game.spec)[1] if _is_from_file(game) else game.spec[len(game.name) + 1 :]
    typed = game.parse_options(text) if text else {}
    given = {key: typed.get(key, value) for key, value in split_options(game.name, text).items()}
    if file := game.file_named_by(typed):
        given = {key: _SOME_FILE if value == file else value for key, value in given.items()}
    return _plain({**game.option_defaults(), **given})


def _plain(options: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value if isinstance(value, int | float | str | None) else str(value)
        for key, value in options.items()
    }


def _observation_shape(game: Game[Any]) -> tuple[int, ...] | None:
    shape: tuple[int, ...] | None = getattr(game, "observation_shape", None)
    if shape is None and game.offers("observe"):
        from counterplay.agents.warmup import first_choice

        if position := first_choice(game):
            seen = game.observe(position.state, position.seat)
            if not isinstance(seen, np.ndarray | np.generic):
                raise RulesError(
                    f"{game.name}: observe must give a NumPy array, not {seen!r:.60}", "observe"
                )
            return seen.shape
    return shape
