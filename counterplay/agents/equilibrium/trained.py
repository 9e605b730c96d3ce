"""Plays the strategy that `train --algo cfr` saved."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from counterplay.agents.checkpoint import Checkpoint, CheckpointAgent
from counterplay.agents.checkpoint.storage import damaged
from counterplay.agents.equilibrium.cfr import normalised
from counterplay.agents.equilibrium.strategy import Strategy, StrategyAgent, tabulate
from counterplay.agents.equilibrium.tree import GameTree, enumerate_tree
from counterplay.errors import UnsupportedError
from counterplay.games import Game
from counterplay.jit import Floats, Ints


def require_same_choices(game: Game[Any], tree: GameTree, moves: Ints) -> None:
    """A policy is stored by each choice's place in the tree, which an edited game may shift."""
    if not np.array_equal(tree.moves, moves):
        raise UnsupportedError(
            "WRONG_RULES", f"the moves of {game.spec} have changed since the checkpoint was trained"
        )


def _is_policy(tree: GameTree, policy: Floats) -> bool:
    if policy.shape != (len(tree.moves),) or policy.dtype != np.float64:
        return False
    return bool(
        ((policy >= 0) & (policy <= 1)).all() and np.allclose(policy, normalised(tree, policy))
    )


class TrainedStrategyAgent(CheckpointAgent, StrategyAgent):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self._policy, self._moves = checkpoint.tensors["average"], checkpoint.tensors["moves"]
        self._strategies: WeakKeyDictionary[Game[Any], Strategy] = WeakKeyDictionary()

    def check_game(self, game: Game[Any]) -> None:
        super().check_game(game)
        self.strategy(game)

    def strategy(self, game: Game[Any]) -> Strategy:
        if game not in self._strategies:
            tree = enumerate_tree(game)
            try:
                require_same_choices(game, tree, self._moves)
            except UnsupportedError as error:
                raise UnsupportedError(error.reason, f"{self.spec}: {error}") from None
            if not _is_policy(tree, self._policy):
                raise damaged(self.checkpoint.path, "its weights are not a strategy")
            self._strategies[game] = tabulate(tree, self._policy)
        return self._strategies[game]
