"""How far any agent is from an equilibrium."""

from typing import Any

import numpy as np

from counterplay.agents.agent import Agent, Budget
from counterplay.agents.equilibrium.cfr import exploitability, normalised
from counterplay.agents.equilibrium.tree import enumerate_tree, require_enumerable
from counterplay.games import Game
from counterplay.games.cards import View
from counterplay.seeds import derive_seed


def agent_exploitability(
    game: Game[Any], agent: Agent, budget: Budget | None = None, seed: int = 0
) -> float:
    """Exact for the probabilities that the agent reports, asking it once in every situation."""
    agent.check_game(game)
    cards, tree = require_enumerable(game), enumerate_tree(game)
    weights, starts = np.zeros(len(tree.moves)), tree.arrays.first_choice
    for sight, index in tree.sights.items():
        decision = agent.decide(
            View(cards, sight), budget, derive_seed(seed, index), candidate_count=game.action_count
        )
        chances = {each.move: each.probability for each in decision.candidates}
        for choice in range(starts[index], starts[index + 1]):
            weights[choice] = (chances or {decision.move: 1.0}).get(tree.moves[choice], 0.0)
    return exploitability(tree, normalised(tree, weights))
