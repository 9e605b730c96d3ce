"""Writes an agent's policy into a graph, so that it can be evaluated exactly."""

from collections import deque
from contextlib import closing
from typing import Any

import numpy as np

from counterplay.agents import Agent, load_agent
from counterplay.agents.learned.agent import LinearAgent
from counterplay.games import CHANCE, Game, Position
from counterplay.games.adapters.environment_game import EnvironmentGame
from counterplay.training.budget import repeatable_budget
from counterplay.training.planning.graph import END, Graph, refusal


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
                budget = repeatable_budget(agent)
                decision = agent.decide(position, budget, seed, candidate_count=len(moves))
                odds = {each.move: each.probability for each in decision.candidates}
                graph.odds[edges] = [(odds or {decision.move: 1}).get(move, 0) for move in moves]
            for move, child in zip(moves, graph.children[edges].tolist(), strict=True):
                if child not in reached:
                    reached.add(child)
                    queue.append((child, position.after(move)))


def _follow_table(game: Game[Any], graph: Graph, agent: Agent) -> None:
    """An environment cannot be put into a state of our choosing, but a table can be read."""
    if not isinstance(agent, LinearAgent) or not _is_plain_table(agent):
        raise refusal(game, "on an environment, the policy must be random or a plain table")
    tensors = agent.checkpoint.tensors
    rows = dict(zip(tensors["keys"].tolist(), tensors["weights"], strict=True))
    for node in np.flatnonzero(graph.seats != CHANCE):
        if (row := rows.get(int(graph.keys[node]))) is not None:
            edges = slice(graph.first_edge[node], graph.first_edge[node + 1])
            values = row[graph.moves[edges]]
            is_best = values == values.max()
            graph.odds[edges] = is_best / is_best.sum()


def _is_plain_table(agent: LinearAgent) -> bool:
    design = agent.design
    is_table = (design.representation, design.values) == ("table", "action")
    return is_table and not (design.macros or design.knowledge)
