"""The game seam: what every game, compiled or not, offers to the rest of the package."""

import copy
import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

from counterplay.errors import InvalidInputError, quote
from counterplay.specs import format_spec

State = TypeVar("State")

# What `to_move` gives when no seat is to move.
CHANCE = -1
OVER = -2


class Game(ABC, Generic[State]):
    """Rules and notation. A game holds its options only: it never changes, and states do.

    A move is a number from 0 to `action_count - 1`. The options of a game are the keyword
    arguments of its constructor, each kept in the attribute of the same name.
    """

    name: str
    action_count: int
    seat_count: int = 2
    hidden_information: bool = False
    # The worst and the best that a seat can end with, or None if there is no bound.
    return_range: tuple[float, float] | None = (-1.0, 1.0)
    notation_help: str = "Moves are their action numbers."

    @abstractmethod
    def start(self) -> State: ...

    @abstractmethod
    def to_move(self, state: State) -> int:
        """A seat counted from zero, CHANCE or OVER."""

    @abstractmethod
    def legal_moves(self, state: State) -> Sequence[int]:
        """The moves of the seat to move, or the outcomes that chance can pick."""

    @abstractmethod
    def apply(self, state: State, move: int) -> None:
        """Plays a legal move, changing `state`."""

    @abstractmethod
    def returns(self, state: State) -> Sequence[float]:
        """All that each seat has been paid so far."""

    def copy(self, state: State) -> State:
        return copy.deepcopy(state)

    def move_name(self, state: State, move: int) -> str:
        return str(move)

    def parse_move(self, state: State, text: str) -> int:
        """The move that `text` names. `Position` checks that it is legal."""
        wanted = normalise(text)
        for move in self.legal_moves(state):
            if normalise(self.move_name(state, move)) == wanted:
                return move
        raise InvalidInputError("ILLEGAL_MOVE", f"{quote(text)} is not a legal move")

    def snapshot(self, state: State) -> str:
        """Text that `parse_snapshot` reads back, or "" if the game has no such notation."""
        return ""

    def parse_snapshot(self, text: str) -> State:
        raise bad_snapshot(f"{self.name} has no snapshots; send the moves from the start")

    def diagram(self, state: State) -> str:
        return str(state)

    def seat_name(self, seat: int) -> str:
        return f"seat {seat}"

    @classmethod
    def option_defaults(cls) -> Mapping[str, Any]:
        parameters = inspect.signature(cls).parameters
        return {key: parameter.default for key, parameter in parameters.items()}

    @cached_property
    def spec(self) -> str:
        """The name and the options that differ from their defaults."""
        defaults = self.option_defaults()
        options = {key: getattr(self, key) for key in defaults}
        return format_spec(self.name, {k: v for k, v in options.items() if v != defaults[k]})


def normalise(text: str) -> str:
    """Notation ignores letter case and spaces."""
    return "".join(text.split()).lower()


def bad_snapshot(message: str) -> InvalidInputError:
    return InvalidInputError("BAD_SNAPSHOT", message)
