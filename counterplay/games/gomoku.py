"""Gomoku: `connect` or more in a row win.

Each row, column and diagonal is one word, with seat 0's stones from bit 1 and seat 1's from bit 33.
"""

from types import MappingProxyType

import numpy as np

from counterplay.games import duel
from counterplay.games.board import PlacementGame
from counterplay.games.cell_set import (
    WORDS,
    all_cells,
    has_cell,
    list_cells,
    random_cell,
    toggle_cell,
)
from counterplay.games.duel import DRAW, RESULT, TURN
from counterplay.games.ratings import LOSES, USELESS, WINS
from counterplay.games.rules import Rules
from counterplay.jit import Floats, Ints, compiled
from counterplay.jit.bits import count_bits, highest_index, lowest_index, scramble
from counterplay.jit.pointers import scratch
from counterplay.specs import require_between

SIZE, CONNECT, EXTENTS = 0, 1, 2  # in the config; then each line's cells that are on the board
EMPTY_COUNT, HASH, EMPTIES = 2, 3, 4
LINES = EMPTIES + WORDS
HALF = (1 << 32) - 1
MOST_CELLS = 19 * 19
# A window is `connect` cells in a row with none of the other seat's. Its worth, by stones lacking:
_ATTACK = np.array([0, 0.5, 0.2, 0.05, 0.01])  # after a move in it
_DEFENCE = np.array([0, 0.45, 0.13, 0.03, 0.005])  # had the other seat moved in it
_TO_MOVE = np.array([0, 20, 0.45, 0.09, 0.01])  # for the seat to move
_WAITING = np.array([0, 0.35, 0.22, 0.07, 0.01])


@compiled
def _line(size: int, row: int, column: int, direction: int) -> tuple[int, int]:
    """The line through a cell, and the cell's bit in it."""
    if direction == 0:
        return row, column + 1
    if direction == 1:
        return size + column, row + 1
    return (
        3 * size - 1 + row - column if direction == 2 else 4 * size - 1 + row + column
    ), column + 1


@compiled
def _sides(config: Ints, state: Ints, line: int, seat: int) -> tuple[int, int]:
    """A seat's stones in a line, and the cells that are empty or its own."""
    word = state[LINES + line]
    return word >> 32 * seat & HALF, config[EXTENTS + line] & ~(word >> 32 - 32 * seat)


@compiled
def legal_moves(config: Ints, state: Ints, moves: Ints) -> int:
    return list_cells(state[EMPTIES:], moves)


@compiled
def allows(config: Ints, state: Ints, move: int) -> bool:
    return has_cell(state[EMPTIES:], move)


@compiled
def apply(config: Ints, state: Ints, move: int) -> None:
    size, seat, longest = config[SIZE], state[TURN], 0
    row, column = divmod(move, size)
    for direction in range(4):
        line, bit = _line(size, row, column, direction)
        word = state[LINES + line] | 1 << bit + 32 * seat
        state[LINES + line] = word
        gaps = ~word >> 32 * seat
        above, below = lowest_index(gaps >> bit), bit - 1 - highest_index(gaps & (1 << bit) - 1)
        longest = max(longest, above + below)
    toggle_cell(state[EMPTIES:], move)
    state[TURN] = 1 - seat
    state[EMPTY_COUNT] -= 1
    state[HASH] ^= scramble(2 * move + seat + 1)
    if longest >= config[CONNECT]:
        state[RESULT] = seat + 1
    elif not state[EMPTY_COUNT]:
        state[RESULT] = DRAW


@compiled
def random_move(config: Ints, state: Ints, rng: Ints) -> int:
    return random_cell(state[EMPTIES:], state[EMPTY_COUNT], rng)


@compiled
def _prospects(
    config: Ints, state: Ints, move: int, seat: int, worth: Floats
) -> tuple[float, bool, int]:
    """For a stone at `move`: its windows' worth, whether it wins, and the wins it threatens."""
    size, connect = config[SIZE], config[CONNECT]
    row, column = divmod(move, size)
    total, wins, threats = 0.0, False, 0
    for direction in range(4):
        line, bit = _line(size, row, column, direction)
        stones, room = _sides(config, state, line, seat)
        completions = 0
        for start in range(max(1, bit - connect + 1), bit + 1 if stones else 0):
            window = (1 << connect) - 1 << start
            gaps = window & ~stones & ~(1 << bit)
            lacking = count_bits(gaps) if window & room == window else connect
            total += worth[lacking] if lacking < min(connect, len(worth)) else 0.0
            wins |= lacking == 0
            completions |= gaps if lacking == 1 else 0
        threats += count_bits(completions)
    return total, wins, threats


