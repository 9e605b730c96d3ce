"""What an adapter knows beyond `Game`, and the same questions put to any game."""

import re
from collections.abc import Mapping
from typing import Any

from counterplay.errors import quote
from counterplay.games.adapters.camera import Camera
from counterplay.games.game import OVER, Game, State, bad_snapshot, normalise
from counterplay.games.position import Position

# Some environments hand their seed to generators that take no more than 32 bits.
SEED_COUNT = 2**31
_SEED_SETUP = re.compile(r"seed=([0-9]{1,10})")


class AdaptedGame(Game[State]):
    observation_shape: tuple[int, ...]
    # True if it draws at random out of sight, from the seed in a setup such as `seed=7`.
    seeded: bool = False
    # False if a seat may not learn what move another has made.
    public_moves: bool = True
    # None if its library cannot draw it in colour.
    camera: Camera | None = None

    def __init__(self, spec: str) -> None:
        self.name = self.spec = spec

    @classmethod
    def option_defaults(cls) -> Mapping[str, Any]:
        return {}  # the options are the library's, and are part of the name

    def is_truncated(self, state: State) -> bool:
        """Whether the game is over only because the library's own time limit ran out."""
        return False

    def seat_diagram(self, state: State, seat: int) -> str:
        """All that `seat` may see. `diagram` shows only what every seat may."""
        return self.diagram(state)

    def private_diagram(self, state: State) -> str:
        """The `diagram` of a game in which each seat has its own view."""
        if self.seat_count == 1:
            return self.seat_diagram(state, 0)
        seat = self.to_move(state)
        turn = "The game is over" if seat == OVER else f"{self.seat_name(seat)} is to move"
        return f"{turn}. Each seat's view is private."


def read_seed(setup: str) -> int:
    match = _SEED_SETUP.fullmatch(normalise(setup))
    if not match or int(match[1]) >= SEED_COUNT:
        raise bad_snapshot(f"write seed=N, with N from 0 to {SEED_COUNT - 1}, not {quote(setup)}")
    return int(match[1])


def seed_setup(seed: int) -> str:
    return f"seed={seed % SEED_COUNT}"


def varied_setup(game: Game[Any], seed: int) -> str:
    """A setup that varies the game's unseen draws with `seed`, or "" if it has none."""
    return seed_setup(seed) if isinstance(game, AdaptedGame) and game.seeded else ""


def was_truncated(game: Game[Any], state: Any) -> bool:
    """Whether a time limit, and not the rules, ended the game. A learner then bootstraps."""
    return isinstance(game, AdaptedGame) and game.is_truncated(state)


def is_public(game: Game[Any]) -> bool:
    """Whether every seat may be told each move that is made."""
    return not isinstance(game, AdaptedGame) or game.public_moves


def diagram_for(position: Position, seat: int) -> str:
    game = position.game
    if isinstance(game, AdaptedGame):
        return game.seat_diagram(position.state, seat)
    return game.view_for(position, seat).diagram
