"""How long an agent thinks when a learner follows it."""

from counterplay.agents import Agent, Budget


def repeatable_budget(agent: Agent) -> Budget:
    """Its own, or else simulations: a time would make the run unrepeatable."""
    return agent.own_budget or Budget(simulations=200)
