"""What a user's agent is given in place of a position, in a game with secrets."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray


class SeatView:
    __slots__ = ("_names", "legal_moves", "observation", "seat")

    def __init__(
        self, seat: int, names: Mapping[int, str], observation: NDArray[Any] | None
    ) -> None:
        self.seat = seat
        self.legal_moves = tuple(names)
        self.observation = observation  # None in a game that offers none
        self._names = names

    def move_name(self, move: int) -> str:
        """The notation of a legal move."""
        return self._names[move]
