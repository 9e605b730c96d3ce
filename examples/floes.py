"""Floes: three penguins race for fish on melting ice.

On its turn a penguin slides any distance along a row or a column, and eats the fish where it
stops. It cannot cross water or another penguin, and the floe that it left sinks. A penguin that
cannot move is skipped. When none can move, the best fed wins.
"""

from dataclasses import dataclass

import numpy as np

from counterplay.games import OVER, Game

PENGUINS = "ABC"
STEPS = ((-1, 0), (0, -1), (0, 1), (1, 0))


def homes(size: int) -> list[int]:
    """Where the penguins start. Cells are numbered row by row."""
    return [0, size - 1, size * (size - 1) + size // 2]


def first_fish(size: int) -> list[int]:
    cells = range(size * size)
    return [0 if cell in homes(size) else 1 + cell * cell % 7 % 3 for cell in cells]


def cell_name(size: int, cell: int) -> str:
    return f"{chr(ord('a') + cell % size)}{cell // size + 1}"


def picture(size: int, fish: list[int], places: list[int], eaten: list[int]) -> str:
    cells = [str(count or ".") for count in fish]
    for penguin, place in zip(PENGUINS, places, strict=True):
        cells[place] = penguin
    lines = ["   " + " ".join(cell_name(size, column)[0] for column in range(size))]
    lines += [f"{y + 1:2} " + " ".join(cells[y * size : (y + 1) * size]) for y in range(size)]
    return "\n".join([*lines, "eaten: " + ", ".join(map("{} {}".format, PENGUINS, eaten))])


@dataclass
class Ice:
    fish: list[int]  # by cell; 0 where there is water or a penguin
    places: list[int]  # by seat
    eaten: list[int]  # by seat
    turn: int = 0


class Floes(Game[Ice]):
    seat_count = 3
    return_range = (0.0, 1.0)
    notation_help = "Name the floe to slide to, such as c1."

    def __init__(self, size: int = 6) -> None:
        self.size = size
        self.action_count = size * size

    def start(self) -> Ice:
        return Ice(first_fish(self.size), homes(self.size), [0, 0, 0])

    def to_move(self, state: Ice) -> int:
        return state.turn

    def legal_moves(self, state: Ice) -> list[int]:
        size, moves = self.size, []
        row, column = divmod(state.places[state.turn], size)
        for down, right in STEPS:
            y, x = row + down, column + right
            while 0 <= y < size and 0 <= x < size and state.fish[y * size + x]:
                moves.append(y * size + x)
                y, x = y + down, x + right
        return moves

    def apply(self, state: Ice, move: int) -> None:
        state.places[state.turn] = move
        state.eaten[state.turn] += state.fish[move]
        state.fish[move] = 0
        for _ in PENGUINS:
            state.turn = (state.turn + 1) % 3
            if self.legal_moves(state):
                return
        state.turn = OVER

    def returns(self, state: Ice) -> list[float]:
        if state.turn != OVER:
            return [0, 0, 0]
        most = max(state.eaten)
        return [(eaten == most) / state.eaten.count(most) for eaten in state.eaten]

    # The rest is optional.

    def move_name(self, state: Ice, move: int) -> str:
        return cell_name(self.size, move)

    def diagram(self, state: Ice) -> str:
        return picture(self.size, state.fish, state.places, state.eaten)

    def seat_name(self, seat: int) -> str:
        return PENGUINS[seat]

    def copy(self, state: Ice) -> Ice:
        return Ice(state.fish[:], state.places[:], state.eaten[:], state.turn)

    def rate_moves(self, state: Ice, moves: list[int]) -> list[float]:
        return [state.fish[move] / 3 for move in moves]

    def observe(self, state: Ice, seat: int) -> np.ndarray:
        """Planes for one, two and three fish, and for each penguin's place and meal, own first."""
        seen = np.zeros((9, self.size * self.size), np.float32)
        seen[:3] = np.equal.outer([1, 2, 3], state.fish)
        for ahead in range(3):
            penguin = (seat + ahead) % 3
            seen[3 + ahead, state.places[penguin]] = 1
            seen[6 + ahead] = state.eaten[penguin] / self.size**2
        return seen.reshape(9, self.size, self.size)
