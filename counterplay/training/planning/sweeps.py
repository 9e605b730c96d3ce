"""Bellman backups over a graph: the one loop behind value iteration and policy iteration."""

import numpy as np

from counterplay.games import CHANCE
from counterplay.jit import Floats, compiled, kernel
from counterplay.jit.pointers import lighten
from counterplay.training.planning.graph import END, Graph

# Changes are relative, since a far goal's discounted value is tiny and still shows the way.
_SMALLEST = 1e-30
_CLEARLY = 1e-12


@compiled
def _edge_value(graph: Graph, values: Floats, discount: float, edge: int) -> float:
    child = graph.children[edge]
    if child == END:
        return float(graph.rewards[edge])
    kept = 1.0 if graph.seats[child] == CHANCE else discount
    return float(graph.rewards[edge] + kept * values[child])


@kernel
def sweep(arrays: Graph, heavy: Floats, discount: float, is_greedy: bool, backwards: bool) -> float:
    """Backs up every node in place, and returns the largest relative change.

    Greedy, seat 0 takes its best move and seat 1 its worst. Otherwise seats follow `odds`.
    """
    graph, values, largest = lighten(arrays), lighten(heavy), 0.0
    for turn in range(len(values)):
        node = len(values) - 1 - turn if backwards else turn
        sign, best, expected = 1.0 - 2 * graph.seats[node], -np.inf, 0.0
        for edge in range(graph.first_edge[node], graph.first_edge[node + 1]):
            value = _edge_value(graph, values, discount, edge)
            best, expected = max(best, sign * value), expected + graph.odds[edge] * value
        value = sign * best if is_greedy and graph.seats[node] != CHANCE else expected
        largest = max(largest, abs(value - values[node]) / max(abs(value), _SMALLEST))
        values[node] = value
    return largest


@kernel
def improve(arrays: Graph, heavy: Floats, discount: float) -> int:
    """Makes the seats' `odds` greedy, and returns how many nodes that changed."""
    graph, values, changes = lighten(arrays), lighten(heavy), 0
    for node in range(len(values)):
        if graph.seats[node] == CHANCE:
            continue
        sign, first, end = (
            1.0 - 2 * graph.seats[node],
            graph.first_edge[node],
            graph.first_edge[node + 1],
        )
        best, best_value, held = first, -np.inf, 0.0
        for edge in range(first, end):
            value = sign * _edge_value(graph, values, discount, edge)
            held += graph.odds[edge] * value
            if value > best_value:
                best, best_value = edge, value
        # A tie changes nothing, or two equal policies would take turns for ever.
        if best_value > held + _CLEARLY * max(abs(held), _SMALLEST):
            changes += 1
            for edge in range(first, end):
                graph.odds[edge] = edge == best
    return changes


@kernel
def extract(arrays: Graph, heavy: Floats, discount: float, table: Floats, columns: int) -> None:
    """Writes each move's value to its own seat, in a row for each node of a seat."""
    graph, values, row = lighten(arrays), lighten(heavy), 0
    for node in range(len(values)):
        if graph.seats[node] != CHANCE:
            for edge in range(graph.first_edge[node], graph.first_edge[node + 1]):
                value = _edge_value(graph, values, discount, edge)
                table[row * columns + graph.moves[edge]] = (1 - 2 * graph.seats[node]) * value
            row += 1
