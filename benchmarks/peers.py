"""OpenSpiel's C++ search, with the settings that its own examples use."""

from typing import Any

import pyspiel

# Our game, OpenSpiel's name for it, and the plies after which it counts as mid-game.
OPENSPIEL_GAMES = {
    "connect_four": ("connect_four", range(4, 21)),
    "othello": ("othello", range(10, 37)),
    "hex": ("hex", range(10, 41)),
    "gomoku": ("gomoku", range(6, 41)),
    "go": ("go(board_size=9)", range(10, 51)),
    "mancala": ("mancala", range(4, 21)),
}


def openspiel_state(game: str, moves: tuple[int, ...]) -> Any:
    state = pyspiel.load_game(OPENSPIEL_GAMES[game][0]).new_initial_state()
    for move in moves:
        state.apply_action(move)
    return state


def openspiel_search(state: Any, seconds: float, seed: int) -> Any:
    """The root of MCTSBot's tree: one random playout a simulation, and its solver on."""
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    policy = pyspiel.ChildSelectionPolicy.UCT
    bot = pyspiel.MCTSBot(
        state.get_game(), evaluator, 2.0, 10**9, 1000, True, seed, False, policy, seconds
    )
    return bot.mcts_search(state)
