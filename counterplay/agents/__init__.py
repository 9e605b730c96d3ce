"""What turns a position into a move. Importing this package compiles nothing."""

from counterplay.agents.agent import Agent, Budget, Candidate, Decision, StopReason, Watch
from counterplay.agents.registry import NAMED_AGENTS, load_agent

__all__ = [
    "NAMED_AGENTS",
    "Agent",
    "Budget",
    "Candidate",
    "Decision",
    "StopReason",
    "Watch",
    "load_agent",
]
