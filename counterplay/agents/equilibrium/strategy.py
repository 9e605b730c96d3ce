"""Plays a mixed strategy that is written out for every situation."""

import random
from abc import abstractmethod
from typing import Any

from counterplay.agents.agent import Agent, Budget, Candidate, Decision, StopReason, Watch
from counterplay.agents.equilibrium.cfr import choice_values
from counterplay.agents.equilibrium.tree import GameTree
from counterplay.games import Game, Position
from counterplay.games.cards import Sight, View
from counterplay.jit import Floats
from counterplay.seeds import derive_seed

Strategy = dict[Sight, tuple[Candidate, ...]]


def tabulate(tree: GameTree, policy: Floats) -> Strategy:
    choices = list(
        map(Candidate, tree.moves, policy.tolist(), choice_values(tree, policy).tolist())
    )
    starts = tree.arrays.first_choice
    return {
        sight: tuple(sorted(choices[starts[i] : starts[i + 1]], key=lambda each: -each.probability))
        for sight, i in tree.sights.items()
    }


class StrategyAgent(Agent):
    @abstractmethod
    def strategy(self, game: Game[Any]) -> Strategy: ...

    def _decide(
        self,
        position: Position,
        budget: Budget,
        seed: int,
        candidate_count: int,
        watch: Watch | None,
    ) -> Decision:
        strategy = self.strategy(position.game)
        assert isinstance(position, View)
        candidates = strategy[position.sight]
        # With the sight mixed in, one seed used for a whole game does not tie its bluffs together.
        rng = random.Random(derive_seed(seed, repr(position.sight)))
        (chosen,) = rng.choices(candidates, [each.probability for each in candidates])
        value = sum(each.probability * (each.value or 0) for each in candidates)
        return Decision(chosen.move, StopReason.NO_SEARCH, value, 0, candidates[:candidate_count])
