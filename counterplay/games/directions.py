"""The four moves of games played on a grid."""

import numpy as np

from counterplay.games.board import Transform, unreadable_move
from counterplay.games.game import normalise

UP, RIGHT, DOWN, LEFT = range(4)
DIRECTIONS = ("up", "right", "down", "left")
_BY_NAME = {text: move for move, name in enumerate(DIRECTIONS) for text in (name, name[0])}


def read_direction(text: str) -> int:
    if (name := normalise(text)) not in _BY_NAME:
        raise unreadable_move(text, "up, right, down or left")
    return _BY_NAME[name]


def turned_directions(transform: Transform) -> list[int]:
    """What each direction becomes when the grid is transformed."""
    turned = transform(np.array([[-1, UP, -1], [LEFT, -1, RIGHT], [-1, DOWN, -1]]))
    return list(np.argsort([turned[0, 1], turned[1, 2], turned[2, 1], turned[1, 0]]).tolist())
