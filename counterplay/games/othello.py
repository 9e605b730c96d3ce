"""Othello on bitboards. Bit `row * 8 + column` is the move of that number; 64 passes."""

from types import MappingProxyType

import numpy as np

from counterplay.games import duel
from counterplay.games.board import DIAGONAL_TRANSFORMS, BoardGame
from counterplay.games.duel import EMPTY, RESULT, TURN
from counterplay.games.game import bad_snapshot
from counterplay.games.rules import Rules
from counterplay.jit import Floats, Ints, compiled, inlined
from counterplay.jit.bits import (
    count_bits,
    highest_index,
    list_bits,
    scramble,
    shift_down,
    signed,
    wrapping_add,
)
from counterplay.jit.rng import random_bit

# The discs of the seat to move, the other's, and where the seat to move may play.
MINE, THEIRS, PLAYABLE = 2, 3, 4
PASS = 64
INNER_COLUMNS = 0x7E7E7E7E7E7E7E7E
NOT_COLUMN_A, NOT_COLUMN_H = signed(0xFEFEFEFEFEFEFEFE), 0x7F7F7F7F7F7F7F7F
CORNERS = signed(0x8100000000000081)
X_SQUARES = 0x0042000000004200  # diagonally next to a corner
SIDE_COLUMNS, END_ROWS = ~INNER_COLUMNS, signed(0xFF000000000000FF)

# By move and direction, the cells out to the edge: four rays up the bit order, then four down.
_RAYS = np.array(
    [
        signed(
            sum(
                1 << (row + distance * down) * 8 + column + distance * across
                for distance in range(1, 8)
                if 0 <= row + distance * down < 8 and 0 <= column + distance * across < 8
            )
        )
        for row, column in np.ndindex(8, 8)
        for down, across in ((0, 1), (1, -1), (1, 0), (1, 1), (0, -1), (-1, 1), (-1, 0), (-1, -1))
    ]
)


@inlined
def _runs(origins: int, discs: int, step: int) -> tuple[int, int]:
    """The unbroken runs of `discs` that start beside `origins`, up and down the bit order."""
    up, down = discs & origins << step, discs & shift_down(origins, step)
    up |= discs & up << step
    down |= discs & shift_down(down, step)
    pairs = discs & discs << step
    for _ in range(2):
        up |= pairs & up << 2 * step
        down |= shift_down(pairs, step) & shift_down(down, 2 * step)
    return up, down


@inlined
def _playable(mine: int, theirs: int) -> int:
    cells = 0
    for step in (1, 7, 8, 9):
        up, down = _runs(mine, theirs if step == 8 else theirs & INNER_COLUMNS, step)
        cells |= up << step | shift_down(down, step)
    return cells & ~(mine | theirs)


@inlined
def _flips(mine: int, theirs: int, move: int) -> int:
    """Along each ray, the discs before the first cell that is not theirs, if that one is mine."""
    flips = 0
    for direction in range(4):
        ray = _RAYS[move * 8 + direction]
        carried = wrapping_add(theirs | ~ray, 1)  # the carry runs up through their discs
        flips |= theirs & ray & ~carried if carried & ray & mine else 0
        ray = _RAYS[move * 8 + 4 + direction]
        end = highest_index(ray & ~theirs | 1)
        flips |= ray & -2 << end if (ray & mine) >> end & 1 else 0
    return flips


@compiled
def _around(cells: int) -> int:
    """The cells and their eight neighbours."""
    row = cells | cells << 1 & NOT_COLUMN_A | shift_down(cells, 1) & NOT_COLUMN_H
    return row | row << 8 | shift_down(row, 8)


@compiled
def _result(seat: int, mine: int, theirs: int) -> int:
    return duel.result_of_lead((count_bits(mine) - count_bits(theirs)) * (1 - 2 * seat))


@compiled
def legal_moves(config: Ints, state: Ints, moves: Ints) -> int:
    moves[0] = PASS
    return max(1, list_bits(state[PLAYABLE], moves))


@compiled
def apply(config: Ints, state: Ints, move: int) -> None:
    seat, mine, theirs = state[TURN], state[MINE], state[THEIRS]
    if move != PASS:
        flips = _flips(mine, theirs, move)
        mine, theirs = mine | flips | 1 << move, theirs ^ flips
    state[TURN], state[MINE], state[THEIRS] = 1 - seat, theirs, mine
    state[PLAYABLE] = _playable(theirs, mine)
    if not state[PLAYABLE] and not _playable(mine, theirs):
        state[RESULT] = _result(seat, mine, theirs)


@compiled
def random_move(config: Ints, state: Ints, rng: Ints) -> int:
    return random_bit(rng, state[PLAYABLE]) if state[PLAYABLE] else PASS


