"""The rules of floes.py over a flat array of integers, so that they compile."""

import numpy as np
from floes import PENGUINS, STEPS, Floes, cell_name, first_fish, homes, picture

from counterplay.games import OVER, CompiledGame, Rules
from counterplay.jit import Floats, Ints, compiled

# Where each part of the state begins.
TURN, PLACES, EATEN, FISH = 0, 1, 4, 7
# And of the config.
SIZE = 0


@compiled
def has_fish(config: Ints, state: Ints, y: int, x: int) -> bool:
    size = config[SIZE]
    return 0 <= y < size and 0 <= x < size and state[FISH + y * size + x] > 0


@compiled
def to_move(config: Ints, state: Ints) -> int:
    return state[TURN]


@compiled
def legal_moves(config: Ints, state: Ints, moves: Ints) -> int:
    row, column = divmod(state[PLACES + state[TURN]], config[SIZE])
    count = 0
    for down, right in STEPS:
        y, x = row + down, column + right
        while has_fish(config, state, y, x):
            moves[count] = y * config[SIZE] + x
            count += 1
            y, x = y + down, x + right
    return count


@compiled
def apply(config: Ints, state: Ints, move: int) -> None:
    state[PLACES + state[TURN]] = move
    state[EATEN + state[TURN]] += state[FISH + move]
    state[FISH + move] = 0
    for _ in range(3):
        state[TURN] = (state[TURN] + 1) % 3
        row, column = divmod(state[PLACES + state[TURN]], config[SIZE])
        for down, right in STEPS:
            if has_fish(config, state, row + down, column + right):
                return
    state[TURN] = OVER


@compiled
def returns(config: Ints, state: Ints, paid: Floats) -> None:
    if state[TURN] == OVER:
        most = max(state[EATEN], state[EATEN + 1], state[EATEN + 2])
        winners = 0
        for seat in range(3):
            winners += state[EATEN + seat] == most
        for seat in range(3):
            paid[seat] = (state[EATEN + seat] == most) / winners


@compiled
def rate_moves(config: Ints, state: Ints, moves: Ints, ratings: Floats) -> None:
    for index in range(len(moves)):
        ratings[index] = state[FISH + moves[index]] / 3


@compiled
def observe(config: Ints, state: Ints, seat: int, seen: Floats) -> None:
    cells = config[SIZE] ** 2
    for cell in range(cells):
        if state[FISH + cell]:
            seen[(state[FISH + cell] - 1) * cells + cell] = 1
    for ahead in range(3):
        penguin = (seat + ahead) % 3
        seen[(3 + ahead) * cells + state[PLACES + penguin]] = 1
        for cell in range(cells):
            seen[(6 + ahead) * cells + cell] = state[EATEN + penguin] / cells


class CompiledFloes(CompiledGame):
    rules = Rules(to_move, legal_moves, apply, returns, rate_moves=rate_moves, observe=observe)
    seat_count = 3
    return_range = (0.0, 1.0)
    notation_help = Floes.notation_help

    def __init__(self, size: int = 6) -> None:
        self.size = size
        self.action_count = size * size
        self.observation_shape = (9, size, size)
        self.config = np.array([size], np.int64)

    def start(self) -> Ints:
        return np.array([0, *homes(self.size), 0, 0, 0, *first_fish(self.size)], np.int64)

    def move_name(self, state: Ints, move: int) -> str:
        return cell_name(self.size, move)

    def diagram(self, state: Ints) -> str:
        words = state.tolist()
        return picture(self.size, words[FISH:], words[PLACES:EATEN], words[EATEN:FISH])

    def seat_name(self, seat: int) -> str:
        return PENGUINS[seat]
