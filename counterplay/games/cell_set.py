"""A set of cells as bits, for boards too large for one word."""

import numpy as np

from counterplay.jit import Ints, compiled
from counterplay.jit.bits import count_bits, lowest_index, nth_index, signed, without_lowest
from counterplay.jit.rng import random_below

WORDS = 6  # enough for 19 x 19


def all_cells(count: int) -> Ints:
    return np.array([signed((1 << count) - 1 >> 64 * word & 2**64 - 1) for word in range(WORDS)])


@compiled
def toggle_cell(cells: Ints, cell: int) -> None:
    cells[cell >> 6] ^= 1 << (cell & 63)


@compiled
def has_cell(cells: Ints, cell: int) -> bool:
    return bool(cells[cell >> 6] >> (cell & 63) & 1)


@compiled
def list_cells(cells: Ints, listed: Ints) -> int:
    count = 0
    for word in range(WORDS):
        bits = cells[word]
        while bits:
            listed[count] = 64 * word + lowest_index(bits)
            bits = without_lowest(bits)
            count += 1
    return count


@compiled
def random_cell(cells: Ints, count: int, rng: Ints) -> int:
    """One of the `count` cells in the set."""
    rank, word = random_below(rng, count), 0
    for _ in range(WORDS - 1):  # every round runs, since a branch here would be a coin toss
        here = count_bits(cells[word])
        beyond = rank >= here
        rank, word = rank - here * beyond, word + beyond
    return 64 * word + nth_index(cells[word], rank)
