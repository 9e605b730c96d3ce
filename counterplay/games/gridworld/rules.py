"""Walking, slipping, and a guess at the walk that is left."""

from counterplay.games.game import CHANCE, OVER
from counterplay.games.gridworld.maps import (
    CLIFF,
    DOOR,
    FLOOR,
    GOAL,
    MOST_KEYS,
    PIT,
    WALL,
)
from counterplay.jit import Floats, Ints, compiled
from counterplay.jit.bits import count_bits
from counterplay.jit.pointers import scratch

# In the config. Fractions are whole numbers of UNIT, and cells count a frame of walls.
STRIDE, CELLS, START_CELL, KEY_COUNT, SLIP, STEP_REWARD, GOAL_REWARD, PIT_REWARD, DISCOUNT = range(
    9
)
KEY_CELLS = 9
# Then each cell's kind, its distance from a goal, and its distance from each key.
KINDS = KEY_CELLS + MOST_KEYS
UNIT = 10**12
# In the state: the keys still to find, as bits; the direction that may yet slip, or -1; and how
# often each of the three rewards has been paid.
STATE_SIZE = 6
CELL, MISSING, PENDING, STEPS, GOALS, FALLS = range(STATE_SIZE)
FAR = 10**9


@compiled
def neighbour(stride: int, cell: int, direction: int) -> int:
    return cell + (-stride, 1, stride, -1)[direction]


@compiled
def to_move(config: Ints, state: Ints) -> int:
    kind = config[KINDS + state[CELL]]
    return OVER if kind in (GOAL, PIT) else CHANCE if state[PENDING] >= 0 else 0


@compiled
def legal_moves(config: Ints, state: Ints, moves: Ints) -> int:
    count = 0
    for direction in range(4):
        if state[PENDING] < 0 or direction != state[PENDING] ^ 2:
            moves[count] = direction
            count += 1
    return count


@compiled
def apply(config: Ints, state: Ints, move: int) -> None:
    if config[SLIP] and state[PENDING] < 0:
        state[PENDING] = move
        return
    cell = neighbour(config[STRIDE], state[CELL], move)
    kind = config[KINDS + cell]
    if kind == WALL or (state[MISSING] and kind in (DOOR, GOAL)):
        cell, kind = state[CELL], FLOOR
    for index in range(config[KEY_COUNT]):
        if config[KEY_CELLS + index] == cell:
            state[MISSING] &= ~(1 << index)
    state[CELL], state[PENDING] = config[START_CELL] if kind == CLIFF else cell, -1
    state[GOALS if kind == GOAL else FALLS if kind in (PIT, CLIFF) else STEPS] += 1


@compiled
def returns(config: Ints, state: Ints, totals: Floats) -> None:
    totals[0] = 0
    for kind in range(3):
        totals[0] += state[STEPS + kind] * (config[STEP_REWARD + kind] / UNIT)


@compiled
def chance_odds(config: Ints, state: Ints, moves: Ints, odds: Floats) -> None:
    slip = config[SLIP] / UNIT
    for index in range(len(moves)):
        odds[index] = 1 - slip if moves[index] == state[PENDING] else slip / 2


@compiled
def steps_to_go(config: Ints, cell: int, missing: int) -> int:
    """Going to the nearest key each time, and then to a goal."""
    cells, steps = config[CELLS], 0
    while missing:
        nearest, distance = 0, FAR + 1
        for index in range(config[KEY_COUNT]):
            away = config[KINDS + (2 + index) * cells + cell]
            if missing >> index & 1 and away < distance:
                nearest, distance = index, away
        cell, missing, steps = config[KEY_CELLS + nearest], missing ^ 1 << nearest, steps + distance
    return steps + int(config[KINDS + cells + cell])


@compiled
def _walk_value(config: Ints, cell: int, missing: int) -> float:
    """The return of a walk from `cell` that never slips."""
    steps, discount = steps_to_go(config, cell, missing) - 1, config[DISCOUNT] / UNIT
    kept = discount ** float(steps)
    paid = steps if discount == 1 else (1 - kept) / (1 - discount)
    return float(paid * config[STEP_REWARD] + kept * config[GOAL_REWARD]) / UNIT


@compiled
def estimate(config: Ints, state: Ints, values: Floats) -> None:
    if state[PENDING] < 0:
        values[0] = _walk_value(config, state[CELL], state[MISSING])
        return
    after, slip, discount = scratch(STATE_SIZE), config[SLIP] / UNIT, config[DISCOUNT] / UNIT
    expected = 0.0
    for turn in (0, 1, 3):
        for index in range(STATE_SIZE):
            after[index] = state[index] if index < STEPS else 0
        apply(config, after, (state[PENDING] + turn) % 4)
        returns(config, after, values)
        if to_move(config, after) != OVER:
            values[0] += discount * _walk_value(config, after[CELL], after[MISSING])
        expected += (slip / 2 if turn else 1 - slip) * values[0]
    values[0] = expected


@compiled
def subgoals(config: Ints, state: Ints) -> int:
    return int(config[KEY_COUNT] - count_bits(state[MISSING]))


@compiled
def key(config: Ints, state: Ints) -> int:
    return int((state[CELL] << MOST_KEYS | state[MISSING]) << 3 | state[PENDING] + 1)


@compiled
def observe(config: Ints, state: Ints, seat: int, planes: Floats) -> None:
    """Planes for the walker, the keys left, what blocks the way, pits and cliffs, and goals."""
    columns, area = config[STRIDE] - 2, len(planes) // 5
    for index in range(area):
        cell = (index // columns + 1) * config[STRIDE] + index % columns + 1
        kind = config[KINDS + cell]
        planes[index] = cell == state[CELL]
        for each in range(config[KEY_COUNT]):
            planes[area + index] += config[KEY_CELLS + each] == cell and state[MISSING] >> each & 1
        planes[2 * area + index] = kind == WALL or (kind == DOOR and state[MISSING] != 0)
        planes[3 * area + index], planes[4 * area + index] = kind in (PIT, CLIFF), kind == GOAL
