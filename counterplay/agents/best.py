"""Each game's strongest agent, behind one name."""

from typing import Any

from counterplay.agents.agent import Agent, Budget, Decision, Watch
from counterplay.agents.equilibrium.agent import EquilibriumAgent
from counterplay.games import Game, Position


class BestAgent(Agent):
    """Search cannot bluff soundly, so an equilibrium comes first wherever there is one to hand."""

    def __init__(self, search: Agent) -> None:
        self.spec, self.unseen = search.spec, search.unseen
        self._search, self._equilibrium = search, EquilibriumAgent()

    def _for(self, game: Game[Any]) -> Agent:
        is_solved = game.hidden_information and self._equilibrium.can_play(game)
        return self._equilibrium if is_solved else self._search

    def check_game(self, game: Game[Any]) -> None:
        self._for(game).check_game(game)

    def _decide(
        self,
        position: Position,
        budget: Budget,
        seed: int,
        candidate_count: int,
        watch: Watch | None,
    ) -> Decision:
        agent = self._for(position.game)
        return agent.decide(position, budget, seed, candidate_count=candidate_count, watch=watch)
