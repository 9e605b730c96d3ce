"""Games lately played out, so that a caller's next request replays only its new moves.

No answer depends on what is kept. Without it, a game sent call by call costs the square of its
length.
"""

import threading
from collections import deque
from collections.abc import Hashable
from typing import Any, Generic, TypeVar

from counterplay.games import Game, Position
from counterplay.games.checked import checked_apply
from counterplay.server.failures import InField

Kept = TypeVar("Kept")

# A state may hold a whole emulator.
_MOST_KEPT = 32
# A shorter history is replayed about as fast as its state is copied.
SHORTEST_KEPT = 16


class Recent(Generic[Kept]):
    """What is taken is the taker's alone, since rules need not be safe across threads."""

    def __init__(self) -> None:
        self._entries: deque[tuple[Hashable, list[str], Kept]] = deque(maxlen=_MOST_KEPT)
        self._lock = threading.Lock()

    def keep(self, start: Hashable, moves: list[str], kept: Kept) -> None:
        with self._lock:
            self._entries.appendleft((start, moves, kept))

    def take(self, start: Hashable, moves: list[str]) -> tuple[Kept, int] | None:
        """The newest that `moves` pass through, and how many of them lead to it."""
        with self._lock:
            for index, (its_start, its_moves, kept) in enumerate(self._entries):
                if its_start == start and its_moves == moves[: len(its_moves)]:
                    del self._entries[index]
                    return kept, len(its_moves)
        return None


class RecentPositions(Recent[Position]):
    def parse(self, game: Game[Any], moves: list[str], setup: str) -> Position:
        """As `Position.parse`."""
        if len(moves) < SHORTEST_KEPT:
            return Position.parse(game, moves, setup)
        found = self.take((game, setup), moves)
        known, count = found or (Position.parse(game, moves, setup), len(moves))
        state, played = known.state, [*known.moves]
        for index in range(count, len(moves)):
            played.append(read_move(Position(game, state), moves, index))
            checked_apply(game, state, played[-1])
        line = known.setup, played
        self.keep((game, setup), moves, Position(game, game.copy(state), *line))
        return Position(game, state, *line)


def read_move(position: Position, moves: list[str], index: int) -> int:
    with InField(f"moves[{index}]: "):
        return position.parse_move(moves[index])
