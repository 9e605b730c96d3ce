"""Finds out by trial what can be established about an environment that is not known."""

import random
from collections.abc import Callable
from typing import Any

from counterplay.games.adapters.address import cannot_adapt
from counterplay.games.adapters.cloning import clone
from counterplay.games.adapters.episode import Episode
from counterplay.games.game import OVER

RANDOM_STEPS = "its steps are random, and a copy would reveal the draws still to come"
_COPY_LOSES_STATE = "a copy of it loses its state, or shares it with the original"
_SEEDS = range(3)
_LONGEST_TRIAL = 60


def find_search_obstacle(begin: Callable[[int], Episode]) -> str:
    """Why copies cannot stand in for it, or "". Raises if it does not even replay."""
    obstacle = ""
    for seed in _SEEDS:
        moves, record = _play_at_random(begin(seed), random.Random(seed))
        if _follow(begin(seed), moves) != record:
            raise cannot_adapt(
                "the same seed and moves gave two different games; it must draw only from "
                "generators that reset(seed=...) seeds"
            )
        obstacle = obstacle or _try_copies(begin(seed), moves, record)
    return obstacle


def _try_copies(episode: Episode, moves: list[int], record: list[Any]) -> str:
    done = len(moves) // 3
    _follow(episode, moves[:done])
    moves, record = moves[done:], record[done:]
    try:
        twin, reseeded = clone(episode), clone(episode, reseed=len(_SEEDS))
    except Exception as error:  # anything that an object's own copying may raise
        return f"it cannot be copied ({type(error).__name__}: {error})"
    try:
        if _follow(twin, moves) != record or _follow(episode, moves) != record:
            return _COPY_LOSES_STATE
    except Exception as error:
        return f"{_COPY_LOSES_STATE} ({type(error).__name__}: {error})"
    return RANDOM_STEPS if _follow(reseeded, moves) != record else ""


def _play_at_random(episode: Episode, rng: random.Random) -> tuple[list[int], list[Any]]:
    moves: list[int] = []
    record = [_outward_state(episode)]
    while episode.turn.seat != OVER and len(moves) < _LONGEST_TRIAL:
        moves.append(rng.choice(episode.turn.legal_moves))
        episode.step(moves[-1])
        record.append(_outward_state(episode))
    return moves, record


def _follow(episode: Episode, moves: list[int]) -> list[Any]:
    record = [_outward_state(episode)]
    for move in moves:
        if move not in episode.turn.legal_moves:
            break
        episode.step(move)
        record.append(_outward_state(episode))
    return record


def _outward_state(episode: Episode) -> Any:
    seat = max(episode.turn.seat, 0)
    seen = episode.observation(seat)
    return episode.turn, seen is None or episode.seats[seat].observations.array(seen).tobytes()
