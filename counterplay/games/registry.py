"""Finds a game by its spec."""

import pkgutil
from functools import lru_cache
from typing import Any

from counterplay.errors import NotFoundError, quote, suggest
from counterplay.games.game import Game
from counterplay.specs import parse_options, split_spec

_CLASSES = {
    "tic_tac_toe": "tic_tac_toe:TicTacToe",
    "connect_four": "connect_four:ConnectFour",
    "othello": "othello:Othello",
}
BUILT_IN_GAMES = tuple(_CLASSES)


@lru_cache(maxsize=256)
def load_built_in_game(spec: str) -> Game[Any]:
    """Safe for a stranger's text: it opens no file and imports nothing of their choosing."""
    name, options = split_spec(spec)
    if name not in _CLASSES:
        raise NotFoundError(
            "UNKNOWN_GAME", f"unknown game {quote(name)}; {suggest(name, _CLASSES)}"
        )
    game_class: type[Game[Any]] = pkgutil.resolve_name(f"counterplay.games.{_CLASSES[name]}")
    kinds = {key: type(default) for key, default in game_class.option_defaults().items()}
    return game_class(**parse_options(name, options, kinds))


def load_game(spec: str) -> Game[Any]:
    """Any game that the user of this machine may name."""
    return load_built_in_game(spec)
