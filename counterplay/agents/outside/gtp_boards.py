"""Our games and positions in GTP's terms."""

from itertools import cycle
from typing import TYPE_CHECKING, Any, cast

from counterplay.agents.outside.agent import cannot_play
from counterplay.games import Game, Position

if TYPE_CHECKING:
    from counterplay.games.board import BoardGame

GTP_GAMES = ("go", "othello", "hex")
COLOURS = ("black", "white")

Play = tuple[int, int]  # a seat and its move


def as_board(game: Game[Any]) -> "BoardGame":
    return cast("BoardGame", game)


def plays_to(position: Position) -> list[Play]:
    """What to play on an empty board to reach `position`. GTP lets a colour move many times."""
    game, moves = as_board(position.game), position.moves
    swapped = game.name == "hex" and game.cells in moves[:2]
    stones = []
    if position.setup or swapped:
        if game.name == "othello":
            raise cannot_play(
                "GTP cannot set up an Othello snapshot; send the moves from the start"
            )
        start = Position.parse(game, setup=position.setup)
        # Engines differ on how a swap is told, so they are given the board that it leaves.
        while swapped and game.cells in moves[:2]:
            start, moves = start.after(moves[0]), moves[1:]
        contents = game.board(start.state).ravel().tolist()
        stones = [(content - 1, cell) for cell, content in enumerate(contents) if content]
    first_seat = (position.seat - len(moves)) % 2  # a pass is a move, so the seats alternate
    return [*stones, *zip(cycle((first_seat, 1 - first_seat)), moves)]
