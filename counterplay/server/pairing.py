"""A game and an agent that can play it: the part of a request that is the same call after call."""

from typing import Any, NamedTuple

from counterplay.agents import Agent
from counterplay.agents.outside.agent import OutsideAgent
from counterplay.agents.search.agent import SearchAgent
from counterplay.games import Game
from counterplay.server.catalog import Catalog
from counterplay.server.failures import InField
from counterplay.server.hosted_network import HostedNetwork


class Pairing(NamedTuple):
    game: Game[Any]
    name: str  # the agent's, as listed
    agent: Agent  # at the level asked for
    network: HostedNetwork | None
    searches: bool  # and so needs a worker
    glances: bool  # needs a small tree for a moment


def pair(catalog: Catalog, spec: str, agent_name: str, level: str) -> Pairing:
    with InField("game: "):
        game = catalog.game(spec)
    with InField("agent: "):
        name, _ = catalog.agent(agent_name)
    with InField("level: "):
        agent = catalog.at_level(name, level)
    with InField("agent: "):
        agent.check_game(game)
    searches = bool(agent.default_budget) or isinstance(agent, OutsideAgent)
    glances = not searches and isinstance(agent, SearchAgent)
    return Pairing(game, name, agent, catalog.networks.get(name), searches, glances)
