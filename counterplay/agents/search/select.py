"""Chooses the edge to follow from a node."""

import numpy as np

from counterplay.agents.search.tree import NEVER, Search
from counterplay.games.game import CHANCE
from counterplay.jit import compiled, inlined
from counterplay.jit.rng import random_below, random_fraction


@inlined
def select(search: Search, node: int) -> int:
    settings, record, edges = search.settings, search.nodes[node], search.edges
    if record.seat == CHANCE:
        return _draw_outcome(search, node)
    if record.width < record.useful and record.visits >= record.widen_at:
        record.width += 1
        record.widen_at *= settings.widening
    if record.tried < record.width and not settings.rave:
        edge = _first_visit(search, node)
        if edge:
            return edge
    if settings.rave:
        return _best_with_rave(search, node)
    best, best_score, doubt = node + 1, np.float32(NEVER), record.doubt
    for edge in range(node + 1, node + 1 + record.width):
        score = edges[edge].appeal + doubt * edges[edge].spread
        best = edge if score > best_score else best
        best_score = max(best_score, score)
    return best


@inlined
def _first_visit(search: Search, node: int) -> int:
    """The next unproved move that has had no visit, or 0."""
    settings, record, edges = search.settings, search.nodes[node], search.edges
    while record.tried < record.width:
        edge = node + 1 + int(record.tried)
        if not (settings.solve or search.traits.uses_ratings):
            # These edges were not shuffled when they were made, as most never get a visit.
            other = edge + random_below(search.link.rng, record.width - record.tried)
            edges[edge].move, edges[other].move = edges[other].move, edges[edge].move
        record.tried += 1
        if not edges[edge].proof:
            return edge
    return 0


@compiled
def _best_with_rave(search: Search, node: int) -> int:
    """Blends in how each move did whenever it was played later, by Silver's schedule."""
    edges, rave, decay = search.edges, search.rave, np.float32(1 / search.settings.rave)
    best, best_score, doubt = node + 1, np.float32(NEVER), search.nodes[node].doubt
    for edge in range(node + 1, node + 1 + search.nodes[node].width):
        each, seen = edges[edge], rave[edge].visits
        weight = seen / (seen + np.float32(each.visits) * (np.float32(1) + seen * decay))
        score = each.appeal + doubt * each.spread + weight * (rave[edge].mean - each.mean)
        best = edge if score > best_score else best
        best_score = max(best_score, score)
    return best


@compiled
def _draw_outcome(search: Search, node: int) -> int:
    rest, last = random_fraction(search.link.rng), node + int(search.nodes[node].count)
    for edge in range(node + 1, last):
        rest -= search.edges[edge].prior
        if rest < 0:
            return edge
    return last
