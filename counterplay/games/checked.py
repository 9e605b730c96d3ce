"""Asks a game a question, and refuses an answer that breaks the contract."""

import math
from collections.abc import Sequence
from typing import Any

from counterplay.errors import InvalidInputError
from counterplay.games.game import OVER, Game

# The search counts a node's edges in 16 bits.
MOST_LEGAL_MOVES = 32_767
_ODDS_TOLERANCE = 1e-4


class RulesError(Exception):
    """A fault in a game's own code, and so its author's to mend, not a caller's."""

    def __init__(self, message: str, kind: str = "exception") -> None:
        super().__init__(message)
        self.kind = kind  # what `check-game` files it under


def checked_seat(game: Game[Any], state: Any) -> int:
    seat = game.to_move(state)
    if seat not in range(OVER, game.seat_count):
        raise RulesError(
            f"{game.name}: to_move gave {seat!r}, not CHANCE, OVER or a seat from 0 to "
            f"{game.seat_count - 1}",
            "turn",
        )
    return int(seat)


def checked_moves(game: Game[Any], state: Any) -> Sequence[int]:
    moves = game.legal_moves(state)
    if not hasattr(moves, "__getitem__"):
        kind = type(moves).__name__
        raise RulesError(f"{game.name}: legal_moves must give a list, not a {kind}", "moves")
    if not len(moves):
        raise RulesError(
            f"{game.name}: legal_moves gave no move, but the game is not over", "dead_end"
        )
    if len(moves) > min(game.most_moves, MOST_LEGAL_MOVES):
        raise RulesError(
            f"{game.name}: legal_moves gave {len(moves)} moves; action_count is "
            f"{game.action_count}, and search takes {MOST_LEGAL_MOVES:,} at most",
            "moves",
        )
    if not hasattr(moves[0], "__index__") or not 0 <= min(moves) <= max(moves) < game.most_moves:
        raise RulesError(
            f"{game.name}: legal_moves must give whole numbers from 0 to {game.most_moves - 1}, "
            f"not {moves!r:.200}",
            "moves",
        )
    return moves


def checked_apply(game: Game[Any], state: Any, move: int) -> None:
    """Plays a move that `legal_moves` gave."""
    try:
        game.apply(state, move)
    except InvalidInputError as error:
        raise refused_own_move(game) from error


def refused_own_move(game: Game[Any]) -> RulesError:
    return RulesError(f"{game.name}: the rules refused a move that their legal_moves gave")


def checked_numbers(
    game: Game[Any], method: str, numbers: Sequence[float], count: int
) -> Sequence[float]:
    try:
        sound = len(numbers) == count and math.isfinite(sum(numbers))
    except TypeError:  # a lone number, say, or None
        sound = False
    if not sound or isinstance(numbers, dict):
        raise RulesError(
            f"{game.name}: {method} must give a list of {count} finite numbers, "
            f"not {numbers!r:.200}",
            method,
        )
    return numbers


def checked_odds(game: Game[Any], state: Any, outcomes: Sequence[int]) -> Sequence[float]:
    odds = checked_numbers(game, "chance_odds", game.chance_odds(state, outcomes), len(outcomes))
    if min(odds) < 0 or abs(sum(odds) - 1) > _ODDS_TOLERANCE:
        raise RulesError(
            f"{game.name}: chance_odds must be zero or more and add up to 1, not {odds!r:.200}",
            "chance_odds",
        )
    return odds


def checked_returns(game: Game[Any], state: Any) -> Sequence[float]:
    returns = checked_numbers(game, "returns", game.returns(state), game.seat_count)
    worst, best = game.return_range or (-math.inf, math.inf)
    if not worst <= min(returns) <= max(returns) <= best and game.to_move(state) == OVER:
        raise RulesError(
            f"{game.name}: returns gave {list(returns)}, outside its return_range of "
            f"{game.return_range}; set return_range to the true bounds, or to None",
            "returns",
        )
    return returns
