"""Finds a game by its spec."""

import pkgutil
import re
from functools import cache, lru_cache
from typing import Any

from counterplay.errors import NotFoundError, quote, suggest
from counterplay.games.game import Game
from counterplay.specs import bad_option, split_spec

_CLASSES = {
    "tic_tac_toe": "tic_tac_toe:TicTacToe",
    "connect_four": "connect_four:ConnectFour",
    "othello": "othello:Othello",
    "hex": "hex.game:Hex",
    "gomoku": "gomoku:Gomoku",
    "go": "go.game:Go",
    "mancala": "mancala:Mancala",
    "2048": "twenty_forty_eight:TwentyFortyEight",
    "gridworld": "gridworld.game:GridWorld",
    "bandit": "bandit:Bandit",
    "kuhn_poker": "kuhn_poker:KuhnPoker",
    "leduc_poker": "leduc_poker:LeducPoker",
    "hearts": "hearts.game:Hearts",
}
BUILT_IN_GAMES = tuple(_CLASSES)
# The only colon before `.py` is a Windows drive's, so `gridworld:map=x.py` is not such a file.
_PYTHON_FILE = re.compile(r"\s*([a-z]:)?[^:]*\.py\s*(:.*)?", re.IGNORECASE)


@lru_cache(maxsize=256)
def load_built_in_game(spec: str) -> Game[Any]:
    """Safe for a stranger's text: it opens no file and imports nothing of their choosing."""
    game_class, options = _find_built_in(spec)
    if path := game_class.file_named_by(options):
        raise bad_option(
            f"{game_class.name}: {quote(path)} is not built in, and a request cannot name a file; "
            "the server's operator can host it with --game"
        )
    return game_class(**options) if options else _usual(game_class)


@cache
def _usual(game_class: type[Game[Any]]) -> Game[Any]:
    """One game for every spelling of its name, so that what agents work out for it is kept."""
    return game_class()


def _find_built_in(spec: str) -> tuple[type[Game[Any]], dict[str, Any]]:
    name, options = split_spec(spec)
    if name not in _CLASSES:
        raise NotFoundError(
            "UNKNOWN_GAME", f"unknown game {quote(name)}; {suggest(name, _CLASSES)}"
        )
    game_class: type[Game[Any]] = pkgutil.resolve_name(f"counterplay.games.{_CLASSES[name]}")
    return game_class, game_class.parse_options(options)


def load_game(spec: str) -> Game[Any]:
    """Any game that the user of this machine may name."""
    if split_spec(spec)[0] in ("pettingzoo", "gym", "openspiel", "atari"):
        from counterplay.games.adapters import load_adapter

        return load_adapter(spec)
    if _PYTHON_FILE.fullmatch(spec):
        from counterplay.games.own import load_game_file

        return load_game_file(spec)
    try:
        game_class, options = _find_built_in(spec)
    except NotFoundError as error:
        if not re.search(r"[/\\.]", split_spec(spec)[0]):
            raise
        message = f"unknown game {quote(spec)}; a game of your own is a Python file, FILE.py"
        raise NotFoundError(error.reason, message) from None
    return game_class(**options) if game_class.file_named_by(options) else load_built_in_game(spec)
