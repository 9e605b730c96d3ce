"""2048. The board is one word: four bits a cell, holding the tile's power of two, or 0.

Cell `row * 4 + column` starts at bit `4 * cell`. Chance's outcome is `2 * cell + (the tile is 4)`.
"""

import re
from functools import cache
from types import MappingProxyType

import numpy as np

from counterplay.errors import quote
from counterplay.games.board import SQUARE_TRANSFORMS, grid_symmetry, unreadable_move
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.directions import DIRECTIONS, LEFT, UP, read_direction, turned_directions
from counterplay.games.game import CHANCE, OVER, Symmetry, bad_snapshot, normalise
from counterplay.games.rules import Rules
from counterplay.jit import Floats, Ints, compiled
from counterplay.jit.bits import (
    list_bits,
    lowest_index,
    scramble,
    shift_down,
    signed,
    without_lowest,
)
from counterplay.specs import bad_option

BOARD, SCORE, DUE = 0, 1, 2  # DUE counts the tiles that chance has still to add
# The config is three tables by row, then the power of the winning tile.
ROWS = 1 << 16
SLID_LEFT, SLID_RIGHT, FLAWS, GOAL = 0, ROWS, 2 * ROWS, 3 * ROWS
LOW_BITS = 0x1111111111111111
_TILE = re.compile(r"([a-d])([1-4])=([24])")


@cache
def _row_tables() -> Ints:
    """For every row: it slid left and right, each with the score from bit 16; and its flaws."""
    powers = np.arange(ROWS)[:, None] >> 4 * np.arange(4) & 15

    def packed(rows: Ints) -> Ints:
        return np.take_along_axis(rows, np.argsort(rows == 0, axis=1, stable=True), axis=1)

    slid, score = packed(powers), np.zeros(ROWS, np.int64)
    for column in range(3):
        merges = (slid[:, column] == slid[:, column + 1]) & (slid[:, column] % 15 != 0)
        slid[merges, column] += 1
        slid[merges, column + 1] = 0
        score += merges << slid[:, column]
    slid, weights = packed(slid), 16 ** np.arange(4)
    left, right = (rows @ weights | score << 16 for rows in (slid, slid[:, ::-1]))
    # Large tiles should fall away to one end, be few, and leave room.
    rises = np.diff(powers**3, axis=1)
    disorder = np.minimum(rises.clip(0).sum(axis=1), (-rises).clip(0).sum(axis=1))
    flaws = 4 * disorder + (powers**3).sum(axis=1) + 12 * np.count_nonzero(slid, axis=1)
    return np.concatenate([left, right[powers[:, ::-1] @ weights], flaws])


@compiled
def _transposed(board: int) -> int:
    swapped = (board ^ shift_down(board, 12)) & 0x0000F0F00000F0F0
    board ^= swapped ^ swapped << 12
    swapped = (board ^ shift_down(board, 24)) & 0x00000000FF00FF00
    return board ^ swapped ^ swapped << 24


@compiled
def _slide(config: Ints, board: int, direction: int) -> tuple[int, int]:
    """The board after a move, and the move's score."""
    is_vertical = direction % 2 == 0
    table = SLID_LEFT if direction in (UP, LEFT) else SLID_RIGHT
    rows, slid, score = _transposed(board) if is_vertical else board, 0, 0
    for shift in (0, 16, 32, 48):
        entry = config[table + (rows >> shift & ROWS - 1)]
        slid, score = slid | (entry & ROWS - 1) << shift, score + (entry >> 16)
    return _transposed(slid) if is_vertical else slid, score


@compiled
def _empty_cells(board: int) -> int:
    """The lowest bit of each."""
    return ~(board | board >> 1 | board >> 2 | board >> 3) & LOW_BITS


@compiled
def _open_directions(config: Ints, board: int) -> int:
    directions = 0
    for direction in range(4):
        directions |= (_slide(config, board, direction)[0] != board) << direction
    return directions


@compiled
def subgoals(config: Ints, state: Ints) -> int:
    """The winning tile. For the score alone, it would pay to put it off, as it ends the game."""
    return int(_empty_cells(state[BOARD] ^ config[GOAL] * LOW_BITS) != 0)


@compiled
def to_move(config: Ints, state: Ints) -> int:
    board = state[BOARD]
    if subgoals(config, state):
        return OVER
    if state[DUE]:
        return CHANCE
    return 0 if _empty_cells(board) or _open_directions(config, board) else OVER


@compiled
def legal_moves(config: Ints, state: Ints, moves: Ints) -> int:
    if not state[DUE]:
        return list_bits(_open_directions(config, state[BOARD]), moves)
    empty, count = _empty_cells(state[BOARD]), 0
    while empty:
        moves[count] = lowest_index(empty) // 2
        moves[count + 1] = moves[count] + 1
        empty, count = without_lowest(empty), count + 2
    return count


@compiled
def apply(config: Ints, state: Ints, move: int) -> None:
    if state[DUE]:
        state[BOARD] |= 1 + (move & 1) << 4 * (move >> 1)
        state[DUE] -= 1
    else:
        state[BOARD], score = _slide(config, state[BOARD], move)
        state[SCORE] += score
        state[DUE] = 1


@compiled
def returns(config: Ints, state: Ints, totals: Floats) -> None:
    totals[0] = state[SCORE]


