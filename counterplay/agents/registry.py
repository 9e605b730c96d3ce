"""Finds an agent by its spec."""

from counterplay.agents.agent import Agent, Budget
from counterplay.agents.random_agent import RandomAgent
from counterplay.errors import NotFoundError, quote, suggest
from counterplay.specs import format_spec, parse_options, split_spec

NAMED_AGENTS = ("random", "heuristic", "uct", "mcts", "best")
_DEFAULT_BUDGET = Budget(seconds=0.1)


def load_agent(spec: str) -> Agent:
    name, text = split_spec(spec)
    if name not in NAMED_AGENTS:
        raise NotFoundError(
            "UNKNOWN_AGENT", f"unknown agent {quote(name)}; {suggest(name, NAMED_AGENTS)}"
        )
    if name not in ("random", "heuristic"):
        return _load_search_agent(name, text)
    parse_options(name, text, {})
    if name == "random":
        return RandomAgent()
    from counterplay.agents.heuristic import HeuristicAgent  # imports Numba

    return HeuristicAgent()


def _load_search_agent(name: str, text: str) -> Agent:
    from counterplay.agents.search.agent import SearchAgent  # imports Numba
    from counterplay.agents.search.settings import OPTION_KINDS, check_options

    options = parse_options(name, text, {"simulations": int, **OPTION_KINDS})
    check_options(name, options)
    spec = format_spec(name, dict(sorted(options.items())))
    budget = Budget(simulations=options.pop("simulations", None)) or _DEFAULT_BUDGET
    return SearchAgent(spec, name != "uct", options, budget)
