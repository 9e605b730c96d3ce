"""Asks a game a question, and refuses an answer that breaks the contract."""

import math
from collections.abc import Sequence
from typing import Any

from counterplay.games.game import OVER, Game

# The search counts a node's edges in 16 bits.
MOST_LEGAL_MOVES = 32_767


class RulesError(Exception):
    """A fault in a game's own code, and so its author's to mend, not a caller's."""


def checked_seat(game: Game[Any], state: Any) -> int:
    seat = game.to_move(state)
    if seat not in range(OVER, game.seat_count):
        raise RulesError(
            f"{game.name}: to_move gave {seat!r}, not CHANCE, OVER or a seat from 0 to "
            f"{game.seat_count - 1}"
        )
    return int(seat)


def checked_moves(game: Game[Any], state: Any) -> Sequence[int]:
    moves = game.legal_moves(state)
    if not len(moves):
        raise RulesError(f"{game.name}: legal_moves gave no move, but the game is not over")
    if len(moves) > min(game.most_moves, MOST_LEGAL_MOVES):
        raise RulesError(
            f"{game.name}: legal_moves gave {len(moves)} moves; action_count is "
            f"{game.action_count}, and search takes {MOST_LEGAL_MOVES:,} at most"
        )
    if not 0 <= min(moves) <= max(moves) < game.most_moves:
        raise RulesError(f"{game.name}: legal_moves gave a move outside 0 to {game.most_moves - 1}")
    return moves


def checked_numbers(
    game: Game[Any], method: str, numbers: Sequence[float], count: int
) -> Sequence[float]:
    if len(numbers) != count or not math.isfinite(sum(numbers)):
        raise RulesError(f"{game.name}: {method} must give {count} finite numbers, not {numbers!r}")
    return numbers


def checked_returns(game: Game[Any], state: Any) -> Sequence[float]:
    returns = checked_numbers(game, "returns", game.returns(state), game.seat_count)
    worst, best = game.return_range or (-math.inf, math.inf)
    if not worst <= min(returns) <= max(returns) <= best and game.to_move(state) == OVER:
        raise RulesError(
            f"{game.name}: returns gave {list(returns)}, outside its return_range of "
            f"{game.return_range}; set return_range to the true bounds, or to None"
        )
    return returns
