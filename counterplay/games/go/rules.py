"""Moves and scoring. Move `row * size + column` counts rows from the bottom; the last passes."""

from counterplay.games import duel
from counterplay.games.duel import EMPTY, RESULT, TURN
from counterplay.games.go.chains import (
    DOUBLE_KOMI,
    EMPTIES_AT,
    EMPTY_COUNT,
    HASH,
    LAST,
    MAX_MOVES,
    MOVE_AT,
    PASSES,
    PLIES,
    POINT_OF,
    SIZE,
    STRIDE,
    colour_at,
    history_slot,
    is_legal,
    place,
)
from counterplay.jit import Floats, Ints, compiled
from counterplay.jit.bits import count_bits
from counterplay.jit.pointers import scratch
from counterplay.jit.rng import random_below

MOST_ROWS = 21


@compiled
def point_of(config: Ints, move: int) -> int:
    return int(config[POINT_OF + move])


@compiled
def move_at(config: Ints, point: int) -> int:
    """Point 0, off the board, stands for a pass."""
    return int(config[MOVE_AT + point])


@compiled
def double_lead(config: Ints, state: Ints) -> int:
    """Twice seat 0's lead by area: stones, and empty points that reach only one colour."""
    size = config[SIZE]
    black, white, empty = scratch(MOST_ROWS), scratch(MOST_ROWS), scratch(MOST_ROWS)
    for row in range(1, size + 1):
        crosses = noughts = 0
        for column in range(size):
            colour = colour_at(state, row * config[STRIDE] + column + 1)
            crosses, noughts = 2 * crosses + (colour & 1), 2 * noughts + (colour >> 1)
        black[row], white[row], empty[row] = crosses, noughts, (1 << size) - 1 ^ crosses ^ noughts
    return int(2 * (_reach(size, black, empty) - _reach(size, white, empty)) - config[DOUBLE_KOMI])


@compiled
def _reach(size: int, area: Ints, empty: Ints) -> int:
    """Grows `area` through the empty points, and counts it."""
    grown, count = 1, 0
    while grown:
        grown = count = 0
        for row in range(1, size + 1):
            near = area[row - 1] | area[row + 1] | area[row] << 1 | area[row] >> 1
            grown |= near & empty[row] & ~area[row]
            area[row] |= near & empty[row]
            count += count_bits(area[row])
    return count


@compiled
def allows(config: Ints, state: Ints, move: int) -> bool:
    point = point_of(config, move)
    if not point:
        return True
    return colour_at(state, point) == EMPTY and is_legal(config, state, point, state[TURN] + 1)


@compiled
def legal_moves(config: Ints, state: Ints, moves: Ints) -> int:
    count = 0
    for move in range(config[SIZE] * config[SIZE] + 1):
        if allows(config, state, move):
            moves[count] = move
            count += 1
    return count


@compiled
def apply(config: Ints, state: Ints, move: int) -> None:
    point = state[LAST] = point_of(config, move)
    state[PASSES] = 0 if point else state[PASSES] + 1
    if point:
        place(config, state, point, state[TURN] + 1)
        state[history_slot(config, state, state[HASH])] = state[HASH]
    state[TURN] = 1 - state[TURN]
    state[PLIES] += 1
    if state[PASSES] == 2 or state[PLIES] >= config[MAX_MOVES]:
        state[RESULT] = duel.result_of_lead(double_lead(config, state))


@compiled
def random_move(config: Ints, state: Ints, rng: Ints) -> int:
    while True:
        index = random_below(rng, state[EMPTY_COUNT] + 1)
        point = state[config[EMPTIES_AT] + index] if index < state[EMPTY_COUNT] else 0
        if not point or is_legal(config, state, point, state[TURN] + 1):
            return move_at(config, point)


@compiled
def observe(config: Ints, state: Ints, seat: int, planes: Floats) -> None:
    """The usual three planes, and a fourth that is all ones if the last move was a pass."""
    cells = config[SIZE] * config[SIZE]
    for move in range(cells):
        duel.observe_cell(planes, cells, move, colour_at(state, point_of(config, move)), seat)
        planes[3 * cells + move] = state[PASSES] > 0
