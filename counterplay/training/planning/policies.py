"""Writes an agent's policy into a graph, so that it can be evaluated exactly."""

from collections import deque
from contextlib import closing
from typing import Any

import numpy as np

from counterplay.agents import Budget, load_agent
from counterplay.agents.learned.agent import LinearAgent
from counterplay.agents.learned.design import Design
from counterplay.games import CHANCE, Game, Position
from counterplay.games.adapters.environment_game import EnvironmentGame
from counterplay.training.planning.graph import END, Graph, refusal

# For a search agent with no budget of its own. A time would make the result unrepeatable.
_BUDGET = Budget(simulations=200)


def follow_agent(game: Game[Any], graph: Graph, spec: str, seed: int) -> None:
    with closing(load_agent(spec)) as agent:
        agent.check_game(game)
        if isinstance(game, EnvironmentGame) and graph.seats[0] == CHANCE:
            _follow_table(game, graph, agent)
            return
        queue, reached = deque([(0, Position.parse(game))]), {0, END}
        while queue:
            node, position = queue.popleft()
            edges = slice(graph.first_edge[node], graph.first_edge[node + 1])
            moves = graph.moves[edges].tolist()
            if position.seat != CHANCE:
                budget = agent.own_budget or _BUDGET
                decision = agent.decide(position, budget, seed, candidate_count=len(moves))
                odds = {each.move: each.probability for each in decision.candidates}
                graph.odds[edges] = [(odds or {decision.move: 1}).get(move, 0) for move in moves]
            for move, child in zip(moves, graph.children[edges].tolist(), strict=True):
                if child not in reached:
                    reached.add(child)
                    queue.append((child, position.after(move)))


def _follow_table(game: Game[Any], graph: Graph, agent: Any) -> None:
    """An environment cannot be put into a state of our choosing, but a table can be read."""
    design = (
        Design.from_json(agent.checkpoint.architecture) if isinstance(agent, LinearAgent) else None
    )
    if (
        not design
        or design.representation != "table"
        or design.values != "action"
        or design.macros
        or design.knowledge
    ):
        raise refusal(game, "on an environment, the policy must be random or a plain table")
    rows = dict(
        zip(
            agent.checkpoint.tensors["keys"].tolist(),
            agent.checkpoint.tensors["weights"],
            strict=True,
        )
    )
    for node in np.flatnonzero(graph.seats != CHANCE):
        if (values := rows.get(int(graph.keys[node]))) is not None:
            is_best = values == values.max()
            graph.odds[graph.first_edge[node] : graph.first_edge[node + 1]] = (
                is_best / is_best.sum()
            )
