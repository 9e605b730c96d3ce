"""Discounted counterfactual regret minimisation (Brown and Sandholm), with alternating updates.

A policy is a probability for each choice of the tree, with 1 for chance's choice 0.
"""

from typing import NamedTuple

import numpy as np

from counterplay.agents.equilibrium.tree import Arrays, GameTree
from counterplay.games.game import OVER
from counterplay.jit import Floats, compiled, kernel
from counterplay.jit.pointers import lighten

# The exploitability that counts as solved, as a share of the range of returns.
TOLERANCE = 2e-6


class _Work(NamedTuple):
    policy: Floats  # (choices,)
    regrets: Floats
    total: Floats  # the weighted sum of the policies so far
    own_reach: Floats  # (nodes,): by the updating seat's choices
    other_reach: Floats  # by the other seat's and chance's
    values: Floats  # for the updating seat


def _blank_work(tree: GameTree, policy: Floats) -> _Work:
    by_node = np.ones((3, len(tree.arrays.seats)))
    return _Work(policy, np.zeros(len(policy)), np.zeros(len(policy)), *by_node)


class Solver:
    def __init__(self, tree: GameTree) -> None:
        self.tree, self.iterations = tree, 0
        self._work = _blank_work(tree, normalised(tree, np.zeros(len(tree.moves))))

    def iterate(self, count: int) -> None:
        _iterate(self.tree.arrays, self._work, self.iterations + 1, count)
        self.iterations += count

    @property
    def policy(self) -> Floats:
        """The average, which is what approaches an equilibrium."""
        return normalised(self.tree, self._work.total)

    @property
    def memory(self) -> dict[str, Floats]:
        """The arrays themselves that, with `iterations`, decide all later iterations."""
        work = self._work
        return {"current": work.policy, "regrets": work.regrets, "total": work.total}

    def solve(self, tolerance: float, most_iterations: int = 20_000) -> Floats:
        """Iterates until the exploitability is at most `tolerance`."""
        while self.iterations < most_iterations:
            self.iterate(max(20, self.iterations // 4))
            if exploitability(self.tree, self.policy) <= tolerance:
                break
        return self.policy


def normalised(tree: GameTree, weights: Floats) -> Floats:
    """The policy in proportion to `weights`, and uniform where they are all zero."""
    starts = np.append(0, tree.arrays.first_choice)
    counts = np.diff(starts)
    sums = np.repeat(np.add.reduceat(weights, starts[:-1]), counts)
    policy: Floats = np.repeat(1 / counts, counts)
    np.divide(weights, sums, out=policy, where=sums > 0)
    return policy


def exploitability(tree: GameTree, policy: Floats) -> float:
    """What a best response wins on average over both seats. It is zero at an equilibrium."""
    return (_best_response(tree, policy, 0) + _best_response(tree, policy, 1)) / 2


def choice_values(tree: GameTree, policy: Floats) -> Floats:
    """Each choice's expected return for its seat, given that the seat finds itself there."""
    arrays, values = tree.arrays, np.zeros(len(policy))
    for seat in (0, 1):
        work = _evaluated(tree, policy, seat)
        own = np.append(False, np.repeat(arrays.owner == seat, np.diff(arrays.first_choice)))
        weights = work.other_reach + 1e-30  # so that a line never played still has a value
        total = np.bincount(arrays.choice, weights * work.values)
        values[own] = (total / np.bincount(arrays.choice, weights))[own]
    return values + tree.middle


def game_value(tree: GameTree, policy: Floats) -> float:
    """Seat 0's expected return."""
    return float(_evaluated(tree, policy, 0).values[0]) + tree.middle


def _evaluated(tree: GameTree, policy: Floats, seat: int) -> _Work:
    work = _blank_work(tree, policy)
    _evaluate(tree.arrays, work, seat)
    return work


def _best_response(tree: GameTree, policy: Floats, seat: int) -> float:
    """From the deepest level up, since an information set's nodes all have one depth."""
    arrays, work = tree.arrays, _evaluated(tree, policy, seat)
    gains = work.other_reach * arrays.payoff * (1 - 2 * seat)
    parents = np.append(0, np.repeat(np.arange(len(gains)), np.diff(arrays.first_child)))
    sets = np.searchsorted(arrays.first_choice, np.arange(len(policy)), side="right")
    starts = np.append(0, arrays.first_choice[:-1])
    for first, end in zip(tree.levels[-2:0:-1], tree.levels[:1:-1], strict=True):
        choices, above = arrays.choice[first:end], parents[first:end]
        worth = np.bincount(choices, gains[first:end], len(policy))
        best = np.lexsort((-worth, sets))[starts]
        taken = (arrays.seats[above] != seat) | (best[sets[choices]] == choices)
        np.add.at(gains, above, gains[first:end] * taken)
    return float(gains[0])


@compiled
def _sweep(tree: Arrays, work: _Work, seat: int) -> None:
    """Works out each node's reach on the way down, and its value on the way up."""
    policy, own, other, values = work.policy, work.own_reach, work.other_reach, work.values
    for node in range(len(tree.seats)):
        for child in range(tree.first_child[node], tree.first_child[node + 1]):
            step = policy[tree.choice[child]] * tree.odds[child]
            is_own = tree.seats[node] == seat
            own[child] = own[node] * (step if is_own else 1.0)
            other[child] = other[node] * (1.0 if is_own else step)
    for node in range(len(tree.seats) - 1, -1, -1):
        value = tree.payoff[node] * (1 - 2 * seat) if tree.seats[node] == OVER else 0.0
        for child in range(tree.first_child[node], tree.first_child[node + 1]):
            value += policy[tree.choice[child]] * tree.odds[child] * values[child]
        values[node] = value


@kernel
def _evaluate(tree: Arrays, work: _Work, seat: int) -> None:
    _sweep(lighten(tree), lighten(work), seat)


@kernel
def _iterate(arrays: Arrays, heavy: _Work, first: int, count: int) -> None:
    tree, work = lighten(arrays), lighten(heavy)
    for iteration in range(first, first + count):
        # The paper's recommended exponents: 1.5 for gains, 0 for losses and 2 for the average.
        kept, weight = 1 - 1 / (iteration**1.5 + 1), float(iteration) ** 2
        for seat in range(2):
            _sweep(tree, work, seat)
            for node in range(len(tree.seats)):
                if tree.seats[node] == seat:
                    for child in range(tree.first_child[node], tree.first_child[node + 1]):
                        gain = work.values[child] - work.values[node]
                        work.regrets[tree.choice[child]] += work.other_reach[node] * gain
                        work.total[tree.choice[child]] += weight * work.own_reach[child]
            for index in range(len(tree.owner)):
                if tree.owner[index] == seat:
                    _match_regrets(
                        work, tree.first_choice[index], tree.first_choice[index + 1], kept
                    )


@compiled
def _match_regrets(work: _Work, first: int, end: int, kept: float) -> None:
    positive = 0.0
    for choice in range(first, end):
        work.regrets[choice] *= kept if work.regrets[choice] > 0 else 0.5
        positive += max(work.regrets[choice], 0.0)
    for choice in range(first, end):
        share = max(work.regrets[choice], 0.0)
        work.policy[choice] = share / positive if positive > 0 else 1 / (end - first)
