"""Simulations a second of `uct` on plain Python rules, beside OpenSpiel's Python MCTS on them."""

import random
from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts

from benchmarks import plain_connect_four
from benchmarks.harness import heading, on_cores, row, serving
from counterplay import Client
from counterplay.games import OVER, Game, Position, load_game

# Equal counts give trees of equal depth. This many take about a tenth of a second.
SIMULATIONS = 1000
SEARCHES = 30
MID_GAME_PLIES = range(4, 21)

_RULES = load_game(plain_connect_four.__file__)


class _PeerState:
    """Only what the peer's search calls. A `pyspiel.State` would add trips through C++."""

    __slots__ = ("rules", "state")

    def __init__(self, rules: Game[Any], state: Any) -> None:
        self.rules, self.state = rules, state

    def clone(self) -> "_PeerState":
        return _PeerState(self.rules, self.rules.copy(self.state))

    def current_player(self) -> int:
        return self.rules.to_move(self.state)

    def is_terminal(self) -> bool:
        return self.rules.to_move(self.state) == OVER

    def is_chance_node(self) -> bool:
        return False

    def legal_actions(self, player: int | None = None) -> Sequence[int]:
        return self.rules.legal_moves(self.state)

    def apply_action(self, action: int) -> None:
        # NumPy's own integers, which the peer draws, would slow the rules down.
        self.rules.apply(self.state, int(action))

    def returns(self) -> Sequence[float]:
        return self.rules.returns(self.state)


def simulation_rates() -> Iterator[str]:
    yield heading("Game", "Positions", "`uct`", "OpenSpiel's Python MCTS", "Ratio")
    with serving(1, f"--game={_RULES.spec}") as client, on_cores(1):
        start = [Position.parse(_RULES)] * SEARCHES
        for name, positions in (("start", start), ("mid-game", _mid_game())):
            ours, theirs = _rates(client, positions)
            yield row(_RULES.name, name, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.1f}")


def peer_search(position: Position, seed: int, simulations: int = SIMULATIONS) -> Any:
    """The root of its tree: one random playout a simulation, and its solver on."""
    rng = np.random.RandomState(seed)
    # The bot reads only the kind of game and its best return from this.
    description = pyspiel.load_game("connect_four")
    evaluator = mcts.RandomRolloutEvaluator(1, rng)
    bot = mcts.MCTSBot(description, 2.0, simulations, evaluator, solve=True, random_state=rng)
    return bot.mcts_search(_PeerState(position.game, position.state))


def _mid_game() -> list[Position]:
    """Positions of random play, less those that the peer's solver settles early."""
    rng, positions = random.Random(0), []
    while len(positions) < SEARCHES:
        here = Position.parse(_RULES)
        for _ in range(rng.choice(MID_GAME_PLIES)):
            here = here if here.is_over else here.after(rng.choice(here.legal_moves))
        if len(here.legal_moves) > 1 and peer_search(here, 0).outcome is None:
            positions.append(here)
    return positions


def _rates(client: Client, positions: Sequence[Position]) -> tuple[float, float]:
    """The two take turns, and ours is timed at the client."""
    counts, seconds = np.zeros(2), np.zeros(2)
    for seed, here in enumerate(positions):
        moves, began = here.history(), perf_counter()
        ours = client.choose_move(
            _RULES.name, moves, agent="uct", simulations=SIMULATIONS, seed=seed
        )
        between = perf_counter()
        theirs = peer_search(here, seed)
        seconds += between - began, perf_counter() - between
        counts += ours.simulations, theirs.explore_count
    our_rate, their_rate = counts / seconds
    return our_rate, their_rate
