"""Plays an equilibrium, which it works out on first meeting a game."""

import threading
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from counterplay.agents.equilibrium.cfr import TOLERANCE, Solver
from counterplay.agents.equilibrium.strategy import Strategy, StrategyAgent, tabulate
from counterplay.agents.equilibrium.tree import enumerate_tree
from counterplay.errors import UnsupportedError
from counterplay.games import Game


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
    policy = Solver(tree).solve(TOLERANCE * float(np.ptp(tree.arrays.payoff)))
    return tabulate(tree, policy)


class EquilibriumAgent(StrategyAgent):
    spec = "cfr"

    def check_game(self, game: Game[Any]) -> None:
        _strategy(game)

    def strategy(self, game: Game[Any]) -> Strategy:
        return _strategy(game)