@compiled
def rate_moves(config: Ints, state: Ints, moves: Ints, ratings: Floats) -> None:
    size, seat = config[SIZE], state[TURN]
    near, must_block = scratch(19 + 4), scratch(MOST_CELLS)
    for row in range(size):
        filled = (state[LINES + row] | state[LINES + row] >> 32) & HALF
        for other in range(row, row + 5):
            near[other] |= filled | filled << 1 | filled >> 1 | filled << 2 | filled >> 2
    if state[EMPTY_COUNT] == size * size:
        near[size // 2 + 2] = 7 << size // 2
    dangers = 0
    for index in range(len(moves)):
        row, column = divmod(moves[index], size)
        ratings[index] = USELESS
        if near[row + 2] >> column + 1 & 1:
            attack, wins, threats = _prospects(config, state, moves[index], seat, _ATTACK)
            defence, loses, _ = _prospects(config, state, moves[index], 1 - seat, _DEFENCE)
            off_centre = abs(2 * row + 1 - size) + abs(2 * column + 1 - size)
            ordinary = attack + defence - 0.001 * off_centre
            ratings[index] = WINS - 1 if wins else WINS - 3 if threats > 1 else ordinary
            must_block[index], dangers = loses, dangers + loses
    for index in range(len(moves) if dangers else 0):
        if ratings[index] != WINS - 1 and dangers > must_block[index]:
            ratings[index] = LOSES + 2


@compiled
def estimate(config: Ints, state: Ints, values: Floats) -> None:
    seat, connect, lead = state[TURN], config[CONNECT], 0.0
    for line in range(len(state) - LINES):
        for side in range(2 if state[LINES + line] else 0):
            stones, room = _sides(config, state, line, side)
            worth, sign = (_TO_MOVE, 1.0) if side == seat else (_WAITING, -1.0)
            first = max(1, lowest_index(stones) - connect + 1)
            for start in range(first, highest_index(stones | 1) + 1):
                window = (1 << connect) - 1 << start
                lacking = count_bits(window & ~stones)
                if window & room == window and lacking < min(connect, len(worth)):
                    lead += sign * worth[lacking]
    duel.estimate_from_lead(seat, lead, values)


@compiled
def key(config: Ints, state: Ints) -> int:
    return int(state[HASH])


@compiled
def observe(config: Ints, state: Ints, seat: int, planes: Floats) -> None:
    size = config[SIZE]
    for cell in range(size * size):
        both = state[LINES + cell // size] >> cell % size + 1
        duel.observe_cell(planes, size * size, cell, both & 1 | both >> 31 & 2, seat)


class Gomoku(PlacementGame):
    name = "gomoku"
    rules = Rules(
        duel.to_move,
        legal_moves,
        apply,
        duel.returns,
        rate_moves=rate_moves,
        estimate=estimate,
        key=key,
        observe=observe,
        allows=allows,
        random_move=random_move,
    )
    rates_tactics = True
    search_defaults = MappingProxyType(
        {"exploration": 0.1, "playout": 0, "width": 3, "bias": 0, "transpositions": False}
    )

    def __init__(self, size: int = 15, connect: int = 5) -> None:
        require_between(self.name, "size", size, 3, 19)
        require_between(self.name, "connect", connect, 3, size)
        self.size, self.connect = size, connect
        super().__init__(size, size)
        extents = [0] * (6 * size - 2)
        for row, column, direction in np.ndindex(size, size, 4):
            line, bit = _line(size, row, column, direction)
            extents[line] |= 1 << bit
        self.config = np.array([size, connect, *extents], np.int64)

    def start(self) -> Ints:
        state = np.zeros(LINES + len(self.config) - EXTENTS, np.int64)
        state[EMPTY_COUNT], state[EMPTIES:LINES] = self.cells, all_cells(self.cells)
        return state
