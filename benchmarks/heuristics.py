"""What each part of `mcts` is worth: a match at equal time with and without it."""

from collections.abc import Iterable, Iterator

from benchmarks.harness import heading, row
from benchmarks.strength import play
from counterplay.agents.search.settings import IMPROVEMENTS, Settings, settings_for
from counterplay.games import load_game

GAMES = 200
SECONDS = 0.002
# What each is set to where a game leaves it off. Off is its value in textbook UCT.
TRIED = {
    "solve": True,
    "transpositions": True,
    "informed": True,
    "playout": 6,
    "order": True,
    "skip": True,
    "width": 4,
    "bias": 1.0,
    "rave": 300,
    "minimax": 0.2,
}
_CALL_MOVES_USELESS = ("hex", "gomoku", "go")


def worth(games: Iterable[str]) -> Iterator[str]:
    yield heading("Score with it against without", *(f"`{name}`" for name in TRIED))
    for game in games:
        yield row(game, *(_cell(game, name) for name in TRIED))


def _cell(spec: str, name: str) -> str:
    game = load_game(spec)
    usual = settings_for(game, {**IMPROVEMENTS, **game.search_defaults})._asdict()
    off = Settings._field_defaults[name]
    on = usual[name] if usual[name] != off else TRIED[name]
    has_no_effect = {
        "informed": usual["playout"] == 0,
        "rave": usual["playout"] == 0,
        "playout": not game.offers("estimate"),
        "order": usual["width"] > 0,  # pruning needs the order
        "skip": spec not in _CALL_MOVES_USELESS,
    }
    if has_no_effect.get(name) or getattr(settings_for(game, {**usual, name: on}), name) == off:
        return "-"
    result = play(spec, [f"mcts:{name}={on}", f"mcts:{name}={off}"], GAMES, seconds=SECONDS)
    return f"**{result.score:.0%}**" if usual[name] != off else f"{result.score:.0%}"
