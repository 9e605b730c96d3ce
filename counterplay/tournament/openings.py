"""Where games start. Varied openings keep two agents from playing one game over and over."""

import random
import re
import statistics
from pathlib import Path
from typing import Any

from counterplay.errors import InvalidInputError
from counterplay.games import CHANCE, Game, Position
from counterplay.games.adapters import varied_setup
from counterplay.user_files import read_text

_VARIETY = 1000  # openings to choose among
_TRIAL_GAMES, _TRIAL_PLIES = 9, 32
_ATTEMPTS = 1000
_COMMENT = re.compile(r"(^|\s)#.*")
# A comma inside brackets, as in x(0,1), is part of a move.
_MOVE = re.compile(r"(?:\([^)]*\)|[^\s,;])+")


def usual_opening_plies(game: Game[Any]) -> int:
    """Enough random moves for variety, but no more than the first third of a game."""
    if game.seat_count == 1 or game.hidden_information:
        return 0
    rng, enough = random.Random(0), []
    for _ in range(_TRIAL_GAMES):
        position, lines, plies, needed = Position.parse(game), 1, 0, 0
        while not position.is_over and position.ply < _TRIAL_PLIES:
            if position.seat != CHANCE:
                plies, needed = plies + 1, needed + (lines < _VARIETY)
            lines *= len(position.legal_moves)
            position = position.after(_random_move(position, rng))
        enough.append(min(needed, plies // 3))
    return statistics.median_low(enough)


def random_opening(game: Game[Any], plies: int, seed: int) -> Position:
    rng = random.Random(seed)
    for _ in range(_ATTEMPTS):
        position, left = Position.parse(game, setup=varied_setup(game, seed)), plies
        while left and not position.is_over and position.ply < game.move_limit:
            left -= position.seat != CHANCE
            position = position.after(_random_move(position, rng))
        if not position.is_over:
            return position
    raise InvalidInputError("BAD_OPENING", f"{game.name} is over within {plies} opening plies")


def _random_move(position: Position, rng: random.Random) -> int:
    if position.seat == CHANCE:
        return position.game.draw_outcome(position.state, rng)
    return rng.choice(position.legal_moves)


def read_openings(game: Game[Any], path: Path) -> tuple[tuple[str, ...], ...]:
    """One opening a line, its moves parted by spaces or commas. A `#` starts a comment."""
    openings = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if moves := _MOVE.findall(_COMMENT.sub("", line)):
            try:
                position = Position.parse(game, moves)
            except InvalidInputError as error:
                raise _bad_file(path, f"line {number}: {error}") from None
            if position.is_over:
                raise _bad_file(path, f"line {number}: the game is already over")
            openings.append(tuple(position.history()))
    if not openings:
        raise _bad_file(path, "it holds no opening")
    return tuple(openings)


def _bad_file(path: Path, message: str) -> InvalidInputError:
    return InvalidInputError("BAD_OPENING", f"openings file {path}: {message}")
