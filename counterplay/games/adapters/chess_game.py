"""PettingZoo's chess, played straight on the python-chess board that the environment wraps.

Rules, action numbers and observations are the environment's. It spends nearly all its time on
observations and on replaying the game to look for repetition, which this does only when it must.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from types import MappingProxyType

import chess
import numpy as np
from numpy.typing import NDArray

from counterplay.errors import InvalidInputError, quote
from counterplay.games.adapters import chess_encoding as encoding
from counterplay.games.adapters.adapted import AdaptedGame
from counterplay.games.adapters.chess_encoding import Frame, move_of
from counterplay.games.adapters.chess_heuristics import advantage, move_gain
from counterplay.games.game import OVER, bad_snapshot, normalise

# A lead of this many pawns is valued at about three quarters of a win.
_CLEAR_LEAD = 5.0
_DRAW = (0.0, 0.0)


@dataclass(slots=True)
class ChessState:
    board: chess.Board
    # Each position since the last capture or pawn move, the latest last.
    keys: tuple[Hashable, ...]
    frames: tuple[Frame, ...] = ()
    has_repeated: bool = False
    result: tuple[float, float] | None = None
    actions: list[int] | None = None


class Chess(AdaptedGame[ChessState]):
    action_count = encoding.ACTION_COUNT
    observation_shape = encoding.OBSERVATION_SHAPE
    notation_help = "UCI: e2e4, e7e8q to promote, e1g1 to castle. A snapshot is a FEN."
    search_defaults = MappingProxyType({"playout": 0, "exploration": 0.1, "minimax": 0.5})

    def start(self) -> ChessState:
        board = chess.Board()
        return ChessState(board, (_key(board),))

    def to_move(self, state: ChessState) -> int:
        return OVER if state.result else 1 - state.board.turn

    def legal_moves(self, state: ChessState) -> Sequence[int]:
        if state.actions is None:
            state.actions = encoding.legal_actions(state.board)
        return state.actions

    def apply(self, state: ChessState, move: int) -> None:
        state.board.push(move_of(state.board, move))
        _record_position(state)

    def returns(self, state: ChessState) -> Sequence[float]:
        return state.result or _DRAW

    def copy(self, state: ChessState) -> ChessState:
        board = state.board.copy(stack=False)
        return ChessState(
            board, state.keys, state.frames, state.has_repeated, state.result, state.actions
        )

    def rate_moves(self, state: ChessState, moves: Sequence[int]) -> Sequence[float]:
        return [move_gain(state.board, move_of(state.board, move)) / _CLEAR_LEAD for move in moves]

    def estimate(self, state: ChessState) -> Sequence[float]:
        value = math.tanh(advantage(state.board) / _CLEAR_LEAD)
        return (value, -value) if state.board.turn else (-value, value)

    def observe(self, state: ChessState, seat: int) -> NDArray[np.float32]:
        return encoding.observation(state.board, state.frames, seat)

    def move_name(self, state: ChessState, move: int) -> str:
        return move_of(state.board, move).uci()

    def parse_move(self, state: ChessState, text: str) -> int:
        try:
            wanted = chess.Move.from_uci(normalise(text))
        except ValueError:
            raise InvalidInputError(
                "UNREADABLE_MOVE", f"{quote(text)} is not a move; write UCI, such as e2e4 or e7e8q"
            ) from None
        action = encoding.action_of(state.board, wanted)
        return action if action >= 0 and move_of(state.board, action) == wanted else -1

    def snapshot(self, state: ChessState) -> str:
        return state.board.fen()

    def parse_snapshot(self, text: str) -> ChessState:
        try:
            board = chess.Board(text)
        except ValueError as error:
            raise bad_snapshot(f"not a FEN: {str(error).partition(':')[0]}") from None
        if faults := board.status():
            names = str(faults.name).lower().replace("_", " ").replace("|", ", ")
            raise bad_snapshot(f"no game leads to this FEN: {names}")
        state = ChessState(board, ())
        _record_position(state)
        return state

    def diagram(self, state: ChessState) -> str:
        rows = [f" {8 - index} {row}" for index, row in enumerate(str(state.board).splitlines())]
        return "\n".join(["   a b c d e f g h", *rows])

    def seat_name(self, seat: int) -> str:
        return chess.COLOR_NAMES[seat == 0]


def _pieces(board: chess.Board) -> tuple[int, ...]:
    white = board.occupied_co[chess.WHITE]
    return board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings, white


def _key(board: chess.Board) -> Hashable:
    passed = board.ep_square if board.has_legal_en_passant() else None
    return _pieces(board), board.turn, board.castling_rights, passed


def _record_position(state: ChessState) -> None:
    board, key = state.board, _key(state.board)
    if not board.halfmove_clock:
        state.keys, state.has_repeated = (), False
    repeated = key in state.keys
    state.keys += (key,)
    state.has_repeated |= repeated
    frame = Frame(_pieces(board), board.ep_square, repeated)
    state.frames = (frame, *state.frames[: encoding.FRAMES_SEEN - 1])
    state.actions = None
    if not any(board.generate_legal_moves()):
        loss = (-1.0, 1.0) if board.turn else (1.0, -1.0)
        state.result = loss if board.is_check() else _DRAW
    elif (
        board.is_insufficient_material()
        or (board.halfmove_clock >= 99 and board.can_claim_fifty_moves())
        or (state.has_repeated and _can_claim_repetition(board, state.keys))
    ):
        state.result = _DRAW


def _can_claim_repetition(board: chess.Board, keys: tuple[Hashable, ...]) -> bool:
    """The environment claims the draw as soon as one move could repeat a position a third time."""
    if keys.count(keys[-1]) >= 3:
        return True
    other_sides = keys[-2::-2]
    if len(set(other_sides)) == len(other_sides):
        return False
    for move in list(board.generate_legal_moves()):
        board.push(move)
        count = other_sides.count(_key(board))
        board.pop()
        if count >= 2:
            return True
    return False
