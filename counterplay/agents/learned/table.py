"""Gives each distinct key a row, in the order that they are first met."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.jit import Ints, compiled, kernel
from counterplay.jit.bits import scramble
from counterplay.jit.pointers import lighten

NO_ROW = -1


class Table(NamedTuple):
    keys: Ints  # (capacity,), by row
    slots: NDArray[np.int32]  # (a power of two,): a row plus one, or 0
    used: Ints  # (1,)


def make_table(keys: Ints, capacity: int) -> Table:
    """Once `capacity` rows are in use, new keys get none."""
    slots = np.zeros(2 << capacity.bit_length(), np.int32)
    table = Table(np.zeros(capacity, np.int64), slots, np.zeros(1, np.int64))
    _insert_all(table, np.require(keys, np.int64, ["C", "W"]))
    return table


@compiled
def find_row(table: Table, key: int) -> int:
    mask = len(table.slots) - 1
    slot = scramble(key) & mask
    while table.slots[slot]:
        if table.keys[table.slots[slot] - 1] == key:
            return int(table.slots[slot] - 1)
        slot = slot + 1 & mask
    row = int(table.used[0])
    if row == len(table.keys):
        return NO_ROW
    table.keys[row], table.slots[slot], table.used[0] = key, row + 1, row + 1
    return row


@kernel
def _insert_all(arrays: Table, keys: Ints) -> None:
    table = lighten(arrays)
    for index in range(len(keys)):
        find_row(table, keys[index])