@compiled
def random_playout(config: Ints, state: Ints, rng: Ints) -> None:
    seat, mine, theirs, passes = state[TURN], state[MINE], state[THEIRS], 0
    while passes < 2 and mine | theirs != -1:
        playable = _playable(mine, theirs)
        passes = 0 if playable else passes + 1
        if playable:
            move = random_bit(rng, playable)
            flips = _flips(mine, theirs, move)
            mine, theirs = mine | flips | 1 << move, theirs ^ flips
        seat, mine, theirs = 1 - seat, theirs, mine
    state[RESULT] = _result(seat, mine, theirs)


@compiled
def informed_move(config: Ints, state: Ints, rng: Ints) -> int:
    """Takes a corner, and keeps away from an empty one."""
    playable = state[PLAYABLE]
    risky = _around(CORNERS & ~(state[MINE] | state[THEIRS]))
    choices = playable & CORNERS or playable & ~risky or playable & ~X_SQUARES or playable
    return random_bit(rng, choices) if choices else PASS


@compiled
def _anchored(discs: int) -> int:
    """Edge discs in an unbroken line from an own corner, which nothing can flip."""
    corners = discs & CORNERS
    right, left = _runs(corners, discs & END_ROWS & INNER_COLUMNS, 1)
    below, above = _runs(corners, discs & SIDE_COLUMNS, 8)
    return corners | right | left | below | above


@compiled
def _standing(mine: int, theirs: int) -> float:
    """One side's assets. Choice of moves matters most, then what can never be lost."""
    empty = ~(mine | theirs)
    risky = _around(CORNERS & empty) & mine
    playable = _playable(mine, theirs)
    mobility = count_bits(playable) + 2 * count_bits(playable & CORNERS)
    return float(
        0.55 * np.sqrt(mobility)
        + 0.5 * count_bits(mine & CORNERS)
        + 0.12 * count_bits(_anchored(mine))
        - 0.4 * count_bits(risky & X_SQUARES)
        - 0.08 * count_bits(risky)
        - 0.05 * count_bits(mine & _around(empty))
    )


@compiled
def estimate(config: Ints, state: Ints, values: Floats) -> None:
    mine, theirs = state[MINE], state[THEIRS]
    lead = _standing(mine, theirs) - _standing(theirs, mine)
    duel.estimate_from_lead(state[TURN], lead, values)


@compiled
def key(config: Ints, state: Ints) -> int:
    return scramble(scramble(state[MINE]) ^ state[THEIRS]) ^ int(state[TURN])


@compiled
def observe(config: Ints, state: Ints, seat: int, planes: Floats) -> None:
    turn = state[TURN]
    for cell in range(64):
        content = (state[MINE] >> cell & 1) * (turn + 1) + (state[THEIRS] >> cell & 1) * (2 - turn)
        duel.observe_cell(planes, 64, cell, content, seat)


class Othello(BoardGame):
    name = "othello"
    notation_help = f"{BoardGame.notation_help} With no move, pass."
    extra_move = "pass"
    transforms = DIAGONAL_TRANSFORMS  # those that keep the starting position
    rules = Rules(
        duel.to_move,
        legal_moves,
        apply,
        duel.returns,
        estimate=estimate,
        key=key,
        observe=observe,
        random_move=random_move,
        informed_move=informed_move,
        random_playout=random_playout,
    )
    search_defaults = MappingProxyType(
        {"exploration": 0.12, "playout": 0, "width": 2, "widening": 2}
    )

    def __init__(self) -> None:
        super().__init__(8, 8)

    def start(self) -> Ints:
        return self._with_discs(1 << 28 | 1 << 35, 1 << 27 | 1 << 36, 0)

    def arrange(self, board: Ints, seat: int) -> Ints:
        if EMPTY in board[3:5, 3:5]:
            raise bad_snapshot("the four centre cells are never empty")
        mine, theirs = (
            sum(1 << cell for cell in np.flatnonzero(board == side + 1).tolist())
            for side in (seat, 1 - seat)
        )
        joined = 1 << 27
        for _ in range(64):
            row = joined | joined << 1 & NOT_COLUMN_A | joined >> 1 & NOT_COLUMN_H
            joined = (row | row << 8 | row >> 8) & (mine | theirs)
        if joined != mine | theirs:
            raise bad_snapshot("every disc must be joined to the centre by other discs")
        return self._with_discs(signed(mine), signed(theirs), seat)

    def _with_discs(self, mine: int, theirs: int, seat: int) -> Ints:
        # A pass by the other seat works out the legal moves and the result.
        state = np.array([1 - seat, duel.UNDECIDED, theirs, mine, 0], np.int64)
        self.apply(state, PASS)
        return state
