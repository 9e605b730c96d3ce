"""Connect Four as a developer would first write it: lists, loops and no tricks."""

from dataclasses import dataclass

from counterplay.games import OVER, Game

COLUMNS, ROWS = 7, 6


@dataclass
class Board:
    columns: list[list[int]]  # each from the bottom up, holding seats
    turn: int = 0
    winner: int | None = None


class PlainConnectFour(Game[Board]):
    action_count = COLUMNS

    def start(self) -> Board:
        return Board([[] for _ in range(COLUMNS)])

    def copy(self, state: Board) -> Board:
        return Board([column[:] for column in state.columns], state.turn, state.winner)

    def to_move(self, state: Board) -> int:
        return state.turn

    def legal_moves(self, state: Board) -> list[int]:
        return [x for x, column in enumerate(state.columns) if len(column) < ROWS]

    def apply(self, state: Board, move: int) -> None:
        columns, seat = state.columns, state.turn
        row = len(columns[move])
        columns[move].append(seat)
        for right, up in ((1, 0), (0, 1), (1, 1), (1, -1)):
            length = 1
            for sign in (1, -1):
                x, y = move + sign * right, row + sign * up
                while 0 <= x < COLUMNS and 0 <= y < len(columns[x]) and columns[x][y] == seat:
                    length, x, y = length + 1, x + sign * right, y + sign * up
            if length >= 4:
                state.turn, state.winner = OVER, seat
                return
        is_full = row == ROWS - 1 and not self.legal_moves(state)
        state.turn = OVER if is_full else 1 - seat

    def returns(self, state: Board) -> list[float]:
        if state.winner is None:
            return [0.0, 0.0]
        return [1.0, -1.0] if state.winner == 0 else [-1.0, 1.0]
