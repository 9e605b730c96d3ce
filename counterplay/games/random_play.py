"""What the rewards of a few random games tell about a game."""

import random
from functools import lru_cache
from typing import Any

import numpy as np

from counterplay.games.adapters import varied_setup
from counterplay.games.checked import checked_moves, checked_returns, checked_seat
from counterplay.games.game import CHANCE, OVER, Game
from counterplay.games.position import Position
from counterplay.jit import Floats

_MOVES, _GAMES = 500, 20


def is_duel(game: Game[Any]) -> bool:
    """Two seats that see everything, and whose rewards cancel."""
    return not game.hidden_information and is_zero_sum_for_two(game)


def may_be_duel(game: Game[Any]) -> bool:
    """Also true of a game in which random play is never paid."""
    return not game.hidden_information and _two_rewards_cancel(game)


def is_zero_sum_for_two(game: Game[Any]) -> bool:
    if not _two_rewards_cancel(game):
        return False
    # Two seats that were never paid may yet be partners.
    is_paid = any(rewards.any() for rewards in _random_rewards(game))
    return is_paid or (game.return_range is not None and sum(game.return_range) == 0)


def _two_rewards_cancel(game: Game[Any]) -> bool:
    return game.seat_count == 2 and all(
        np.allclose(rewards.sum(axis=1), 0) for rewards in _random_rewards(game)
    )


def has_distant_reward(game: Game[Any]) -> bool:
    """Whether random play teaches nothing: each move pays the same, and each game is as long."""
    games = _random_rewards(game)
    return len(set(map(len, games))) == 1 and len(np.unique(np.concatenate(games))) == 1


def value_size(game: Game[Any]) -> float:
    """Roughly how large its values are."""
    if game.return_range and not game.running_rewards:
        return max(map(abs, game.return_range)) or 1.0
    values = [
        0.99 ** np.arange(len(rewards)) @ np.abs(rewards).max(axis=1)
        for rewards in _random_rewards(game)
    ]
    return float(f"{np.mean(values):.2g}") or 1.0


@lru_cache(maxsize=4)
def _random_rewards(game: Game[Any]) -> list[Floats]:
    """For each game, by move and seat. The same ones every time."""
    games: list[Floats] = []
    rng, moves = random.Random(0), 0
    while len(games) < _GAMES and moves < _MOVES:
        state = Position.parse(game, setup=varied_setup(game, len(games))).state
        returns = [[0.0] * game.seat_count]
        while (seat := checked_seat(game, state)) != OVER and len(returns) < _MOVES:
            if seat == CHANCE:
                game.apply(state, game.draw_outcome(state, rng))
            else:
                game.apply(state, rng.choice(checked_moves(game, state)))
            returns.append(list(checked_returns(game, state)))
        games.append(np.diff(returns, axis=0))
        moves += len(returns)
    return games
