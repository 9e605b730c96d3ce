r"""Hex. Seat 0 joins the top to the bottom, and seat 1 the left to the right.

A seat's stones are one word a row, in a frame of stones that stands for its two edges:

     . x x x .        a cell's ring, by bit:      0 1
      o a b c o                                  5 * 2
       o d e f o                                  4 3
        . x x x .
"""

from types import MappingProxyType

import numpy as np

from counterplay.games import duel
from counterplay.games.board import PlacementGame, half_turn
from counterplay.games.cell_set import (
    WORDS,
    all_cells,
    has_cell,
    list_cells,
    random_cell,
    toggle_cell,
)
from counterplay.games.duel import RESULT, TURN
from counterplay.games.game import bad_snapshot
from counterplay.games.ratings import LOSES, USELESS, WINS
from counterplay.games.rules import Rules
from counterplay.jit import Floats, Ints, compiled
from counterplay.jit.bits import count_bits, lowest_index, without_lowest
from counterplay.jit.pointers import scratch
from counterplay.jit.rng import random_below, random_bit, random_word
from counterplay.specs import require_between

SIZE, SWAP = 0, 1  # in the config
PLIES, STONE_COUNT, LAST, EMPTIES = 2, 3, 4, 5
# Then four framed boards: each seat's stones, and those of them joined to its first edge.
BOARDS = EMPTIES + WORDS
MOST_ROWS = 21
_RING_ROWS, _RING_COLUMNS = np.array([-1, -1, 0, 1, 1, 0]), np.array([0, 1, 1, 0, -1, -1])


@compiled
def _stones(config: Ints, state: Ints, seat: int) -> Ints:
    return state[BOARDS + seat * (config[SIZE] + 2) :]


@compiled
def _joined(config: Ints, state: Ints, seat: int) -> Ints:
    return _stones(config, state, 2 + seat)


@compiled
def _touching(board: Ints, row: int) -> int:
    """The cells of `row` that have a neighbour in `board`."""
    above, beside, below = int(board[row - 1]), int(board[row]), int(board[row + 1])
    return above | above >> 1 | beside << 1 | beside >> 1 | below | below << 1


@compiled
def _flood(size: int, stones: Ints, joined: Ints, pending: int) -> int:
    """Spreads `joined` through `stones` from the `pending` rows. Returns the columns gained."""
    inside, gained = (1 << size) - 1 << 1, 0
    while pending:
        row = lowest_index(pending)
        pending = without_lowest(pending)
        fresh = _touching(joined, row) & stones[row] & inside & ~joined[row]
        if fresh:
            pending |= 7 << row - 1 & inside
            joined[row] |= fresh
            gained |= fresh
    return gained


@compiled
def _ring(stones: Ints, row: int, column: int) -> int:
    """Which neighbours are in `stones`, twice over so that a shift can turn the ring."""
    above, beside, below = stones[row - 1] >> column, stones[row] >> column - 1, stones[row + 1]
    ring = above & 3 | beside & 4 | (below >> column & 1) << 3 | (below >> column - 1 & 1) << 4
    return int(ring | (beside & 1) << 5) * 65


@compiled
def _can_swap(config: Ints, state: Ints) -> bool:
    return bool(config[SWAP] and state[PLIES] == 1)


@compiled
def legal_moves(config: Ints, state: Ints, moves: Ints) -> int:
    count = list_cells(state[EMPTIES:], moves)
    if _can_swap(config, state):
        moves[count] = config[SIZE] * config[SIZE]
        count += 1
    return count


@compiled
def allows(config: Ints, state: Ints, move: int) -> bool:
    is_swap = move == config[SIZE] * config[SIZE]
    return _can_swap(config, state) if is_swap else has_cell(state[EMPTIES:], move)


@compiled
def apply(config: Ints, state: Ints, move: int) -> None:
    size, seat = config[SIZE], state[TURN]
    if move == size * size:
        row, column = divmod(state[LAST], size)
        _stones(config, state, 0)[row + 1] = _joined(config, state, 0)[row + 1] = 0
        toggle_cell(state[EMPTIES:], state[LAST])
        move, state[STONE_COUNT] = column * size + row, 0
    row, column = divmod(move, size)
    stones, joined = _stones(config, state, seat), _joined(config, state, seat)
    stones[row + 1] |= 2 << column
    toggle_cell(state[EMPTIES:], move)
    state[TURN], state[LAST] = 1 - seat, move
    state[PLIES] += 1
    state[STONE_COUNT] += 1
    gained = _flood(size, stones, joined, 2 << row)
    if gained >> size if seat else joined[size]:
        state[RESULT] = seat + 1


@compiled
def random_move(config: Ints, state: Ints, rng: Ints) -> int:
    cells = int(config[SIZE] * config[SIZE])
    empties = cells - state[STONE_COUNT]
    if _can_swap(config, state) and not random_below(rng, empties + 1):
        return cells
    return random_cell(state[EMPTIES:], empties, rng)


