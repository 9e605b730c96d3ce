"""Replays a history in compiled code, many times as fast as move by move."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np

from counterplay.games.game import CHANCE, OVER
from counterplay.games.link import ALLOWS, APPLY, LEGAL_MOVES, TO_MOVE, Link, ask
from counterplay.jit import Floats, Ints
from counterplay.jit.compile import cached
from counterplay.jit.pointers import lighten

if TYPE_CHECKING:
    from counterplay.games.compiled_game import CompiledGame

# A call keeps the GIL, so it must be brief.
_MOVES_A_CALL = 500
# Both a seat and chance have moved by then, if they ever do.
_OPENING_PLIES = 60
_UNKNOWN = -1
_NO_NUMBERS = np.zeros(0)


class Replayer:
    """For a game whose moves and outcomes keep their names in every state."""

    def __init__(self, game: "CompiledGame") -> None:
        self._address, self._config, self._most_moves = game.address, game.config, game.most_moves
        self._moves: dict[str, int] = {}
        self._outcomes: dict[str, int] = {}
        state = game.start()
        for _ in range(_OPENING_PLIES):
            if (seat := game.to_move(state)) == OVER:
                break
            numbers = self._outcomes if seat == CHANCE else self._moves
            count = (seat == CHANCE and game.outcome_count) or game.action_count
            for number in range(0 if numbers else count):
                with suppress(KeyError):  # a number that is no move, as Mancala's stores have
                    name = game.move_name(state, number)
                    numbers[name.lower()] = numbers[name.upper()] = number
            game.apply(state, game.legal_moves(state)[0])

    def play(self, state: Ints, names: Sequence[str]) -> list[int]:
        """Plays `names` up to the first that is illegal or unusually spelt."""
        played: list[int] = []
        legal = np.empty(self._most_moves, np.int64)
        for start in range(0, len(names) or 1, _MOVES_A_CALL):
            part = names[start : start + _MOVES_A_CALL]
            moves = _numbers_of(part, self._moves)
            outcomes = _numbers_of(part, self._outcomes) if self._outcomes else moves
            count = _play(self._address, self._config, state, moves, outcomes, legal, _NO_NUMBERS)
            played += moves[:count].tolist()
            if count < len(part):
                break
        return played


def _numbers_of(names: Sequence[str], numbers: dict[str, int]) -> Ints:
    return np.fromiter(map(numbers.get, names, repeat(_UNKNOWN)), np.int64, len(names))


def _play_while_legal(
    address: int,
    config: Ints,
    state: Ints,
    moves: Ints,
    outcomes: Ints,
    legal: Ints,
    numbers: Floats,
) -> int:
    """Takes each ply from `outcomes` if chance is to move, and leaves those played in `moves`."""
    link = lighten(Link(address, config, state, len(state), legal, numbers, legal, legal))
    seat = ask(link, TO_MOVE, 0, 0)
    for ply in range(len(moves)):
        move = outcomes[ply] if seat == CHANCE else moves[ply]
        if seat == OVER or move == _UNKNOWN:
            return ply
        allowed = ask(link, ALLOWS, 0, move)
        for index in range(ask(link, LEGAL_MOVES, 0, 0) if allowed < 0 else 0):
            allowed = 1 if legal[index] == move else allowed
        if allowed != 1:
            return ply
        moves[ply], seat = move, ask(link, APPLY, 0, move)
    return len(moves)


_play = cached(_play_while_legal, [__name__])
