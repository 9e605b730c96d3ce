"""PettingZoo's action numbers and observation planes for chess."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import chess
import numpy as np
from numpy.typing import NDArray

_PLANES_A_SQUARE = 73
ACTION_COUNT = 64 * _PLANES_A_SQUARE
FRAMES_SEEN = 8
_HEADER_PLANES, _FRAME_PLANES = 7, 13
OBSERVATION_SHAPE = (8, 8, _HEADER_PLANES + FRAMES_SEEN * _FRAME_PLANES)

_SLIDES = [
    (across * distance, up * distance, None)
    for distance in range(1, 8)
    for across, up in product((-1, 0, 1), repeat=2)
    if across or up
]
_JUMPS = [
    (across, up, None) for across, up in product(range(-2, 3), repeat=2) if abs(across * up) == 2
]
_UNDERPROMOTIONS = list(product((-1, 0, 1), [1], (chess.KNIGHT, chess.BISHOP, chess.ROOK)))


def _number_moves(colour: chess.Color) -> dict[tuple[int, int, int | None], int]:
    """Black's moves are numbered as if it sat at the bottom."""
    mirror, numbers = 0 if colour else 56, {}
    for file, rank in product(range(8), repeat=2):
        for plane, (across, up, piece) in enumerate([*_SLIDES, *_JUMPS, *_UNDERPROMOTIONS]):
            if 0 <= file + across < 8 and 0 <= rank + up < 8:
                source, target = 8 * rank + file, 8 * (rank + up) + file + across
                action = (8 * file + rank) * _PLANES_A_SQUARE + plane
                numbers[source ^ mirror, target ^ mirror, piece] = action
    return numbers


# Both are indexed by colour. A promotion to a queen has the number of the plain move.
_NUMBERS = [_number_moves(chess.BLACK), _number_moves(chess.WHITE)]
_MOVES = [{action: chess.Move(*move) for move, action in each.items()} for each in _NUMBERS]
_ACTIONS = [
    each | {(source, target, chess.QUEEN): each[source, target, None] for source, target, _ in each}
    for each in _NUMBERS
]


def legal_actions(board: chess.Board) -> list[int]:
    numbers = _ACTIONS[board.turn]
    moves = board.generate_legal_moves()
    return sorted([numbers[move.from_square, move.to_square, move.promotion] for move in moves])


def action_of(board: chess.Board, move: chess.Move) -> int:
    """-1 if no piece moves so."""
    return _ACTIONS[board.turn].get((move.from_square, move.to_square, move.promotion), -1)


def move_of(board: chess.Board, action: int) -> chess.Move:
    move = _MOVES[board.turn][action]
    reaches_the_end = chess.BB_SQUARES[move.to_square] & chess.BB_BACKRANKS
    if reaches_the_end and not move.promotion and board.pawns >> move.from_square & 1:
        return chess.Move(move.from_square, move.to_square, chess.QUEEN)
    return move


class Frame(NamedTuple):
    """One of the positions that an observation remembers."""

    pieces: tuple[int, ...]  # pawns to kings, then all that is white
    passed_square: int | None  # by a pawn that has just moved two
    repeated: bool


def observation(board: chess.Board, frames: Sequence[Frame], seat: int) -> NDArray[np.float32]:
    """`frames` has the latest first."""
    own, other = (chess.H1, chess.A1), (chess.H8, chess.A8)
    flags = [board.castling_rights >> rook & 1 for rook in (other + own if seat else own + other)]
    clock = 1 << min(board.halfmove_clock // 2, 63)
    planes = [*(flag * chess.BB_ALL for flag in (*flags, seat)), clock, chess.BB_ALL]
    for (*kinds, white), passed, repeated in frames:
        sides = [[kind & white for kind in kinds], [kind & ~white for kind in kinds]]
        if passed is not None:  # that pawn is shown on its own back rank
            side, forward = (0, 8) if passed < 32 else (1, -8)
            sides[side][0] ^= 1 << (passed + forward) | 1 << (passed - 2 * forward)
        planes += [*sides[seat], *sides[1 - seat], repeated * chess.BB_ALL]
    planes += [0] * (OBSERVATION_SHAPE[-1] - len(planes))
    bits = np.unpackbits(np.array(planes, "<u8").view(np.uint8), bitorder="little")
    squares = bits.reshape(-1, 8, 8).transpose(1, 2, 0)
    return np.ascontiguousarray(squares if seat else squares[::-1], np.float32)
