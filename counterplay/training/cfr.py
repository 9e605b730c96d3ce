"""Counterfactual regret minimisation as a run that can be watched, stopped and resumed."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field, NonNegativeInt, TypeAdapter

from counterplay.agents.equilibrium.cfr import TOLERANCE, Solver, exploitability, game_value
from counterplay.agents.equilibrium.trained import require_same_choices
from counterplay.agents.equilibrium.tree import enumerate_tree
from counterplay.games import Game
from counterplay.training.learner import Config, Learned, Learner

# Measuring exploitability costs as much as several iterations.
_CHECK_EVERY = 100


class CfrConfig(Config):
    tolerance: float = Field(
        1e-5, gt=0, description="Finish at this exploitability, in the game's units."
    )


class CfrLearner(Learner):
    config_class = CfrConfig
    runs_on = False
    step_name = "iterations"

    def __init__(self, game: Game[Any], algorithm: str, config: CfrConfig, seed: int) -> None:
        self._game, self._tolerance, self.steps = game, config.tolerance, 0
        self._solver = Solver(enumerate_tree(game))
        self._solver.iterate(0)
        self.metrics()
        self._is_finished = False

    @classmethod
    def defaults(cls, game: Game[Any], algorithm: str, given: Mapping[str, Any]) -> dict[str, Any]:
        worst, best = game.return_range or (-1, 1)
        return {"tolerance": float(f"{TOLERANCE * (best - worst):.1g}")}

    def advance(self, steps: int) -> None:
        while self.steps < steps and not self._is_finished:
            self._solver.iterate(min(steps - self.steps, _CHECK_EVERY - self.steps % _CHECK_EVERY))
            self._take_stock()

    def _take_stock(self) -> None:
        solver = self._solver
        self.steps = solver.iterations
        if self.steps and self.steps % _CHECK_EVERY == 0:
            self._is_finished = exploitability(solver.tree, solver.policy) <= self._tolerance

    @property
    def is_finished(self) -> bool:
        return self._is_finished

    def metrics(self) -> dict[str, float]:
        tree, policy = self._solver.tree, self._solver.policy
        return {"exploitability": exploitability(tree, policy), "value": game_value(tree, policy)}

    def save(self) -> Learned:
        solver = self._solver
        tensors = {"average": solver.policy, "moves": np.array(solver.tree.moves), **solver.memory}
        return Learned({"kind": "cfr", "iterations": self.steps}, tensors)

    def restore(self, learned: Learned) -> None:
        require_same_choices(self._game, self._solver.tree, learned.tensors["moves"])
        for name, array in self._solver.memory.items():
            array[:] = learned.tensors[name]
        self._solver.iterations = TypeAdapter(NonNegativeInt).validate_python(
            learned.architecture["iterations"]
        )
        self._take_stock()
