"""Shortest walks across a map."""

import numpy as np

from counterplay.games.gridworld.rules import FAR, neighbour
from counterplay.jit import Ints, kernel


@kernel
def _spread(stride: int, walkable: Ints, distances: Ints, queue: Ints, queued: int) -> None:
    """Breadth-first distances from the first `queued` cells of `queue`."""
    taken = 0
    while taken < queued:
        for direction in range(4):
            cell = neighbour(stride, queue[taken], direction)
            if walkable[cell] and distances[cell] == FAR:
                distances[cell], queue[queued] = distances[queue[taken]] + 1, cell
                queued += 1
        taken += 1


def distances_from(kinds: Ints, sources: Ints, passable: list[int]) -> Ints:
    distances, queue = np.full(kinds.size, FAR), np.empty(kinds.size, np.int64)
    distances[sources], queue[: len(sources)] = 0, sources
    walkable = np.isin(kinds, passable).astype(np.int64).ravel()
    _spread(kinds.shape[1], walkable, distances, queue, len(sources))
    return distances
