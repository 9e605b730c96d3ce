"""The game seam: what every game, compiled or not, offers to the rest of the package."""

import copy
import inspect
import random
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from counterplay.errors import InvalidInputError, quote
from counterplay.specs import format_spec, parse_options

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from counterplay.games.position import Position

State = TypeVar("State")

# What `to_move` gives when no seat is to move.
CHANCE = -1
OVER = -2


class Symmetry(NamedTuple):
    """A mirror or turn of the board, under which the game is the same."""

    cells: "NDArray[np.intp]"  # `observation.ravel()[cells]` is the image's observation
    moves: "NDArray[np.intp]"  # `moves[move]` is the same move in the image
    outcomes: "NDArray[np.intp] | None" = None  # likewise, in a game with chance


class Game(ABC, Generic[State]):
    """Rules and notation. A game holds its options only: it never changes, and states do.

    A move is a number from 0 to `action_count - 1`. The options of a game are the keyword
    arguments of its constructor, each kept in the attribute of the same name.
    """

    name: str
    action_count: int
    # Chance's outcomes are numbered apart from moves. Set this if there are more of them.
    outcome_count: int = 0
    seat_count: int = 2
    hidden_information: bool = False
    # The worst and the best that a seat can end with, or None if there is no bound.
    return_range: tuple[float, float] | None = (-1.0, 1.0)
    # True if seats are paid before the end. Values then count only what is still to come.
    running_rewards: bool = False
    # What a reward is worth for each decision that it lies ahead.
    discount: float = 1.0
    # True if a state can come round again. Search then needs `key`.
    can_repeat: bool = False
    # True if a seat may always make any move, so that an observation needs no mask.
    always_legal: bool = False
    # Options of `mcts` that suit this game better than the general defaults.
    search_defaults: Mapping[str, float] = MappingProxyType({})
    # Why search cannot be used on this game, if it cannot.
    search_refusal: str = ""
    # A match or an episode is cut off after this many moves. The rules know nothing of it.
    move_limit: int = 10_000
    # Change it when the rules change, and older checkpoints are refused.
    rules_version: str = "1"
    notation_help: str = "A move's name, as the legal moves are listed."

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

    # Extras. Each is optional, and makes search stronger or training possible.

    def chance_odds(self, state: State, moves: Sequence[int]) -> Sequence[float]:
        """The probability of each outcome when chance is to move."""
        return [1 / len(moves)] * len(moves)

    def rate_moves(self, state: State, moves: Sequence[int]) -> Sequence[float]:
        """How promising each move looks, on any scale; see `counterplay.games.ratings`."""
        raise NotImplementedError

    def estimate(self, state: State) -> Sequence[float]:
        """A guess at what each seat has still to be paid."""
        raise NotImplementedError

    def informed_move(self, state: State, rng: random.Random) -> int:
        """A quick, plausible move for playouts."""
        raise NotImplementedError

    def key(self, state: State) -> Hashable:
        """Equal for two states only if they have the same future."""
        raise NotImplementedError

    def observe(self, state: State, seat: int) -> "NDArray[Any]":
        """What `seat` sees, as a learner's input."""
        raise NotImplementedError

    def subgoals(self, state: State) -> int:
        """How many steps towards success have been reached. A learner can be paid for each."""
        raise NotImplementedError

    def symmetries(self) -> Sequence[Symmetry]:
        """Those other than the identity."""
        return ()

    def draw_outcome(self, state: State, rng: random.Random) -> int:
        """One of chance's outcomes, by their odds."""
        outcomes = self.legal_moves(state)
        return rng.choices(outcomes, self.chance_odds(state, outcomes))[0]

    def view_for(self, position: "Position", seat: int) -> "Position":
        """The position as `seat` may know it."""
        return position

    def offers(self, extra: str) -> bool:
        """Whether the game has the optional method of this name."""
        return getattr(type(self), extra) is not getattr(Game, extra)

    # Notation.

    @cached_property
    def fixed_notation(self) -> bool:
        """True if each move of a seat has one name in every state. Set it beside `move_name`."""
        return type(self).move_name is Game.move_name

    def move_name(self, state: State, move: int) -> str:
        return str(move)

    def parse_move(self, state: State, text: str) -> int:
        """The move that `text` names. `Position` checks that it is legal."""
        wanted = normalise(text)
        for move in self.legal_moves(state):
            if normalise(self.move_name(state, move)) == wanted:
                return move
        raise InvalidInputError("ILLEGAL_MOVE", f"{quote(text)} is not a legal move")

    def play_names(self, state: State, names: Sequence[str]) -> list[int]:
        """A shortcut for long histories: plays as many of the first names as it finds legal."""
        return []

    def snapshot(self, state: State) -> str:
        """Text that `parse_snapshot` reads back, or "" if the game has no such notation."""
        return ""

    def parse_snapshot(self, text: str) -> State:
        raise bad_snapshot(f"{self.name} has no snapshots; send the moves from the start")

    def diagram(self, state: State) -> str:
        return str(state)

    def seat_name(self, seat: int) -> str:
        return f"seat {seat}"

    @cached_property
    def most_moves(self) -> int:
        """Above every move's number, and every chance outcome's."""
        return max(self.action_count, self.outcome_count)

    @classmethod
    def option_defaults(cls) -> Mapping[str, Any]:
        parameters = inspect.signature(cls).parameters
        return {key: parameter.default for key, parameter in parameters.items()}

    @classmethod
    def parse_options(cls, text: str) -> dict[str, Any]:
        """Each option takes the type of its annotation, or else of its default."""
        kinds = {
            key: type(each.default) if each.annotation is each.empty else each.annotation
            for key, each in inspect.signature(cls, eval_str=True).parameters.items()
        }
        return parse_options(cls.name, text, kinds)

    @classmethod
    def file_named_by(cls, options: Mapping[str, Any]) -> str:
        """The path of a file that these options would have it read, or ""."""
        return ""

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
