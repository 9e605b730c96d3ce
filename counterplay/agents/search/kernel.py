"""The compiled entry to the search."""

import numpy as np

from counterplay.agents.search.back_up import back_up
from counterplay.agents.search.descend import descend, return_to_root
from counterplay.agents.search.expand import expand
from counterplay.agents.search.tree import ROOT, STATE, Search
from counterplay.games.link import KEY, TO_MOVE, ask
from counterplay.jit import compiled, inlined, kernel
from counterplay.jit.pointers import lighten

# After a win is proved, search looks for a quicker one for as long again, and this much more.
_EXTRA_SIMULATIONS = 2000


@kernel
def simulate(arrays: Search, total: int) -> bool:
    """Searches until `total` simulations are done in all. True if no more would help."""
    search = lighten(arrays)
    tally = search.tally[0]
    if not tally.used:
        _plant_root(search)
    root = search.nodes[ROOT]
    while not _is_settled(search):
        if tally.simulations >= total:
            return False
        depth, plies = descend(search)
        back_up(search, depth, plies)
        # Refuting a root move is free, so that even one simulation ends on a sound move.
        if root.proof or not _is_lost(search, search.path[0].edge):
            tally.simulations += 1
    return True


@inlined
def _plant_root(search: Search) -> None:
    return_to_root(search)
    if search.traits.can_repeat:
        search.path[0].key = ask(search.link, KEY, STATE, 0)
    expand(search, ask(search.link, TO_MOVE, STATE, 0), True)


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
