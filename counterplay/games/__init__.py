"""Rules and notation. Importing this package loads no game and compiles nothing."""

from counterplay.games.game import CHANCE, OVER, Game
from counterplay.games.position import Position
from counterplay.games.registry import BUILT_IN_GAMES, load_built_in_game, load_game

__all__ = [
    "BUILT_IN_GAMES",
    "CHANCE",
    "OVER",
    "Game",
    "Position",
    "load_built_in_game",
    "load_game",
]
