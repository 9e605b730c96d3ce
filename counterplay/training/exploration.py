"""How a learner picks among moves of known values: the same rules for bandits and for games."""

import math
from typing import NamedTuple

from counterplay.games.rules import draw
from counterplay.jit import Floats, Ints, compiled
from counterplay.jit.rng import random_below, random_fraction

RULES = ("epsilon-greedy", "epsilon-decreasing", "epsilon-first", "softmax", "ucb")
FIXED, DECREASING, FIRST, SOFTMAX, UCB = range(len(RULES))


class Exploration(NamedTuple):
    rule: int
    epsilon: float
    steps: int  # over which epsilon halves, or for which epsilon-first explores
    temperature: float
    confidence: float


@compiled
def best_of(values: Floats, rng: Ints) -> int:
    """The index of the highest value, with ties broken at random."""
    best, ties = 0, 1
    for index in range(1, len(values)):
        if values[index] > values[best]:
            best, ties = index, 1
        elif values[index] == values[best]:
            ties += 1
            best = best if random_below(rng, ties) else index
    return best


@compiled
def explore(how: Exploration, step: int, values: Floats, visits: Floats, rng: Ints) -> int:
    """The index of the move to make. UCB reads `visits`; it and softmax write over them."""
    if how.rule == SOFTMAX:
        highest, total = values[best_of(values, rng)], 0.0
        for index in range(len(values)):
            visits[index] = math.exp((values[index] - highest) / how.temperature)
            total += visits[index]
        for index in range(len(values)):
            visits[index] /= total
        return draw(rng, visits)
    if how.rule == UCB:
        total = 1.0
        for index in range(len(values)):
            total += visits[index]
        for index in range(len(values)):
            bonus = math.sqrt(math.log(total) / visits[index]) if visits[index] else math.inf
            visits[index] = values[index] + how.confidence * bonus
        return best_of(visits, rng)
    epsilon = how.epsilon
    if how.rule == DECREASING:
        epsilon *= how.steps / (how.steps + step)
    elif how.rule == FIRST:
        epsilon = 1.0 if step < how.steps else 0.0
    if random_fraction(rng) < epsilon:
        return random_below(rng, len(values))
    return best_of(values, rng)
