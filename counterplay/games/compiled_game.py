"""A game whose state is a flat array of integers and whose rules are compiled."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from counterplay.games import link
from counterplay.games.game import Game
from counterplay.games.link import Link, ask
from counterplay.games.replay import Replayer
from counterplay.games.rules import Rules, entry_address
from counterplay.jit import Floats, Ints
from counterplay.jit.compile import cached, is_own
from counterplay.jit.pointers import lighten

_NO_MOVES = np.zeros(0, np.int64)
_NO_NUMBERS = np.zeros(0)


class CompiledGame(Game[Ints]):
    """Subclasses give `rules`, `start` and notation. The methods here call the rules."""

    rules: ClassVar[Rules]
    # What the rules need to know about the game's options. They must not change it.
    config: Ints = np.zeros(0, np.int64)
    observation_shape: tuple[int, ...]
    # True if `rate_moves` marks every move that wins at once or lets the other seat do so.
    rates_tactics: bool = False

    @cached_property
    def address(self) -> int:
        return entry_address(self.rules)

    def to_move(self, state: Ints) -> int:
        return self._ask(link.TO_MOVE, state)

    def legal_moves(self, state: Ints) -> list[int]:
        moves = np.empty(self.most_moves, np.int64)
        legal: list[int] = moves[: self._ask(link.LEGAL_MOVES, state, 0, moves)].tolist()
        return legal

    def apply(self, state: Ints, move: int) -> None:
        self._ask(link.APPLY, state, move)

    def returns(self, state: Ints) -> list[float]:
        return self._numbers(link.RETURNS, state, self.seat_count)

    def copy(self, state: Ints) -> Ints:
        return state.copy()

    def chance_odds(self, state: Ints, moves: Sequence[int]) -> list[float]:
        return self._numbers(link.CHANCE_ODDS, state, len(moves), np.array(moves, np.int64))

    def rate_moves(self, state: Ints, moves: Sequence[int]) -> list[float]:
        return self._numbers(link.RATE_MOVES, state, len(moves), np.array(moves, np.int64))

    def estimate(self, state: Ints) -> list[float]:
        return self._numbers(link.ESTIMATE, state, self.seat_count)

    def key(self, state: Ints) -> int:
        return self._ask(link.KEY, state)

    def subgoals(self, state: Ints) -> int:
        return self._ask(link.SUBGOALS, state)

    def observe(self, state: Ints, seat: int) -> NDArray[np.float32]:
        seen = np.zeros(math.prod(self.observation_shape))
        self._ask(link.OBSERVE, state, seat, _NO_MOVES, seen)
        return seen.astype(np.float32).reshape(self.observation_shape)

    def play_names(self, state: Ints, names: Sequence[str]) -> list[int]:
        return self._replayer.play(state, names) if self._replayer else []

    @cached_property
    def _replayer(self) -> Replayer | None:
        # A user's game may read names in its own way.
        return Replayer(self) if self.fixed_notation and is_own(type(self)) else None

    def offers(self, extra: str) -> bool:
        return getattr(self.rules, extra) is not None

    def _numbers(self, op: int, state: Ints, count: int, moves: Ints = _NO_MOVES) -> list[float]:
        numbers = np.zeros(count)
        self._ask(op, state, len(moves), moves, numbers)
        return list(numbers.tolist())

    def _ask(
        self,
        op: int,
        state: Ints,
        number: int = 0,
        moves: Ints = _NO_MOVES,
        numbers: Floats = _NO_NUMBERS,
    ) -> int:
        answer: int = _ask_about(self.address, self.config, state, op, number, moves, numbers)
        return answer


def _question(
    address: int, config: Ints, state: Ints, op: int, number: int, moves: Ints, numbers: Floats
) -> int:
    # No question from Python is a playout, so `played` and `rng` go unused.
    about = Link(address, config, state, len(state), moves, numbers, moves, moves)
    return ask(lighten(about), op, 0, number)


# These calls take nanoseconds; giving up the GIL for each would cost far more.
_ask_about = cached(_question, [__name__])
