"""Enough chess knowledge to guide search, since random playouts say next to nothing."""

import chess

_PAWNS_WORTH = (0.0, 1.0, 3.0, 3.2, 5.0, 9.0, 0.0)  # by piece type
_MIDDLE = 0x00003C3C3C3C0000
_FOR_THE_MIDDLE = 0.12
_FOR_A_MINOR_PIECE_OUT = 0.15
_FOR_A_PAWN_NEAR_THE_END = 0.5


def advantage(board: chess.Board) -> float:
    """In pawns, for the side to move, once it has made its best capture."""
    mover = board.turn
    captures = (move_gain(board, move) for move in board.generate_legal_captures())
    return _strength(board, mover) - _strength(board, not mover) + max([0.0, *captures])


def move_gain(board: chess.Board, move: chess.Move) -> float:
    """What a move wins, less the piece itself if it can then be taken."""
    gain = _PAWNS_WORTH[board.piece_type_at(move.to_square) or 0]
    piece = _PAWNS_WORTH[board.piece_type_at(move.from_square) or 0]
    if board.is_attacked_by(not board.turn, move.to_square):
        return gain - piece
    return gain + (_PAWNS_WORTH[move.promotion] - piece if move.promotion else 0)


def _strength(board: chess.Board, colour: chess.Color) -> float:
    own = board.occupied_co[colour]
    pawns, minors = own & board.pawns, own & (board.knights | board.bishops)
    far = chess.BB_RANK_6 | chess.BB_RANK_7 if colour else chess.BB_RANK_3 | chess.BB_RANK_2
    kinds = (board.pawns, board.knights, board.bishops, board.rooks, board.queens)
    return (
        sum(_PAWNS_WORTH[piece] * (kind & own).bit_count() for piece, kind in enumerate(kinds, 1))
        + _FOR_THE_MIDDLE * ((pawns | minors) & _MIDDLE).bit_count()
        + _FOR_A_MINOR_PIECE_OUT * (minors & ~chess.BB_BACKRANKS).bit_count()
        + _FOR_A_PAWN_NEAR_THE_END * (pawns & far).bit_count()
    )
