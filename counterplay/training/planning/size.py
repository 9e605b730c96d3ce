"""Tells from random play, in a moment, that a game has far too many states to enumerate."""

import math
from typing import Any

from counterplay.agents.learned.building import build_model, model_link
from counterplay.agents.learned.design import Design
from counterplay.agents.learned.features import state_key
from counterplay.agents.learned.knowledge import Knowledge
from counterplay.agents.learned.model import SPARE, START, Model
from counterplay.agents.learned.table import find_row
from counterplay.games import Game, Position
from counterplay.games.link import COPY, RANDOM_PLAYOUT, Link, ask
from counterplay.jit import kernel
from counterplay.jit.pointers import lighten

# Among n draws from `limit` states, however unevenly, n * n / 2 / limit are expected to be
# repeats, or more. With 40 expected, fewer than 10 come about once in 10**8 times.
_EXPECTED_REPEATS, _FEW_REPEATS = 40, 10
_SMALLEST_LIMIT = 10_000  # below this the estimate is rough, and enumerating is quick
_DEPTHS = (6, 12, 24, 48)


def exceeds(game: Game[Any], design: Design, limit: int) -> bool:
    """False says nothing: only enumerating tells for sure."""
    draws = math.isqrt(2 * _EXPECTED_REPEATS * limit)
    for depth in _DEPTHS if limit >= _SMALLEST_LIMIT else ():
        model = build_model(game, design, draws)
        with model_link(Position.parse(game), model, Knowledge()) as link:
            seldom_repeats = _seldom_repeats(model, link, depth)
        if seldom_repeats:
            return True
    return False


@kernel
def _seldom_repeats(heavy: Model, game: Link, depth: int) -> bool:
    """Whether the states `depth` moves in fill the model's table with few repeats."""
    model, link = lighten(heavy), lighten(game)
    repeats = ended = 0
    while model.table.used[0] < len(model.table.keys):
        known = model.table.used[0]
        ask(link, COPY, SPARE, START)
        seat = ask(link, RANDOM_PLAYOUT, SPARE, depth)
        if seat < 0:
            ended += 1
        elif find_row(model.table, state_key(model, link, SPARE, seat)[0]) < known:
            repeats += 1
        if repeats >= _FEW_REPEATS or ended > 4 * known + 100:
            return False
    return True
