"""Each level against the one below it, and the lowest against `random`."""

from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import pairwise

from benchmarks.harness import heading, row
from benchmarks.strength import SEED
from counterplay.games import load_game
from counterplay.protocol import LEVELS
from counterplay.tournament import Results, Tournament
from counterplay.tournament.referee import Referee
from counterplay.tournament.tally import Tally

# Games a match: the beginner's, the next three levels', the expert's. Slow moves get fewer.
_GAMES = {
    "tic_tac_toe": (400, 400, 400),
    "connect_four": (400, 400, 0),
    "othello": (200, 100, 0),
    "hex": (200, 40, 0),
    "gomoku": (100, 40, 20),
    "go": (100, 20, 0),
    "mancala": (400, 200, 60),
    "2048": (20, 20, 6),
    "gridworld": (20, 20, 20),
    "bandit:pulls=100": (20, 20, 20),
    "kuhn_poker": (2000, 2000, 2000),
    "leduc_poker": (2000, 2000, 2000),
    "hearts": (400, 400, 100),
    "examples/floes_compiled.py": (300, 300, 60),  # for the general recipe
}
_RUNGS = ("random", *(f"best:level={level}" for level in LEVELS))


def ladder(games: Collection[str], expert_games: int) -> Iterator[str]:
    """No `games` means all. An expert that a network guides plays only if given `expert_games`."""
    steps = (f"{upper} v {lower}" for lower, upper in pairwise(("random", *LEVELS)))
    yield heading("Score (lead in return), games", *steps, "ms a move: hard, expert")
    for game, (first, middle, last) in _GAMES.items():
        if games and game not in games:
            continue
        counts = (first, middle, middle, middle, expert_games or last)
        results = [
            match(Tournament(game, [upper, lower], count)) if count else None
            for (lower, upper), count in zip(pairwise(_RUNGS), counts, strict=True)
        ]
        times = ", ".join(map(_milliseconds, results[-2:], _RUNGS[-2:]))
        yield row(game, *map(_score, results), times)


def match(tournament: Tournament) -> Results:
    """In this process, since starting a worker would take longer than most of these matches."""
    plan = tournament.plan(load_game(tournament.game), SEED)
    with closing(Referee(plan)) as referee, closing(Tally(plan)) as tally:
        for number in range(plan.game_count):
            record = referee.play(number)
            assert not record.forfeit, record
            tally.add(record)
        return tally.results()


def _score(results: Results | None) -> str:
    if results is None:
        return "-"
    pairing, lead = results.pairings[0], ""
    if results.scored_in_points:
        returns = {each.agent: each.mean_return or 0.0 for each in results.standings}
        lead = f" ({returns[pairing.agent] - returns[pairing.opponent]:+,.2f})"
    return f"{pairing.score:.0%}{lead}, {pairing.games}"


def _milliseconds(results: Results | None, spec: str) -> str:
    standings = results.standings if results else ()
    return next((f"{s.seconds_per_move * 1000:.1f}" for s in standings if s.spec == spec), "-")
