"""A move's value is a constant plus a sparse dot product. A table is the case of one feature."""

from typing import NamedTuple, get_args

import numpy as np

from counterplay.agents.learned.design import Representation, Values
from counterplay.agents.learned.table import Table
from counterplay.jit import Floats, Ints

# Where features come from.
REPRESENTATIONS = get_args(Representation)
TABLE, ONE_HOT, TILES, TUPLES, OWN = range(len(REPRESENTATIONS))
# What is valued: a state and a move, the state that a move leads to, or the state alone.
VALUES = get_args(Values)
ACTION, AFTER_STATE, STATE_ALONE = range(len(VALUES))
# The link's slots.
START, STATE, SPARE = range(3)
SLOTS = 3
# Questions that only Python answers, numbered after those of `counterplay.games.link`.
BEGIN = 16  # starts episode `number`
IS_TRUNCATED = 17  # -> whether a time limit, not the rules, ended the game
FEATURES = 18  # fills `moves` and `numbers` for `(move + 1) * seats + seat` -> their count
TEACH = 19  # -> the move to make, NO_ADVICE or NO_MORE
NO_ADVICE, NO_MORE = -1, -2


class Layout(NamedTuple):
    representation: int
    values: int
    seats: int
    actions: int
    columns: int  # weights for each feature: one a move and macro, or just one
    rows: int  # features
    room: int  # the most features that are active at once
    seen_size: int  # of an observation; 0 if the game's key stands in for it
    planes: int  # of an observation, for n-tuples
    tilings: int
    tiles: int
    initial: float  # every value before learning
    from_heuristic: bool  # add the game's estimate of where the move leads
    discount: float
    subgoal_reward: float


class Model(NamedTuple):
    layout: Layout
    weights: Floats  # (rows * columns,)
    table: Table
    cell_maps: Ints  # (symmetries * seen_size,), for a table
    move_maps: Ints  # (symmetries * actions,)
    tuples: Ints  # for each: its first row, its length, and then its cells
    # Each cell's tuples, and what its code counts for in each one's row. Empty on a small board.
    touch_starts: Ints  # (cells + 1,)
    touched: Ints
    place_values: Ints
    low: Floats  # (seen_size,), for tiles
    scale: Floats  # tiles for each unit of the observation
    macro_moves: Ints
    macro_starts: Ints  # (macros + 1,)


class Choices(NamedTuple):
    """What can be done in one state, and how the model values each."""

    moves: Ints  # (most,): the move, or a macro's first
    actions: Ints  # the move again, or for a macro its number after all the moves
    lists: Ints  # which list of features it has
    columns: Ints  # added to each of that list's indices
    constants: Floats
    values: Floats
    counts: Ints  # (lists,)
    indices: Ints  # (lists * room,), into the weights
    amounts: Floats
    # Working space for n-tuples.
    codes: Ints  # (cells,), of the board last listed
    next_codes: Ints
    changed: Ints
    shifts: Ints  # (room,)


def make_choices(model: Model) -> Choices:
    layout = model.layout
    most = layout.actions + len(model.macro_starts)
    lists = most if layout.values == AFTER_STATE or layout.representation == OWN else 1
    moves, actions, which, columns = np.zeros((4, most), np.int64)
    constants, values = np.zeros((2, most))
    counts, indices = np.zeros(lists, np.int64), np.empty(lists * layout.room, np.int64)
    codes, next_codes, changed = np.zeros((3, layout.seen_size // max(layout.planes, 1)), np.int64)
    by_list = counts, indices, np.empty(len(indices))
    working = codes, next_codes, changed, np.zeros(layout.room, np.int64)
    return Choices(moves, actions, which, columns, constants, values, *by_list, *working)