@compiled
def chance_odds(config: Ints, state: Ints, moves: Ints, odds: Floats) -> None:
    for index in range(len(moves)):
        odds[index] = (0.2 if moves[index] & 1 else 1.8) / len(moves)


@compiled
def estimate(config: Ints, state: Ints, values: Floats) -> None:
    """The score that building the winning tile would still bring, less for a flawed board."""
    board, columns, goal = state[BOARD], _transposed(state[BOARD]), config[GOAL]
    flaws = 0
    for shift in (0, 16, 32, 48):
        flaws += config[FLAWS + (board >> shift & ROWS - 1)]
        flaws += config[FLAWS + (columns >> shift & ROWS - 1)]
    earned = 0
    for cell in range(16):
        power = board >> 4 * cell & 15
        earned += max(power - 1, 0) << power
    remaining = max((goal - 1 << goal) - earned, 1 << goal)
    values[0] = remaining / (1 + flaws / 20_000)


@compiled
def key(config: Ints, state: Ints) -> int:
    return scramble(state[BOARD]) ^ int(state[DUE])


@compiled
def observe(config: Ints, state: Ints, seat: int, planes: Floats) -> None:
    """A plane for each power of two, with the empty cells in plane 0."""
    for cell in range(16):
        planes[16 * (state[BOARD] >> 4 * cell & 15) + cell] = 1


class TwentyFortyEight(CompiledGame):
    name = "2048"
    notation_help = "up, right, down or left. A new tile is its cell and value, such as a1=2."
    fixed_notation = True
    seat_count = 1
    action_count = 4
    outcome_count = 32
    return_range = None
    running_rewards = True
    rules = Rules(
        to_move,
        legal_moves,
        apply,
        returns,
        chance_odds=chance_odds,
        estimate=estimate,
        key=key,
        observe=observe,
        subgoals=subgoals,
    )
    search_defaults = MappingProxyType({"playout": 0, "minimax": 1, "exploration": 0.5, "bias": 0})

    def __init__(self, max_tile: int = 2048) -> None:
        if max_tile not in [2**power for power in range(3, 16)]:
            raise bad_option("2048: max_tile must be a power of two from 8 to 32768")
        self.max_tile = max_tile
        self.observation_shape = (max_tile.bit_length(), 4, 4)
        self.move_limit = 20 * max_tile  # more than any game can last
        self.config = np.append(_row_tables(), max_tile.bit_length() - 1)

    def start(self) -> Ints:
        return np.array([0, 0, 2], np.int64)

    def tiles(self, state: Ints) -> list[int]:
        """Each cell's tile, or 0, row by row."""
        return [1 << (int(state[BOARD]) >> 4 * cell & 15) & ~1 for cell in range(16)]

    def move_name(self, state: Ints, move: int) -> str:
        if not state[DUE]:
            return DIRECTIONS[move]
        row, column = divmod(move // 2, 4)
        return f"{'abcd'[column]}{row + 1}={2 << move % 2}"

    def parse_move(self, state: Ints, text: str) -> int:
        if not state[DUE]:
            return read_direction(text)
        if not (tile := _TILE.fullmatch(normalise(text))):
            raise unreadable_move(text, "the new tile that chance adds here, such as a1=2")
        return 8 * (int(tile[2]) - 1) + 2 * "abcd".index(tile[1]) + (tile[3] == "4")

    def snapshot(self, state: Ints) -> str:
        return "/".join(map(",".join, self._rows(state))) + " +" * int(state[DUE])

    def parse_snapshot(self, text: str) -> Ints:
        marked = normalise(text)
        rows = [row.split(",") for row in marked.rstrip("+").split("/")]
        if [len(row) for row in rows] != [4] * 4:
            raise bad_snapshot(
                "write four rows of four tiles, as in 2,.,.,./.,4,.,./.,.,.,./.,.,.,."
            )
        powers = {".": 0, "0": 0, "": 0}
        powers |= {str(2**power): power for power in range(1, self.max_tile.bit_length())}
        cells = [cell for row in rows for cell in row]
        if unknown := [cell for cell in cells if cell not in powers]:
            raise bad_snapshot(f"{quote(unknown[0])} is not . or a tile from 2 to {self.max_tile}")
        due, tiles = marked.count("+"), sum(powers[cell] > 0 for cell in cells)
        if not 1 <= tiles + due <= 16 or due > 1 + (tiles == 0):
            raise bad_snapshot(f"no game has {tiles} tiles with {due} more to come")
        board = sum(powers[cell] << 4 * index for index, cell in enumerate(cells))
        return np.array([signed(board), 0, due], np.int64)

    def diagram(self, state: Ints) -> str:
        rows = ("".join(f"{tile:>6}" for tile in row) for row in self._rows(state))
        return "\n".join([*rows, f"score {state[SCORE]}"])

    def symmetries(self) -> list[Symmetry]:
        cells = np.arange(16).reshape(4, 4)
        return [
            grid_symmetry(self.observation_shape, turn, turned_directions(turn))._replace(
                outcomes=np.arange(32).reshape(16, 2)[np.argsort(turn(cells).ravel())].ravel()
            )
            for turn in SQUARE_TRANSFORMS
        ]

    def _rows(self, state: Ints) -> list[list[str]]:
        tiles = [str(tile or ".") for tile in self.tiles(state)]
        return [tiles[row : row + 4] for row in range(0, 16, 4)]
