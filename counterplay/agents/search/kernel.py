"""The compiled entry to the search."""

import numpy as np

from counterplay.agents.search.back_up import back_up
from counterplay.agents.search.descend import COLLIDED, SET_ASIDE, descend, return_to_root
from counterplay.agents.search.expand import expand
from counterplay.agents.search.leaves import set_aside, take_answer
from counterplay.agents.search.proofs import UNPROVED
from counterplay.agents.search.tree import ROOT, STATE, Search
from counterplay.games.link import KEY, TO_MOVE, ask
from counterplay.jit import compiled, inlined, kernel
from counterplay.jit.pointers import lighten

# After a win is proved, search looks for a quicker one for as long again, and this much more.
_EXTRA_SIMULATIONS = 2000


# How a call ends: with its simulations done, with none that would help, or needing the guide.
PAUSED, SOLVED, ASKS = range(3)
# Leaves in one batch know nothing of each other, so a batch is at most this share of the search.
_BATCH_SHARE = 64


@kernel
def simulate(arrays: Search, total: int, has_answers: bool) -> int:
    return run(lighten(arrays), total, has_answers)


@inlined
def run(search: Search, total: int, has_answers: bool) -> int:
    """Searches until `total` simulations are done in all.

    `has_answers` says that the guide has answered every leaf that waits.
    """
    tally, root = search.tally[0], search.nodes[ROOT]
    if not tally.used:
        _plant_root(search)
    taken = 0 if has_answers else tally.waiting
    while True:
        is_answer = taken < tally.waiting and has_answers
        if is_answer:
            depth, plies = take_answer(search, taken), UNPROVED
            taken += 1
            if taken == tally.waiting:
                tally.waiting, tally.walks, has_answers = 0, 0, False
        elif tally.waiting and _is_batch_full(search):
            return ASKS
        elif _is_settled(search):
            return SOLVED
        elif tally.simulations >= total:
            return PAUSED
        else:
            depth, plies = descend(search)
            # Only now, since plain Python rules may be stopped with the leaf half kept.
            tally.waiting += plies == SET_ASIDE
            tally.walks += tally.waiting > 0
        if plies >= UNPROVED:
            back_up(search, depth, plies)
        # Refuting a root move is free, so that even one simulation ends on a sound move.
        # Not while leaves wait: the batch could end on it, and the count would not repeat that.
        is_new = not is_answer and plies != COLLIDED
        if is_new and (root.proof or tally.waiting or not _is_lost(search, search.path[0].edge)):
            tally.simulations += 1


@compiled
def _is_batch_full(search: Search) -> bool:
    tally = search.tally[0]
    size = min(len(search.leaves.records), 1 + tally.simulations // _BATCH_SHARE)
    # Walks that end in a proof, a playout or a waiting leaf must not keep the batch open for ever.
    return bool(tally.waiting >= size or tally.walks >= 2 * size * search.settings.expand)


@inlined
def _plant_root(search: Search) -> None:
    return_to_root(search)
    if search.traits.can_repeat:
        search.path[0].key = ask(search.link, KEY, STATE, 0)
    seat = ask(search.link, TO_MOVE, STATE, 0)
    root = expand(search, seat, True)
    if search.traits.guided and not search.nodes[ROOT].proof:
        set_aside(search, root, root - ROOT, seat)  # a literal 0 would compile it a second time
        search.tally[0].waiting = 1


@compiled
def _is_settled(search: Search) -> bool:
    root, tally = search.nodes[ROOT], search.tally[0]
    if not root.proof:
        return False
    if tally.solved_at < 0:
        tally.solved_at = tally.simulations
    quickest = 3 if search.traits.rates_tactics else 1
    return bool(
        not root.unproved
        or root.proof - 1 <= quickest
        or tally.simulations >= 2 * tally.solved_at + _EXTRA_SIMULATIONS
    )


@compiled
def _is_lost(search: Search, edge: int) -> bool:
    record, traits = search.edges[edge], search.traits
    return bool(record.proof and traits.bounded and record.mean <= np.float32(traits.worst))
