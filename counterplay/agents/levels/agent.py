"""Plays at a level: a fixed number of simulations, which a budget can lower but never raise."""

from dataclasses import replace
from functools import partial
from typing import Any

from counterplay.agents.agent import Agent, Budget, Decision, Watch
from counterplay.agents.levels.oversight import best_noticed
from counterplay.agents.levels.recipes import most_simulations, recipe_for
from counterplay.agents.search.agent import SearchAgent
from counterplay.games import Game, Position
from counterplay.seeds import derive_seed

# Moves that a short search never reaches then rank by their looks, not by chance.
_SHORT_SEARCH = {"order": True}


class LevelAgent(Agent):
    """Only an expert uses `strongest`, so a new network leaves the other levels as they are."""

    def __init__(self, strongest: Agent, level: str) -> None:
        self.spec = f"{strongest.spec}{',' if ':' in strongest.spec else ':'}level={level}"
        # With a budget of its own, a match's clock does not apply to it.
        self.own_budget = strongest.own_budget or Budget(simulations=most_simulations(level))
        self.default_budget, self.unseen, self._level = self.own_budget, strongest.unseen, level
        is_expert = level == strongest.levels[-1]
        self._agent = strongest if is_expert else SearchAgent(self.spec, True, _SHORT_SEARCH)

    def check_game(self, game: Game[Any]) -> None:
        self._agent.check_game(game)

    def _decide(
        self,
        position: Position,
        budget: Budget,
        seed: int,
        candidate_count: int,
        watch: Watch | None,
    ) -> Decision:
        recipe = recipe_for(position.game, self._level)
        simulations = min(budget.simulations or recipe.simulations, recipe.simulations)
        think = partial(self._agent.decide, position, Budget(budget.seconds, simulations), seed)
        if recipe.notices_all:
            return think(candidate_count=candidate_count, watch=watch)

        def choose(decision: Decision) -> Decision:
            # With the ply mixed in, one seed used for a whole game does not repeat one lapse.
            lapse_seed = derive_seed(seed, "level", position.ply)
            return best_noticed(decision, recipe, lapse_seed, candidate_count)

        if watch and (report := watch.report):
            watch = replace(watch, report=lambda so_far: report(choose(so_far)))
        return choose(think(candidate_count=len(position.legal_moves), watch=watch))
