"""The evaluator seam: what search asks about a leaf. That is a rating a move and a value a seat."""

from counterplay.agents.search.tree import SPARE_STATE, STATE, Search
from counterplay.games.game import OVER
from counterplay.games.link import (
    APPLY,
    COPY,
    ESTIMATE,
    INFORMED_PLAYOUT,
    RANDOM_PLAYOUT,
    RATE_MOVES,
    RETURNS,
    ask,
)
from counterplay.jit import Floats, compiled, inlined

# Rewards discounted below this are not worth playing on for.
_NEGLIGIBLE = 1e-3


@compiled
def collect_rewards(search: Search, weight: float, totals: Floats) -> None:
    """Adds what each seat has been paid since the last collection."""
    ask(search.link, RETURNS, STATE, 0)
    returns, paid = search.link.numbers, search.paid
    for seat in range(len(paid)):
        totals[seat] += weight * (returns[seat] - paid[seat])
        paid[seat] = returns[seat]


@inlined
def evaluate_leaf(search: Search, seat: int) -> None:
    """Adds to `search.values` what each seat can expect from STATE, where `seat` is to move."""
    link, traits, plies = search.link, search.traits, search.settings.playout
    playout = INFORMED_PLAYOUT if search.settings.informed else RANDOM_PLAYOUT
    weight = 1.0
    if traits.discount == 1:
        if seat != OVER and plies:
            seat = ask(link, playout, STATE, plies)
        collect_rewards(search, weight, search.values)
    else:
        # A leaf of chance first needs its outcome, which is no decision.
        step = 0 if seat < 0 else 1
        while seat != OVER and plies and weight > _NEGLIGIBLE:
            seat = ask(link, playout, STATE, step)
            collect_rewards(search, weight, search.values)
            weight, plies, step = weight * traits.discount, plies - 1, 1
    if seat != OVER and traits.estimates:
        ask(link, ESTIMATE, STATE, 0)
        for each in range(traits.seats):
            search.values[each] += weight * link.numbers[each]


@compiled
def value_after(search: Search, move: int, estimate: bool) -> bool:
    """Tries a move on a copy of STATE, and says whether it ends the game.

    If it does, or if `estimate` is set, `search.values` gets the move's worth.
    """
    link = search.link
    ask(link, COPY, SPARE_STATE, STATE)
    ends = ask(link, APPLY, SPARE_STATE, move) == OVER
    if ends or estimate:
        ask(link, RETURNS, SPARE_STATE, 0)
        for seat in range(search.traits.seats):
            search.values[seat] = link.numbers[seat] - search.paid[seat]
    if estimate and not ends:
        ask(link, ESTIMATE, SPARE_STATE, 0)
        for seat in range(search.traits.seats):
            search.values[seat] += link.numbers[seat]
    return ends


@compiled
def rate_moves(search: Search, seat: int, count: int) -> None:
    """Fills `search.ratings` for the link's moves: by the game, or by where each move leads."""
    link, traits = search.link, search.traits
    if traits.rates_moves:
        ask(link, RATE_MOVES, STATE, count)
        for index in range(count):
            search.ratings[index] = link.numbers[index]
        return
    for index in range(count):
        value_after(search, link.moves[index], True)
        search.ratings[index] = search.values[seat]
