"""Connect Four on bitboards. A spare bit above each column keeps lines from wrapping:

5 12 19 26 33 40 47
4 11 18 25 32 39 46
3 10 17 24 31 38 45
2  9 16 23 30 37 44
1  8 15 22 29 36 43
0  7 14 21 28 35 42
"""

from types import MappingProxyType

import numpy as np

from counterplay.games import duel
from counterplay.games.board import (
    BoardGame,
    grid_symmetry,
    render_grid,
    require_alternation,
    unreadable_move,
)
from counterplay.games.duel import DRAW, EMPTY, RESULT, TURN, UNDECIDED
from counterplay.games.game import Symmetry, bad_snapshot, normalise
from counterplay.games.ratings import LOSES, WINS
from counterplay.games.rules import Rules
from counterplay.jit import Floats, Ints, compiled, kernel
from counterplay.jit.bits import count_bits, lowest_index, without_lowest
from counterplay.jit.rng import random_bit

ROWS, COLUMNS, STRIDE = 6, 7, 7
MINE, FILLED = 2, 3  # the stones of the seat to move, and of both
BOTTOM = sum(1 << column * STRIDE for column in range(COLUMNS))
COLUMN = (1 << ROWS) - 1
BOARD = BOTTOM * COLUMN
_NAMES = tuple("1234567")
_CELL_BITS = 1 << STRIDE * np.arange(COLUMNS) + np.arange(ROWS)[::-1, None]
_HEIGHT_WEIGHTS = (ROWS + 1) ** np.arange(COLUMNS + 1)


@compiled
def _landings(filled: int) -> int:
    return (filled + BOTTOM) & BOARD


@compiled
def _column_at(index: int) -> int:
    return index * 37 >> 8  # index // 7 for every index on the board


@compiled
def _has_four(stones: int) -> bool:
    fours = 0
    for step in (1, STRIDE - 1, STRIDE, STRIDE + 1):
        pairs = stones & stones >> step
        fours |= pairs & pairs >> 2 * step
    return fours != 0


@compiled
def _threats(stones: int, filled: int) -> int:
    """The empty cells, playable now or later, that would complete a four."""
    cells = stones << 1 & stones << 2 & stones << 3
    for step in (STRIDE - 1, STRIDE, STRIDE + 1):
        before, after = stones << step, stones >> step
        cells |= before & stones << 2 * step & (stones << 3 * step | after)
        cells |= after & stones >> 2 * step & (stones >> 3 * step | before)
    return cells & BOARD & ~filled


@compiled
def _safe_landings(filled: int, threats: int) -> int:
    """Those after which the other seat, which has `threats`, cannot win at once."""
    landings = _landings(filled)
    forced = landings & threats
    if without_lowest(forced):
        return 0
    return (forced or landings) & ~(threats >> 1)


@compiled
def legal_moves(config: Ints, state: Ints, moves: Ints) -> int:
    landings, count = _landings(state[FILLED]), 0
    while landings:
        moves[count] = _column_at(lowest_index(landings))
        landings = without_lowest(landings)
        count += 1
    return count


@compiled
def apply(config: Ints, state: Ints, move: int) -> None:
    seat, mine, filled = state[TURN], state[MINE], state[FILLED]
    stone = _landings(filled) & COLUMN << move * STRIDE
    state[TURN], state[MINE], state[FILLED] = 1 - seat, mine ^ filled, filled | stone
    if _has_four(mine | stone):
        state[RESULT] = seat + 1
    elif filled | stone == BOARD:
        state[RESULT] = DRAW


@compiled
def random_playout(config: Ints, state: Ints, rng: Ints) -> None:
    seat, mine, filled = state[TURN], state[MINE], state[FILLED]
    while filled != BOARD:
        stone = 1 << random_bit(rng, _landings(filled))
        if _has_four(mine | stone):
            state[RESULT] = seat + 1
            return
        seat, mine, filled = 1 - seat, mine ^ filled, filled | stone
    state[RESULT] = DRAW


@compiled
def informed_move(config: Ints, state: Ints, rng: Ints) -> int:
    mine, filled = state[MINE], state[FILLED]
    landings, own_threats = _landings(filled), _threats(mine, filled)
    safe = _safe_landings(filled, _threats(mine ^ filled, filled))
    # A stone just under one's own threat lets the other seat block it for nothing.
    thrifty = safe & ~(own_threats >> 1)
    return _column_at(random_bit(rng, landings & own_threats or thrifty or safe or landings))


