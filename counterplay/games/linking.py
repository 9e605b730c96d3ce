"""Hands a position to compiled code."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from counterplay.games.compiled_game import CompiledGame
from counterplay.games.link import Link
from counterplay.games.position import Position
from counterplay.seeds import derive_seed


@contextmanager
def linked(
    position: Position, slots: int, seed: int, track_played: bool, must_stop: Callable[[], object]
) -> Iterator[Link]:
    """A link whose slot 0 holds the position's state."""
    game = position.game
    assert isinstance(game, CompiledGame)
    moves = np.empty(game.most_moves, np.int64)
    numbers = np.empty(max(game.most_moves, game.seat_count))
    played = np.empty(game.action_count if track_played else 0, np.int64)
    rng = np.array([derive_seed(seed)], np.int64)
    size = len(position.state)
    states = np.empty(slots * size, np.int64)
    states[:size] = position.state
    yield Link(game.address, game.config, states, size, moves, numbers, played, rng)
