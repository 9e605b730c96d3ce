"""Bridges, dead cells and winning cells.

A cell's ring, by bit:      0 1
                           5 * 2
                            4 3
"""

import numpy as np

from counterplay.games.duel import TURN
from counterplay.games.hex.rules import (
    LAST,
    MOST_ROWS,
    PLIES,
    SIZE,
    flood,
    joined_of,
    random_move,
    stones_of,
    touching,
)
from counterplay.games.ratings import LOSES, USELESS, WINS
from counterplay.jit import Floats, Ints, compiled
from counterplay.jit.bits import count_bits
from counterplay.jit.pointers import scratch
from counterplay.jit.rng import random_bit

_RING_ROWS, _RING_COLUMNS = np.array([-1, -1, 0, 1, 1, 0]), np.array([0, 1, 1, 0, -1, -1])


@compiled
def _ring(stones: Ints, row: int, column: int) -> int:
    """Which neighbours are in `stones`, twice over so that a shift can turn the ring."""
    above, beside, below = stones[row - 1] >> column, stones[row] >> column - 1, stones[row + 1]
    ring = above & 3 | beside & 4 | (below >> column & 1) << 3 | (below >> column - 1 & 1) << 4
    return int(ring | (beside & 1) << 5) * 65


@compiled
def _bridge_saves(config: Ints, state: Ints) -> int:
    """As ring bits, the cells that mend a bridge into which the last move has cut."""
    size, seat = config[SIZE], state[TURN]
    if not state[PLIES]:
        return 0
    row, column = divmod(state[LAST], size)
    mine = _ring(stones_of(config, state, seat), row + 1, column + 1)
    theirs = _ring(stones_of(config, state, 1 - seat), row + 1, column + 1)
    return mine >> 1 & mine >> 5 & ~(mine | theirs) & 63


@compiled
def _neighbour(size: int, cell: int, side: int) -> int:
    return int(cell + _RING_ROWS[side] * size + _RING_COLUMNS[side])


@compiled
def informed_move(config: Ints, state: Ints, rng: Ints) -> int:
    saves = _bridge_saves(config, state)
    if saves:
        return _neighbour(config[SIZE], state[LAST], random_bit(rng, saves))
    return random_move(config, state, rng)


@compiled
def _find_wins(config: Ints, state: Ints, seat: int, wins: Ints) -> int:
    """Fills `wins` with the cells that touch both of a seat's edges, and counts them."""
    size, far = config[SIZE], scratch(MOST_ROWS)
    stones, inside, count = stones_of(config, state, seat), (1 << size) - 1 << 1, 0
    for row in range(1, size + 2):
        far[row] = stones[row] & 2 << size if seat else stones[row] * (row > size)
    flood(size, stones, far, inside)
    for row in range(1, size + 1):
        empty = inside & ~(stones[row] | stones_of(config, state, 1 - seat)[row])
        wins[row] = empty & touching(far, row) & touching(joined_of(config, state, seat), row)
        count += count_bits(wins[row])
    return count


@compiled
def _is_dead(ring: int, other: int) -> int:
    """Nonzero if these neighbours leave a cell no use to either side."""
    pairs = ring & ring >> 1
    return (
        pairs & pairs >> 2 | pairs & ring >> 2 & other >> 4 | pairs & other >> 3 & other >> 4
    ) & 63


@compiled
def rate_moves(config: Ints, state: Ints, moves: Ints, ratings: Floats) -> None:
    size, seat = config[SIZE], state[TURN]
    wins, threats = scratch(MOST_ROWS), scratch(MOST_ROWS)
    _find_wins(config, state, seat, wins)
    threat_count = _find_wins(config, state, 1 - seat, threats)
    saves, (last_row, last_column) = _bridge_saves(config, state), divmod(state[LAST], size)
    for index in range(len(moves)):
        ratings[index] = 0.5
        if moves[index] == size * size:
            continue
        row, column = divmod(moves[index], size)
        mine = _ring(stones_of(config, state, seat), row + 1, column + 1)
        theirs = _ring(stones_of(config, state, 1 - seat), row + 1, column + 1)
        if wins[row + 1] >> column + 1 & 1:
            ratings[index] = WINS - 1
        elif threat_count > threats[row + 1] >> column + 1 & 1:
            ratings[index] = LOSES + 2
        elif not threat_count and _is_dead(mine, theirs) | _is_dead(theirs, mine):
            ratings[index] = USELESS
        else:
            down, across = row - last_row, column - last_column
            distance = max(abs(down), abs(across), abs(down + across))
            off_centre = (abs(2 * row + 1 - size) + abs(2 * column + 1 - size)) / (2 * size)
            # A cell between two separate groups joins them or cuts them.
            groups = max(
                count_bits(mine & ~(mine >> 1) & 63), count_bits(theirs & ~(theirs >> 1) & 63)
            )
            rating = (
                0.2 * (groups > 1) + 0.2 * (distance <= 2 and state[PLIES] > 0) - 0.5 * off_centre
            )
            for side in range(6 if distance == 1 else 0):
                rating += saves >> side & 1 and _neighbour(size, state[LAST], side) == moves[index]
            ratings[index] = rating