@compiled
def rate_moves(config: Ints, state: Ints, moves: Ints, ratings: Floats) -> None:
    mine, filled = state[MINE], state[FILLED]
    own_threats = _threats(mine, filled)
    safe = _safe_landings(filled, _threats(mine ^ filled, filled))
    for index in range(len(moves)):
        stone = _landings(filled) & COLUMN << moves[index] * STRIDE
        threats = _threats(mine | stone, filled | stone)
        if stone & own_threats:
            ratings[index] = WINS - 1
        elif not stone & safe:
            ratings[index] = LOSES + 2
        elif filled | stone != BOARD and not _safe_landings(filled | stone, threats):
            ratings[index] = WINS - 3
        else:
            wasted = stone << 1 & own_threats != 0
            ratings[index] = 0.3 * (count_bits(threats) - 2 * wasted) - 0.15 * abs(moves[index] - 3)


@compiled
def key(config: Ints, state: Ints) -> int:
    return int(state[MINE] + state[FILLED])


@compiled
def observe(config: Ints, state: Ints, seat: int, planes: Floats) -> None:
    for row in range(ROWS):
        for column in range(COLUMNS):
            bit = column * STRIDE + ROWS - 1 - row
            owner = state[TURN] if state[MINE] >> bit & 1 else 1 - state[TURN]
            content = owner + 1 if state[FILLED] >> bit & 1 else EMPTY
            duel.observe_cell(planes, ROWS * COLUMNS, row * COLUMNS + column, content, seat)


@kernel
def _can_build(crosses: int, noughts: int, seen: Ints, pending: Ints) -> bool:
    """Whether some order of moves makes this board, with no four before the last.

    `seen` has a bit for each set of column heights; `pending` holds boards with their bit's number.
    """
    goal, count = crosses | noughts, 1
    while count:
        count -= 1
        filled, number = pending[2 * count], pending[2 * count + 1]
        if filled == goal:
            return True
        if _has_four(crosses & filled) or _has_four(noughts & filled):
            continue
        landings = _landings(filled) & (noughts if count_bits(filled) & 1 else crosses)
        while landings:
            index = lowest_index(landings)
            taller = number + _HEIGHT_WEIGHTS[_column_at(index)]
            if not seen[taller >> 5] >> (taller & 31) & 1:
                seen[taller >> 5] |= 1 << (taller & 31)
                pending[2 * count], pending[2 * count + 1] = filled | 1 << index, taller
                count += 1
            landings = without_lowest(landings)
    return False


class ConnectFour(BoardGame):
    name = "connect_four"
    notation_help = "A column, 1 to 7."
    rules = Rules(
        duel.to_move,
        legal_moves,
        apply,
        duel.returns,
        rate_moves=rate_moves,
        key=key,
        observe=observe,
        informed_move=informed_move,
        random_playout=random_playout,
    )
    rates_tactics = True
    search_defaults = MappingProxyType({"exploration": 0.65, "bias": 4.0, "order": False})

    def __init__(self) -> None:
        super().__init__(ROWS, COLUMNS)
        self.action_count = COLUMNS
        self.arrange(np.zeros_like(_CELL_BITS), 0)  # compiles now, not during a request

    def start(self) -> Ints:
        return np.zeros(FILLED + 1, np.int64)

    def move_name(self, state: Ints, move: int) -> str:
        return _NAMES[move]

    def parse_move(self, state: Ints, text: str) -> int:
        if (name := normalise(text)) not in _NAMES:
            raise unreadable_move(text, "a column, 1 to 7")
        return _NAMES.index(name)

    def diagram(self, state: Ints) -> str:
        return render_grid(_NAMES, [""] * ROWS, self.row_texts(state))

    def symmetries(self) -> list[Symmetry]:
        return [grid_symmetry(self.observation_shape, np.fliplr, range(COLUMNS)[::-1])]

    def arrange(self, board: Ints, seat: int) -> Ints:
        require_alternation(board, seat)
        stacks = [np.trim_zeros(column[::-1], "b").tolist() for column in board.T]
        for name, stack in zip(_NAMES, stacks, strict=True):
            if EMPTY in stack:
                raise bad_snapshot(f"a stone floats above an empty cell in column {name}")
        stones = [int(_CELL_BITS[board == side + 1].sum()) for side in (0, 1)]
        seen = np.zeros(_HEIGHT_WEIGHTS[-1] // 32 + 1, np.int64)
        if not _can_build(stones[0], stones[1], seen, np.zeros(2 * COLUMNS * self.cells, np.int64)):
            raise bad_snapshot("no order of moves builds this board before a four ends the game")
        filled = sum(stones)
        result = 2 - seat if _has_four(stones[1 - seat]) else DRAW if filled == BOARD else UNDECIDED
        return np.array([seat, result, stones[seat], filled], np.int64)
