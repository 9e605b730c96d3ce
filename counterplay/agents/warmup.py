"""Gets compiled code ready before anything is timed."""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from counterplay.agents.agent import Agent, Budget
from counterplay.cores import usable_cores
from counterplay.errors import UnsupportedError
from counterplay.games import CHANCE, Game, Position, load_built_in_game
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.rules import awaits_caching

# Long enough to touch the first pages of the tree and to run every Python path once.
_REHEARSAL = Budget(seconds=0.005, simulations=50)
# The search alone takes as long to compile as about this many games.
_GAMES_PER_HELPER = 5


def warm_up(games: Sequence[Game[Any]], agents: Sequence[Agent]) -> None:
    """Compiles or loads all that these agents need for these games."""
    cold = [game for game in games if isinstance(game, CompiledGame) and awaits_caching(game.rules)]
    with ExitStack() as stack:
        # This process starts with the search and the first game, the helpers with the last ones.
        specs = [game.spec for game in cold[:0:-1]]
        helpers = min(usable_cores() - 1, -(-len(specs) // _GAMES_PER_HELPER))
        for index in range(helpers):
            command = [sys.executable, "-P", "-m", __name__, *specs[index::helpers]]
            helper = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
            stack.enter_context(helper)
            stack.callback(helper.kill)
        for game in games:
            _rehearse(game, agents)


def _rehearse(game: Game[Any], agents: Sequence[Agent]) -> None:
    position = Position.parse(game)
    while position.seat == CHANCE:
        position = position.after(position.legal_moves[0])
    for agent in agents:
        try:
            agent.check_game(game)
        except UnsupportedError:
            continue
        agent.decide(position, _REHEARSAL, candidate_count=1)


def _exit_with_parent() -> None:
    os.read(0, 1)  # the pipe closes however the parent ends
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    for spec in sys.argv[1:]:
        Position.parse(load_built_in_game(spec))
