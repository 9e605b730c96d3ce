"""Gets compiled code ready before anything is timed."""

import gc
import os
import random
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

from counterplay.agents.agent import Agent, Budget
from counterplay.agents.outside.agent import OutsideAgent
from counterplay.cores import usable_cores
from counterplay.errors import UnsupportedError
from counterplay.games import BUILT_IN_GAMES, CHANCE, Game, Position, load_built_in_game
from counterplay.games.cards import CardGame, View
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.rules import awaits_caching

# Long enough to touch the first pages of the tree and to run every Python path once.
_REHEARSAL = Budget(seconds=0.005, simulations=50)
# The search alone takes as long to compile as about this many games.
_GAMES_PER_HELPER = 5
# How far from the start to look for a position that needs a search.
_LONGEST_OPENING = 200


def warm_up(
    games: Sequence[Game[Any]],
    agents: Sequence[Agent],
    on_failure: Callable[[Game[Any], BaseException], None] | None = None,
) -> None:
    """Compiles or loads all that these agents need for these games.

    With `on_failure`, a game whose rules raise is reported to it, and the others go on.
    """
    cold = [game for game in games if isinstance(game, CompiledGame) and awaits_caching(game.rules)]
    if cold and sys.stderr.isatty():
        print("Compiling, which takes some seconds and happens once...", file=sys.stderr)
    with ExitStack() as stack:
        # This process starts with the search and the first game, the helpers with the last ones.
        specs = [game.spec for game in cold[:0:-1] if game.spec in BUILT_IN_GAMES]
        helpers = min(usable_cores() - 1, -(-len(specs) // _GAMES_PER_HELPER))
        for index in range(helpers):
            command = [sys.executable, "-P", "-m", __name__, *specs[index::helpers]]
            helper = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
            stack.enter_context(helper)
            stack.callback(helper.kill)
        for game in games:
            try:
                _rehearse(game, agents)
            except (Exception, SystemExit) as error:
                if on_failure is None:
                    raise
                on_failure(game, error)


def make_trees(count: int) -> None:
    """Readies memory for so many searches at once. A new tree takes tens of milliseconds."""
    from counterplay.agents.search.settings import Settings
    from counterplay.agents.search.tree import borrow_arena

    with ExitStack() as stack:
        for _ in range(count):
            stack.enter_context(borrow_arena(Settings().memory))


def _rehearse(game: Game[Any], agents: Sequence[Agent]) -> None:
    position = first_choice(game)
    if position is None:
        return
    if isinstance(game, CardGame):
        position = View.of(position, position.seat)
        game.dealer(position.sight).beliefs()
    for agent in agents:
        try:
            agent.check_game(game)
            agent.prepare(game)
        except UnsupportedError:
            continue
        # An engine that ignores the budget would think for as long as it likes.
        if not isinstance(agent, OutsideAgent):
            agent.decide(position, _REHEARSAL, candidate_count=1)


def first_choice(game: Game[Any], least_moves: int = 2) -> Position | None:
    """The first position in which a seat has that many moves."""
    position, rng = Position.parse(game), random.Random(0)
    for _ in range(_LONGEST_OPENING):
        moves = position.legal_moves
        if not len(moves):
            break
        if position.seat != CHANCE and len(moves) >= least_moves:
            return position
        position = position.after(rng.choice(moves))
    return None


def _exit_with_parent() -> None:
    os.read(0, 1)  # the pipe closes however the parent ends
    os._exit(0)


if __name__ == "__main__":
    gc.disable()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    for spec in sys.argv[1:]:
        Position.parse(load_built_in_game(spec))
