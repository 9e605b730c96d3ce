"""The 3 x 3 shapes in which a move is usually good: the hane, cut and edge families of MoGo."""

from functools import cache
from itertools import product

import numpy as np

from counterplay.games.board import SQUARE_TRANSFORMS, Transform
from counterplay.jit import Ints

# What each mark stands for: 0 is empty, 1 and 2 the colours in either order, 3 off the board.
_MARKS = {".": [0], "X": [1], "O": [2], "#": [3], "x": [0, 2], "o": [0, 1], "?": [0, 1, 2]}
_SHAPES = (
    "XOX ... ???",  # hane
    "XO. ... ?.?",
    "XO? X.. ?.?",
    "XOO ... ?.?",
    "XO? O.X ???",  # cuts that are not already defended
    "XO? O.. ?o?",
    "XO? O.O ?X?",
    "?X? O.O ooo",
    "X.? O.? ###",  # at the edge
    "?X? x.O ###",
    "?XO ?.x ###",
    "?XO O.X ###",
)
_ORIENTATIONS: tuple[Transform, ...] = (np.copy, *SQUARE_TRANSFORMS)


@cache
def pattern_bits() -> Ints:
    """A bit for each surrounding, at the index made of two bits a neighbour in reading order."""
    matches = np.zeros(4**8, np.bool_)
    for shape in _SHAPES:
        grids = np.array(list(product(*(_MARKS[mark] for mark in shape.replace(" ", "")))))
        for colours, turn in product(([0, 1, 2, 3], [0, 2, 1, 3]), _ORIENTATIONS):
            around = np.delete(turn(np.arange(9).reshape(3, 3)).ravel(), 4)
            matches[np.take(colours, grids[:, around]) @ 4 ** np.arange(8)] = True
    return np.packbits(matches, bitorder="little").view("<i8")
