"""Checks that snapshots read back. One may leave out history, such as Go's passes and superko."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from counterplay.errors import InvalidInputError
from counterplay.games.checked import RulesError
from counterplay.games.checker.trail import Trail
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.game import OVER, Game
from counterplay.games.own_compiled import FLAT_ARRAY, is_flat_array


def check_snapshots(trail: Trail) -> None:
    game = trail.game
    onward = None  # the last snapshot, read back and played one move on
    for state, move in trail.visit():
        text, ply = game.snapshot(state), len(trail.played)
        # History alone can end a game, as by a repetition or a cap on moves.
        excused = game.to_move(state) == OVER and (onward is None or game.to_move(onward) != OVER)
        if not text or excused:
            continue
        read, rest = _read(game, text, state), trail.line[ply:]
        if game.snapshot(read) != text or not _looks_alike(game, state, read):
            raise RulesError(f"the snapshot {text!r} reads back as another state", "snapshot")
        if move is None:
            break
        onward = game.copy(read)
        trail.advance(onward, move)
        if ply == len(trail.line) // 2 and not _ends_alike(game, game.copy(state), read, rest):
            trail.played[ply:] = rest
            raise RulesError(
                f"the snapshot {text!r}, after the first {ply} of these moves, leaves something "
                "out: from it, the rest give other returns",
                "snapshot",
            )


def _read(game: Game[Any], text: str, state: Any) -> Any:
    try:
        read = game.parse_snapshot(text)
    except InvalidInputError as error:
        raise RulesError(f"parse_snapshot refuses {text!r}: {error}", "snapshot") from None
    if isinstance(game, CompiledGame) and not (is_flat_array(read) and len(read) == len(state)):
        raise RulesError(f"parse_snapshot must give {FLAT_ARRAY}, as start does", "snapshot")
    return read


def _looks_alike(game: Game[Any], state: Any, read: Any) -> bool:
    seat = game.to_move(state)
    if game.to_move(read) != seat:
        return False
    if seat == OVER:
        return game.running_rewards or np.allclose(game.returns(read), game.returns(state))
    return {*game.legal_moves(state)} <= {*game.legal_moves(read)}


def _ends_alike(game: Game[Any], state: Any, read: Any, moves: Sequence[int]) -> bool:
    """True also if the two part ways, which history can account for."""
    gains = []
    for each in (state, read):
        paid = np.array(game.returns(each))
        for move in moves:
            if game.to_move(each) == OVER or move not in game.legal_moves(each):
                return True
            game.apply(each, move)
        if game.to_move(each) != OVER:
            return True
        gains.append(game.returns(each) - paid)
    return np.allclose(gains[0], gains[1])
