"""Moves, and who has won.

A seat's stones are one word a row, in a frame of stones that stands for its two edges:

     . x x x .
      o a b c o
       o d e f o
        . x x x .
"""

from counterplay.games import duel
from counterplay.games.cell_set import WORDS, has_cell, list_cells, random_cell, toggle_cell
from counterplay.games.duel import RESULT, TURN
from counterplay.jit import Floats, Ints, compiled
from counterplay.jit.bits import count_bits, lowest_index, without_lowest
from counterplay.jit.pointers import scratch
from counterplay.jit.rng import random_below, random_word

SIZE, SWAP = 0, 1  # in the config
PLIES, STONE_COUNT, LAST, EMPTIES = 2, 3, 4, 5
# Then four framed boards: each seat's stones, and those of them joined to its first edge.
BOARDS = EMPTIES + WORDS
MOST_ROWS = 21


@compiled
def stones_of(config: Ints, state: Ints, seat: int) -> Ints:
    return state[BOARDS + seat * (config[SIZE] + 2) :]


@compiled
def joined_of(config: Ints, state: Ints, seat: int) -> Ints:
    return stones_of(config, state, 2 + seat)


@compiled
def touching(board: Ints, row: int) -> int:
    """The cells of `row` that have a neighbour in `board`."""
    above, beside, below = int(board[row - 1]), int(board[row]), int(board[row + 1])
    return above | above >> 1 | beside << 1 | beside >> 1 | below | below << 1


@compiled
def flood(size: int, stones: Ints, joined: Ints, pending: int) -> int:
    """Spreads `joined` through `stones` from the `pending` rows. Returns the columns gained."""
    inside, gained = (1 << size) - 1 << 1, 0
    while pending:
        row = lowest_index(pending)
        pending = without_lowest(pending)
        fresh = touching(joined, row) & stones[row] & inside & ~joined[row]
        if fresh:
            pending |= 7 << row - 1 & inside
            joined[row] |= fresh
            gained |= fresh
    return gained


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
        stones_of(config, state, 0)[row + 1] = joined_of(config, state, 0)[row + 1] = 0
        toggle_cell(state[EMPTIES:], state[LAST])
        move, state[STONE_COUNT] = column * size + row, 0
    row, column = divmod(move, size)
    stones, joined = stones_of(config, state, seat), joined_of(config, state, seat)
    stones[row + 1] |= 2 << column
    toggle_cell(state[EMPTIES:], move)
    state[TURN], state[LAST] = 1 - seat, move
    state[PLIES] += 1
    state[STONE_COUNT] += 1
    gained = flood(size, stones, joined, 2 << row)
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
    stones, others = stones_of(config, state, 0), stones_of(config, state, 1)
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
    joined = joined_of(config, state, 0)
    flood(size, stones, joined, inside)
    state[RESULT] = 1 if joined[size] else 2


@compiled
def observe(config: Ints, state: Ints, seat: int, planes: Floats) -> None:
    size, crosses, noughts = config[SIZE], stones_of(config, state, 0), stones_of(config, state, 1)
    for cell in range(size * size):
        row, column = divmod(cell, size)
        content = (crosses[row + 1] >> column + 1 & 1) + 2 * (noughts[row + 1] >> column + 1 & 1)
        duel.observe_cell(planes, size * size, cell, content, seat)
