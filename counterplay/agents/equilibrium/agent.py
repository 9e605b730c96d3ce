"""Plays an equilibrium, which it works out on first meeting a game."""

import random
import threading
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from counterplay.agents.agent import Agent, Budget, Candidate, Decision, StopReason, Watch
from counterplay.agents.equilibrium.cfr import Solver, choice_values
from counterplay.agents.equilibrium.tree import enumerate_tree
from counterplay.errors import UnsupportedError
from counterplay.games import Game, Position
from counterplay.games.cards import Sight, View
from counterplay.seeds import derive_seed

# Exploitability, as a share of the range of returns.
_TOLERANCE = 2e-6

Strategy = dict[Sight, tuple[Candidate, ...]]


class _Failure(NamedTuple):
    reason: str
    message: str


_strategies: WeakKeyDictionary[Game[Any], Strategy | _Failure] = WeakKeyDictionary()
_solving = threading.Lock()


def _strategy(game: Game[Any]) -> Strategy:
    if game not in _strategies:
        with _solving:
            if game not in _strategies:
                try:
                    _strategies[game] = _solve(game)
                except UnsupportedError as error:
                    _strategies[game] = _Failure(error.reason, error.message)
    strategy = _strategies[game]
    if isinstance(strategy, _Failure):
        raise UnsupportedError(*strategy)
    return strategy


def _solve(game: Game[Any]) -> Strategy:
    tree = enumerate_tree(game)
    policy = Solver(tree).solve(_TOLERANCE * float(np.ptp(tree.arrays.payoff)))
    choices = list(
        map(Candidate, tree.moves, policy.tolist(), choice_values(tree, policy).tolist())
    )
    starts = tree.arrays.first_choice
    return {
        sight: tuple(sorted(choices[starts[i] : starts[i + 1]], key=lambda each: -each.probability))
        for sight, i in tree.sights.items()
    }


class EquilibriumAgent(Agent):
    spec = "cfr"

    def check_game(self, game: Game[Any]) -> None:
        _strategy(game)

    def _decide(
        self,
        position: Position,
        budget: Budget,
        seed: int,
        candidate_count: int,
        watch: Watch | None,
    ) -> Decision:
        strategy = _strategy(position.game)
        assert isinstance(position, View)
        candidates = strategy[position.sight]
        # With the sight mixed in, one seed used for a whole game does not tie its bluffs together.
        rng = random.Random(derive_seed(seed, repr(position.sight)))
        (chosen,) = rng.choices(candidates, [each.probability for each in candidates])
        value = sum(each.probability * (each.value or 0) for each in candidates)
        return Decision(chosen.move, StopReason.NO_SEARCH, value, 0, candidates[:candidate_count])
