"""OpenSpiel's C++ search in this process, set up as the `openspiel:mcts` entrant is."""

from typing import Any

import pyspiel

from counterplay.agents.outside.openspiel import MctsSettings, openspiel_name
from counterplay.agents.outside.openspiel_child import mcts_search
from counterplay.games import load_game


def openspiel_state(game: str, moves: tuple[int, ...]) -> Any:
    state = pyspiel.load_game(openspiel_name(load_game(game))).new_initial_state()
    for move in moves:
        state.apply_action(move)
    return state


def openspiel_search(state: Any, seconds: float, seed: int) -> Any:
    """The root of MCTSBot's tree: one random playout a simulation, and its solver on."""
    return mcts_search(state, MctsSettings(), seed, seconds=seconds)