@compiled
def random_playout(config: Ints, state: Ints, rng: Ints) -> None:
    """Playing on after a win cannot undo it, so any random half of the cells gives the result."""
    while config[SWAP] and state[PLIES] < 2:
        apply(config, state, random_move(config, state, rng))
    size, empty = config[SIZE], scratch(MOST_ROWS)
    inside = (1 << size) - 1 << 1
    stones, others = _stones(config, state, 0), _stones(config, state, 1)
    lacking = (size * size - state[STONE_COUNT] + 1 - state[TURN]) // 2
    for row in range(1, size + 1):
        empty[row] = inside & ~(stones[row] | others[row])
        dealt = empty[row] & random_word(rng)
        stones[row] |= dealt
        lacking -= count_bits(dealt)
    while lacking:
        row, cell = 1 + random_below(rng, size), 2 << random_below(rng, size)
        changed = cell & empty[row] & (~stones[row] if lacking > 0 else stones[row])
        stones[row] ^= changed
        lacking -= (changed != 0) * (1 if lacking > 0 else -1)
    joined = _joined(config, state, 0)
    _flood(size, stones, joined, inside)
    state[RESULT] = 1 if joined[size] else 2


@compiled
def _bridge_saves(config: Ints, state: Ints) -> int:
    """As ring bits, the cells that mend a bridge into which the last move has cut."""
    size, seat = config[SIZE], state[TURN]
    if not state[PLIES]:
        return 0
    row, column = divmod(state[LAST], size)
    mine = _ring(_stones(config, state, seat), row + 1, column + 1)
    theirs = _ring(_stones(config, state, 1 - seat), row + 1, column + 1)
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
    stones, inside, count = _stones(config, state, seat), (1 << size) - 1 << 1, 0
    for row in range(1, size + 2):
        far[row] = stones[row] & 2 << size if seat else stones[row] * (row > size)
    _flood(size, stones, far, inside)
    for row in range(1, size + 1):
        empty = inside & ~(stones[row] | _stones(config, state, 1 - seat)[row])
        wins[row] = empty & _touching(far, row) & _touching(_joined(config, state, seat), row)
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
        mine = _ring(_stones(config, state, seat), row + 1, column + 1)
        theirs = _ring(_stones(config, state, 1 - seat), row + 1, column + 1)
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


@compiled
def observe(config: Ints, state: Ints, seat: int, planes: Floats) -> None:
    size, crosses, noughts = config[SIZE], _stones(config, state, 0), _stones(config, state, 1)
    for cell in range(size * size):
        row, column = divmod(cell, size)
        content = (crosses[row + 1] >> column + 1 & 1) + 2 * (noughts[row + 1] >> column + 1 & 1)
        duel.observe_cell(planes, size * size, cell, content, seat)


class Hex(PlacementGame):
    name = "hex"
    notation_help = (
        f"{PlacementGame.notation_help} x joins the top and bottom, o the sides. "
        "With swap=true, o may answer the first move with swap."
    )
    transforms = (half_turn,)
    # A network can then learn one seat's game, and play both.
    transposing_swaps_seats = True
    rules = Rules(
        duel.to_move,
        legal_moves,
        apply,
        duel.returns,
        rate_moves=rate_moves,
        observe=observe,
        allows=allows,
        random_move=random_move,
        informed_move=informed_move,
        random_playout=random_playout,
    )
    rates_tactics = True
    search_defaults = MappingProxyType(
        {"exploration": 0.0, "rave": 300, "bias": 1, "expand": 4, "order": False}
    )

    def __init__(self, size: int = 11, swap: bool = False) -> None:
        require_between(self.name, "size", size, 5, 19)
        self.size, self.swap, self.extra_move = size, swap, "swap" if swap else ""
        super().__init__(size, size)
        self.config = np.array([size, swap], np.int64)

    def start(self) -> Ints:
        boards = np.zeros((4, self.size + 2), np.int64)
        boards[0, [0, -1]] = boards[2, 0] = (1 << self.size) - 1 << 1
        boards[1, 1:-1], boards[3, 1:-1] = 1 | 2 << self.size, 1
        return np.concatenate([np.zeros(EMPTIES, np.int64), all_cells(self.cells), boards.ravel()])

    def arrange(self, board: Ints, seat: int) -> Ints:
        crosses, noughts = np.count_nonzero(board == 1), np.flatnonzero(board == 2)
        if not self.swap or crosses - len(noughts) != seat - 1:
            return super().arrange(board, seat)
        if not len(noughts):
            raise bad_snapshot("o cannot be to move on an empty board")
        # After a swap, o is a stone ahead. Which stone was swapped cannot be told, nor does it
        # matter, unless it is the one that won.
        for swapped in noughts[:2].tolist():
            start, rest = self.start(), board.copy()
            self.apply(start, swapped % self.size * self.size + swapped // self.size)
            self.apply(start, self.cells)
            rest.flat[swapped] = 0
            state = self.place_all(start, rest)
            if state is not None:
                return state
        raise self.overplayed()

    def diagram(self, state: Ints) -> str:
        lines = super().diagram(state).splitlines()
        return "\n".join(" " * max(0, row - 1) + line for row, line in enumerate(lines))
