"""What each level is, in each game. `python -m benchmarks levels` measures the steps."""

import math
from typing import Any, NamedTuple

from counterplay.games import Game
from counterplay.protocol import LEVELS
from counterplay.specs import split_spec


class Recipe(NamedTuple):
    simulations: int
    # About how many of the moves it notices. It plays the best of those.
    attention: float = math.inf
    # How strongly a move that looks natural draws its eye: 0 not at all, 1 as the search's prior.
    instinct: float = 1.0

    @property
    def notices_all(self) -> bool:
        return self.attention == math.inf


def _ladder(*novices: tuple[Any, ...], hard: int, expert: int) -> tuple[Recipe, ...]:
    """Weakest first. The two strongest notice every move."""
    return (*(Recipe(*each) for each in novices), Recipe(hard), Recipe(expert))


# This serves a game that has no ladder of its own.
_GENERAL = _ladder((12, 1.3, 0.3), (24, 3), (80, 8), hard=600, expert=5000)
_POKER = _ladder((4, 0.7), (16, 1.5), (60, 2.2), hard=500, expert=5000)
# Over a long game even a slight liking for good moves beats `random`, hence the faint instincts.
# An expert that a network guides has the simulations that fit in about 0.15 s of one core.
_CALIBRATED = {
    "tic_tac_toe": _ladder((4, 0.1, 0.6), (6, 1), (12, 3), hard=40, expert=20_000),
    "connect_four": _ladder((4, 0.1, 0.4), (8, 1.5), (30, 6), hard=600, expert=15_000),
    "othello": _ladder((4, 0.5), (10, 3), (40, 8), hard=500, expert=50_000),
    "hex": _ladder((4, 0.01, 0.22), (8, 1.5), (30, 10), hard=600, expert=3000),
    "gomoku": _ladder((4, 0.01, 0.2), (8, 3), (20, 25), hard=300, expert=10_000),
    "go": _ladder((4, 0.01, 0.2), (8, 2), (30, 15), hard=400, expert=10_000),
    "mancala": _ladder((4, 0.1, 0.75), (8, 1.5), (30, 6), hard=400, expert=30_000),
    "2048": _ladder((4, 0.1, 0.3), (8, 1.5), (16, 4), hard=60, expert=2000),
    "kuhn_poker": _POKER,
    "leduc_poker": _POKER,
    "hearts": _ladder((4, 0.1, 0.6), (8, 1), (16, 2.2), hard=300, expert=20_000),
}


def recipe_for(game: Game[Any], level: str) -> Recipe:
    # By spec, since a user's game may have a built-in one's name.
    return _CALIBRATED.get(split_spec(game.spec)[0], _GENERAL)[LEVELS.index(level)]


def most_simulations(level: str) -> int:
    return max(each[LEVELS.index(level)].simulations for each in (_GENERAL, *_CALIBRATED.values()))
