"""Many games played side by side, so that one pass of a network moves in all of them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from counterplay.agents.network.design import Input
from counterplay.games import Game
from counterplay.games.board import BoardGame
from counterplay.jit.compile import is_own


class Turn(NamedTuple):
    """What the seat to move faces at each table. The next step may overwrite the arrays."""

    observations: NDArray[Any]  # (tables, *shape): bytes for pictures, else float32
    masks: NDArray[np.bool_]  # (tables, actions), true where legal
    seats: NDArray[np.int64]  # (tables,)

    @classmethod
    def blank(cls, game: Game[Any], seen: Input, tables: int) -> Self:
        # A built-in board's planes are zeros and ones, a quarter of the memory as bytes.
        is_binary = isinstance(game, BoardGame) and is_own(type(game))
        dtype = "uint8" if is_binary else seen.dtype
        masks = np.zeros((tables, game.action_count), bool)
        return cls(np.zeros((tables, *seen.shape), dtype), masks, np.zeros(tables, np.int64))


class Parting(NamedTuple):
    """A seat's true last observation, in a game that a time limit cut off."""

    table: int
    seat: int
    observation: NDArray[Any]
    mask: NDArray[np.bool_]

    @classmethod
    def for_each_seat(cls, game: Game[Any], state: Any, table: int) -> list[Self]:
        """The seat to move comes first. The others have no legal moves to go by, so get all."""
        mover, partings = game.to_move(state), []
        legal = game.legal_moves(state) if mover >= 0 or game.seat_count == 1 else ()
        for seat in sorted(range(game.seat_count), key=lambda seat: seat != mover):
            mask = np.ones(game.action_count, bool)
            if len(legal) and seat == max(mover, 0):
                mask = np.isin(np.arange(game.action_count), legal)
            partings.append(cls(table, seat, np.asarray(game.observe(state, seat)), mask))
        return partings


class Outcome(NamedTuple):
    rewards: NDArray[np.float32]  # (tables, seats): paid by this step, unclipped
    ended: NDArray[np.bool_]  # (tables,), by the rules or by a time limit
    partings: Sequence[Parting] = ()  # one for each seat of each game that was cut off


class Tables(ABC):
    """Chance moves by itself, and a game that ends gives way to a new one in the same step."""

    turn: Turn

    @abstractmethod
    def step(self, moves: NDArray[np.int64]) -> Outcome:
        """Makes one legal move at each table."""

    def save(self) -> dict[str, NDArray[Any]]:
        """The games under way. Empty if they cannot be kept: a resumed run starts new ones."""
        return {}

    def restore(self, saved: Mapping[str, NDArray[Any]]) -> None:  # noqa: B027
        """Takes up what `save` gave."""

    def close(self) -> None:  # noqa: B027
        """Ends its threads."""
