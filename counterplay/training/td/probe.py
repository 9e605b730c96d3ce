"""What a few random games tell about a game, from which good defaults follow."""

import random
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from counterplay.agents.warmup import first_choice
from counterplay.games import CHANCE, OVER, Game, Position
from counterplay.games.adapters import varied_setup
from counterplay.games.callbacks import bad_observation
from counterplay.games.checked import checked_moves, checked_seat
from counterplay.jit import Floats

_STEPS, _LONGEST_GAME, _MOVES_COMPARED = 4000, 400, 8
# Observations can be large, and a few say enough about their range.
_OBSERVED_ENTRIES = 5_000_000


class Probe(NamedTuple):
    is_small: bool  # states come round again, so a table can learn
    is_random: bool
    is_continuous: bool
    hides_moves: bool  # while chance settles a move, the observation does not show which it was
    bounds: Floats  # (entries, 2): the least and greatest that each was seen to be


@lru_cache(maxsize=4)
def probe(game: Game[Any]) -> Probe:
    rng, known = random.Random(0), set()
    seen: list[Any] = []
    steps, is_random = 0, bool(varied_setup(game, 0))
    by_key = game.offers("key") and not game.hidden_information
    while steps < _STEPS:
        state = Position.parse(game, setup=varied_setup(game, steps)).state
        steps += 1
        for _ in range(min(_LONGEST_GAME, game.move_limit)):
            if (seat := checked_seat(game, state)) == OVER:
                break
            if seat == CHANCE:
                is_random = True
                game.apply(state, game.draw_outcome(state, rng))
                continue
            has_room = not seen or len(seen) * seen[0].size < _OBSERVED_ENTRIES
            if game.offers("observe") and has_room:
                seen.append(np.ravel(game.observe(state, seat)))
                if seen[-1].size != seen[0].size or not np.isfinite(seen[-1]).all():
                    raise bad_observation(game, seen[0].size)
            if by_key or seen:
                known.add(game.key(state) if by_key else seen[-1].tobytes() if has_room else steps)
            game.apply(state, rng.choice(checked_moves(game, state)))
            steps += 1
    observations = np.array(seen or [[]], float)
    return Probe(
        is_small=len(known) < 0.6 * steps,
        is_random=is_random,
        is_continuous=bool((observations % 1).any()),
        hides_moves=_hides_moves(game),
        bounds=np.stack([observations.min(axis=0), observations.max(axis=0)], axis=1),
    )


def _hides_moves(game: Game[Any]) -> bool:
    can_look = game.offers("observe") and not (game.search_refusal or game.hidden_information)
    if not can_look or not (here := first_choice(game)):
        return False
    afters = [here.after(move) for move in here.legal_moves[:_MOVES_COMPARED]]
    if any(after.seat != CHANCE for after in afters):
        return False
    return len({game.observe(after.state, here.seat).tobytes() for after in afters}) == 1
