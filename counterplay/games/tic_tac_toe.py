"""Tic-tac-toe. Each seat's stones are nine bits, numbered as the moves are:

   a b c
1  0 1 2
2  3 4 5
3  6 7 8
"""

import numpy as np

from counterplay.games import duel
from counterplay.games.board import PlacementGame
from counterplay.games.duel import DRAW, RESULT, TURN
from counterplay.games.ratings import LOSES, WINS
from counterplay.games.rules import Rules
from counterplay.jit import Floats, Ints, compiled
from counterplay.jit.bits import list_bits
from counterplay.jit.rng import random_bit

STONES = 2  # one word for each seat
FULL = 0o777
_LINES = (0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124)
# By a seat's stones, the cells that would complete a line.
_COMPLETIONS = np.array(
    [
        sum({line & ~stones for line in _LINES if (line & stones).bit_count() == 2})
        for stones in range(FULL + 1)
    ]
)
_LINES_THROUGH = np.array([sum(line >> cell & 1 for line in _LINES) for cell in range(9)])


@compiled
def _empty(state: Ints) -> int:
    return int(FULL & ~(state[STONES] | state[STONES + 1]))


@compiled
def _winning(state: Ints, seat: int) -> int:
    return int(_COMPLETIONS[state[STONES + seat]]) & _empty(state)


@compiled
def legal_moves(config: Ints, state: Ints, moves: Ints) -> int:
    return list_bits(_empty(state), moves)


@compiled
def apply(config: Ints, state: Ints, move: int) -> None:
    seat = state[TURN]
    wins = _winning(state, seat) >> move & 1
    state[STONES + seat] |= 1 << move
    state[TURN] = 1 - seat
    if wins:
        state[RESULT] = seat + 1
    elif not _empty(state):
        state[RESULT] = DRAW


@compiled
def informed_move(config: Ints, state: Ints, rng: Ints) -> int:
    seat = state[TURN]
    return random_bit(rng, _winning(state, seat) or _winning(state, 1 - seat) or _empty(state))


@compiled
def rate_moves(config: Ints, state: Ints, moves: Ints, ratings: Floats) -> None:
    wins, threats = _winning(state, state[TURN]), _winning(state, 1 - state[TURN])
    for index in range(len(moves)):
        cell = 1 << moves[index]
        if cell & wins:
            ratings[index] = WINS - 1
        elif threats & ~cell:
            ratings[index] = LOSES + 2
        else:
            ratings[index] = _LINES_THROUGH[moves[index]] / 4


@compiled
def key(config: Ints, state: Ints) -> int:
    return int(state[STONES] << 9 | state[STONES + 1])


@compiled
def observe(config: Ints, state: Ints, seat: int, planes: Floats) -> None:
    for cell in range(9):
        content = (state[STONES] >> cell & 1) + 2 * (state[STONES + 1] >> cell & 1)
        duel.observe_cell(planes, 9, cell, content, seat)


class TicTacToe(PlacementGame):
    name = "tic_tac_toe"
    rules = Rules(
        duel.to_move,
        legal_moves,
        apply,
        duel.returns,
        rate_moves=rate_moves,
        key=key,
        observe=observe,
        informed_move=informed_move,
    )
    rates_tactics = True

    def __init__(self) -> None:
        super().__init__(3, 3)

    def start(self) -> Ints:
        return np.zeros(STONES + 2, np.int64)
