"""Rules and notation. Importing this package loads no game and compiles nothing."""

from importlib import import_module
from typing import TYPE_CHECKING

from counterplay.errors import InvalidInputError
from counterplay.games.game import CHANCE, OVER, Game, Symmetry, bad_snapshot, normalise
from counterplay.games.position import Position
from counterplay.games.ratings import USELESS
from counterplay.games.registry import BUILT_IN_GAMES, load_built_in_game, load_game

__all__ = [
    "BUILT_IN_GAMES",
    "CHANCE",
    "OVER",
    "USELESS",
    "CompiledGame",
    "Game",
    "InvalidInputError",
    "Position",
    "Rules",
    "Symmetry",
    "bad_snapshot",
    "load_built_in_game",
    "load_game",
    "normalise",
]

if TYPE_CHECKING:
    from counterplay.games.compiled_game import CompiledGame
    from counterplay.games.rules import Rules
else:

    def __getattr__(name: str) -> object:
        # On first use, since these two bring in Numba.
        if name in ("CompiledGame", "Rules"):
            return getattr(import_module("counterplay.games.compiled_game"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
