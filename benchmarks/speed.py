"""Simulations a second of `uct`, timed at the client."""

import random
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter

from benchmarks.harness import heading, on_cores, row, serving
from benchmarks.peers import openspiel_search, openspiel_state
from counterplay import Client
from counterplay.games import Position, load_game

SECONDS = 0.1
SEARCHES = 30
MID_GAME_PLIES = {
    "connect_four": range(4, 21),
    "othello": range(10, 37),
    "hex": range(10, 41),
    "gomoku": range(6, 41),
    "go": range(10, 51),
    "mancala": range(4, 21),
}


def simulation_rates(games: Iterable[str]) -> Iterator[str]:
    yield heading("Game", "Positions", "`uct`", "OpenSpiel", "Ratio")
    with serving(1) as client, on_cores(1):
        for game in games:
            start = [Position.parse(load_game(game))] * SEARCHES
            for name, positions in (("start", start), ("mid-game", _mid_game(game))):
                ours, theirs = _rates(client, game, positions)
                yield row(game, name, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.1f}")


def _mid_game(game: str) -> list[Position]:
    """Positions of random play, less those that the peer's solver settles before its time is up."""
    rng, positions = random.Random(game), []
    while len(positions) < SEARCHES:
        here = Position.parse(load_game(game))
        for _ in range(rng.choice(MID_GAME_PLIES[game])):
            here = here if here.is_over else here.after(rng.choice(here.legal_moves))
        state = openspiel_state(game, here.moves)
        if len(here.legal_moves) > 1 and not openspiel_search(state, SECONDS, 0).outcome:
            positions.append(here)
    return positions


def _rates(client: Client, game: str, positions: Sequence[Position]) -> tuple[float, float]:
    """The two take turns, so that a change in the machine's speed touches both."""
    our_count = our_seconds = their_count = their_seconds = 0.0
    for seed, here in enumerate(positions):
        moves, state = here.history(), openspiel_state(game, here.moves)
        began = perf_counter()
        answer = client.choose_move(game, moves, agent="uct", seconds=SECONDS, seed=seed)
        between = perf_counter()
        root = openspiel_search(state, SECONDS, seed)
        their_seconds += perf_counter() - between
        our_seconds += between - began
        our_count, their_count = our_count + answer.simulations, their_count + root.explore_count
    return our_count / our_seconds, their_count / their_seconds


def worker_scaling() -> Iterator[str]:
    yield heading("Game", "One worker", "Two workers", "Ratio")
    for game in ("connect_four", "othello"):
        one, two = _served_rate(game, 1), _served_rate(game, 2)
        yield row(game, f"{one:,.0f}", f"{two:,.0f}", f"{two / one:.2f}")


def _served_rate(game: str, workers: int) -> float:
    with serving(workers) as client, ThreadPoolExecutor(workers) as pool:

        def ask(seed: int) -> int:
            return client.choose_move(game, agent="uct", seconds=SECONDS, seed=seed).simulations

        began = perf_counter()
        return sum(pool.map(ask, range(50 * workers))) / (perf_counter() - began)
