"""Reads the answer off the tree."""

import heapq
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from counterplay.agents.agent import Candidate, Decision, StopReason
from counterplay.agents.search.proofs import hastiness
from counterplay.agents.search.tree import ADVISED, ROOT, Records, Search
from counterplay.games.game import CHANCE

_LONGEST_CONTINUATION = 20
_FEW_EDGES = 16
# Turns ratings from -1 to 1 into odds of up to e**4 to one.
_PRIOR_SHARPNESS = 2.0


class _Edge(NamedTuple):
    move: int
    child: int
    visits: int
    proof: int
    value: float | None
    rating: float


def report(
    search: Search, legal_moves: Sequence[int], stop_reason: StopReason | None, candidate_count: int
) -> Decision:
    edges, has_secrets = _edges_of(search, ROOT), bool(search.traits.deck_size)
    if has_secrets:  # there every move has an edge, under its own number
        edges = edges[sorted(legal_moves)]
    ranked = _ranked(search, ROOT, edges if candidate_count else _contenders(search, edges))
    candidates: tuple[Candidate, ...] = ()
    if candidate_count:
        is_advised = search.nodes[ROOT]["advice"] == ADVISED
        odds = [e.rating if is_advised else math.exp(_PRIOR_SHARPNESS * e.rating) for e in ranked]
        total = sum(odds)
        candidates = tuple(
            Candidate(
                edge.move,
                probability=float(rank == 0),
                value=edge.value,
                prior=odds[rank] / total if search.traits.uses_ratings or is_advised else None,
                visits=edge.visits,
                proven=bool(edge.proof),
                continuation=() if has_secrets else _continuation(search, edge),
            )
            for rank, edge in enumerate(ranked[:candidate_count])
        )
    simulations = int(search.tally["simulations"][0])
    return Decision(ranked[0].move, stop_reason, ranked[0].value, simulations, candidates)


def _edges_of(search: Search, node: int) -> Records:
    return search.edges[node + 1 : node + 1 + int(search.nodes[node]["count"])]


def _contenders(search: Search, edges: Records) -> Records:
    """Leaves out, where there are many, the edges that cannot rank first."""
    if len(edges) <= _FEW_EDGES:
        return edges
    visits, is_proved = edges["visits"], edges["proof"] > 0
    if is_proved.all():
        return edges
    is_lost = search.traits.bounded and edges["mean"] <= np.float32(search.traits.worst)
    is_most_visited = visits == visits.max(initial=0, where=~is_proved)
    return edges.compress(np.where(is_proved, np.logical_not(is_lost), is_most_visited))


def _ranked(search: Search, node: int, edges: Records) -> list[_Edge]:
    """Unproved moves rank by visits. A proved move goes ahead of the first that is worth less."""
    traits = search.traits
    unproved: list[_Edge] = []
    proved: list[_Edge] = []
    for fields in edges.tolist():
        move, child, visits, proof, mean, _, _, rating = fields
        edge = _Edge(move, child, visits, proof, mean if visits or proof else None, rating)
        (proved if proof else unproved).append(edge)
    if search.nodes[node]["advice"] == ADVISED:  # between untried moves, the guide decides
        unproved.sort(key=lambda edge: edge.rating, reverse=True)
    unproved.sort(key=lambda edge: (edge.visits, edge.value or 0), reverse=True)
    if not proved:
        return unproved

    def worth(edge: _Edge) -> tuple[Any, ...]:
        if not edge.proof:
            untried = np.float32(traits.worst) if traits.bounded else -math.inf
            # Better than a proved loss, and worse than any other proof of the same value.
            return (untried if edge.value is None else edge.value, 1)
        assert edge.value is not None
        lost = traits.bounded and edge.value <= np.float32(traits.worst)
        haste = hastiness(edge.value, edge.proof, traits.worst, traits.best)
        return (-math.inf if lost else edge.value, 2, haste)

    proved.sort(key=worth, reverse=True)
    return list(heapq.merge(proved, unproved, key=worth, reverse=True))


def _continuation(search: Search, edge: _Edge) -> tuple[int, ...]:
    moves: list[int] = []
    while edge.child and len(moves) < _LONGEST_CONTINUATION:
        node, edges = search.nodes[edge.child], _edges_of(search, edge.child)
        if not node["visits"] and node["unproved"] == len(edges):
            break
        is_chance = node["seat"] == CHANCE
        likeliest = edges[[edges["visits"].argmax()]] if is_chance else _contenders(search, edges)
        edge = _ranked(search, edge.child, likeliest)[0]
        if edge.value is None:
            break
        moves.append(edge.move)
    return tuple(moves)
