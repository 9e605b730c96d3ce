"""Notation, snapshots and symmetries shared by games of `x` and `o` stones on a grid."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain, zip_longest
from string import ascii_lowercase
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay.errors import InvalidInputError, quote
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.duel import TURN
from counterplay.games.game import OVER, Symmetry, bad_snapshot, normalise
from counterplay.jit import Ints

Transform = Callable[[NDArray[Any]], NDArray[Any]]

_MARKS = ".xo"  # by a cell's content


def half_turn(grid: NDArray[Any]) -> NDArray[Any]:
    return grid[::-1, ::-1]


DIAGONAL_TRANSFORMS: tuple[Transform, ...] = (half_turn, np.transpose, lambda g: half_turn(g).T)
SQUARE_TRANSFORMS: tuple[Transform, ...] = (
    *DIAGONAL_TRANSFORMS,
    np.fliplr,
    np.flipud,
    np.rot90,
    lambda g: np.rot90(g, 3),
)


def grid_symmetry(shape: tuple[int, ...], transform: Transform, moves: Sequence[int]) -> Symmetry:
    """The symmetry of observations that are planes of `shape`."""
    planes = np.arange(np.prod(shape)).reshape(shape)
    return Symmetry(np.ravel([transform(plane) for plane in planes]), np.array(moves, np.intp))


def render_grid(header: Sequence[str], labels: Sequence[str], rows: Sequence[str]) -> str:
    lines = [f"{label:>2} {' '.join(row)}" for label, row in zip(labels, rows, strict=True)]
    return "\n".join(["   " + " ".join(header), *lines])


class BoardGame(CompiledGame):
    """Move `row * columns + column` places a stone. Seat 0 has `x` and moves first."""

    notation_help = "A column letter and a row number, with a1 at the top left."
    fixed_notation = True
    transforms: tuple[Transform, ...] = SQUARE_TRANSFORMS
    column_letters = ascii_lowercase
    # The name of the move after the last cell's, in a game that has one.
    extra_move = ""

    def __init__(self, rows: int, columns: int) -> None:
        self.rows, self.columns, self.cells = rows, columns, rows * columns
        self.action_count = self.cells + bool(self.extra_move)
        self.observation_shape = (3, rows, columns)

    @abstractmethod
    def arrange(self, board: Ints, seat: int) -> Ints:
        """The state with this board and `seat` to move. Raises if no game leads to it."""

    def board(self, state: Ints) -> Ints:
        """Each cell's content, by row and column."""
        planes = self.observe(state, 0).astype(np.int64)
        contents: Ints = planes[0] + 2 * planes[1]
        return contents

    def row_labels(self) -> list[str]:
        return [str(row + 1) for row in range(self.rows)]

    def seat_name(self, seat: int) -> str:
        return _MARKS[seat + 1]

    def move_name(self, state: Ints, move: int) -> str:
        return self._names[move]

    @cached_property
    def _names(self) -> list[str]:
        letters = self.column_letters[: self.columns]
        return [*(letter + row for row in self.row_labels() for letter in letters), self.extra_move]

    @cached_property
    def _moves_by_name(self) -> dict[str, int]:
        return {name.lower(): move for move, name in enumerate(self._names) if name}

    def parse_move(self, state: Ints, text: str) -> int:
        if (name := normalise(text)) in self._moves_by_name:
            return self._moves_by_name[name]
        corners = f"{self.move_name(state, 0)} to {self.move_name(state, self.cells - 1)}"
        raise unreadable_move(text, corners + (self.extra_move and f", or {self.extra_move}"))

    def snapshot(self, state: Ints) -> str:
        return f"{'/'.join(self.row_texts(state))} {self.seat_name(state[TURN])}"

    def parse_snapshot(self, text: str) -> Ints:
        marks = normalise(text)
        if stray := set(marks) - set(_MARKS + "/"):
            raise bad_snapshot(f"{quote(min(stray))} is not one of x, o, . and /")
        rows, side = marks[:-1].split("/"), marks[-1:]
        if len(rows) != self.rows:
            raise bad_snapshot(f"{self.rows} rows joined by / are needed, not {len(rows)}")
        if side not in ("x", "o") or len(rows[-1]) == self.columns - 1:
            raise bad_snapshot(f"end with a row of {self.columns}, then the side to move: x or o")
        for number, row in enumerate(rows, 1):
            if len(row) != self.columns:
                raise bad_snapshot(f"row {number} has {len(row)} cells, not {self.columns}")
        board = np.array([[_MARKS.index(mark) for mark in row] for row in rows], np.int64)
        return self.arrange(board, _MARKS.index(side) - 1)

    def diagram(self, state: Ints) -> str:
        header = self.column_letters[: self.columns]
        return render_grid(header, self.row_labels(), self.row_texts(state))

    def symmetries(self) -> list[Symmetry]:
        cells = np.arange(self.cells).reshape(self.rows, self.columns)
        extra = list(range(self.cells, self.action_count))
        return [
            grid_symmetry(self.observation_shape, turn, [*np.argsort(turn(cells).ravel()), *extra])
            for turn in self.transforms
        ]

    def row_texts(self, state: Ints) -> list[str]:
        return ["".join(_MARKS[content] for content in row) for row in self.board(state).tolist()]


class PlacementGame(BoardGame):
    """A board game in which the seats take turns to add a stone, and none is ever removed."""

    def arrange(self, board: Ints, seat: int) -> Ints:
        require_alternation(board, seat)
        state = self.place_all(self.start(), board)
        if state is None:
            raise self.overplayed()
        return state

    def overplayed(self) -> InvalidInputError:
        return bad_snapshot("play would have gone on after the game was won")

    def place_all(self, start: Ints, board: Ints) -> Ints | None:
        """Plays the stones of `board` from `start`. None if every order ends the game early."""
        mover = self.to_move(start)
        stones = [np.flatnonzero(board == side + 1).tolist() for side in (mover, 1 - mover)]
        order = [cell for cell in chain(*zip_longest(*stones)) if cell is not None]
        if not order:
            return start
        # Any order will do, except that a winner's last stone must be the one that won.
        for last in range(len(order) - 1, -1, -2):
            order[last], order[-1] = order[-1], order[last]
            state = start.copy()
            for cell in order:
                if self.to_move(state) == OVER:
                    break
                self.apply(state, cell)
            else:
                return state
        return None


def require_alternation(board: Ints, seat: int) -> None:
    crosses, noughts = (np.count_nonzero(board == content) for content in (1, 2))
    if crosses - noughts != seat:
        raise bad_snapshot(
            f"{_MARKS[seat + 1]} cannot be to move with {crosses} x and {noughts} o on the board"
        )


def unreadable_move(text: str, expected: str) -> InvalidInputError:
    return InvalidInputError("UNREADABLE_MOVE", f"{quote(text)} is not a move; write {expected}")
