"""The board as chains of stones, kept up to date move by move.

A point is `(row + 1) * stride + column + 1`, in a frame of EDGE points. A chain counts a liberty
once for each stone that touches it, and sums those liberties and their squares. The sums alone
tell whether they are all one point, and which.
"""

from counterplay.games.duel import EMPTY
from counterplay.jit import Ints, compiled, inlined
from counterplay.jit.bits import scramble

EDGE = 3
# In the config. Then come each move's point, each point's move, and a bit for each 3 x 3 pattern.
SIZE, STRIDE, DOUBLE_KOMI, MAX_MOVES, EMPTIES_AT, HISTORY_AT, HISTORY_MASK = range(7)
POINT_OF, MOVE_AT, PATTERNS = 7, 400, 850
# In the state, after TURN and RESULT. LAST is a point, or 0 after a pass.
PLIES, PASSES, LAST, HASH, EMPTY_COUNT = range(2, 7)
# Then FIELDS words for each point, a list of the empty points, and a hash table of past boards.
POINTS, FIELDS = 8, 8
COLOUR, HEAD, NEXT, PLACE, CAPTURED = range(5)  # PLACE is an empty point's index in the list
LIBERTIES, STONES, CHAIN_HASH = range(5, 8)  # kept at a chain's head
_SUM_BIT, _SQUARES_BIT = 11, 31


@compiled
def field(point: int, name: int) -> int:
    return POINTS + FIELDS * point + name


@compiled
def colour_at(state: Ints, point: int) -> int:
    return int(state[POINTS + FIELDS * point + COLOUR])


@compiled
def chain_field(state: Ints, point: int, name: int) -> int:
    return int(state[POINTS + FIELDS * state[POINTS + FIELDS * point + HEAD] + name])


@compiled
def neighbours(config: Ints, point: int) -> tuple[int, int, int, int]:
    return point - config[STRIDE], point - 1, point + 1, point + config[STRIDE]


@compiled
def liberty(point: int) -> int:
    """What one liberty adds to a chain's count and sums."""
    return 1 + (point << _SUM_BIT) + (point * point << _SQUARES_BIT)


@compiled
def is_short(liberties: int) -> bool:
    """True for one liberty or none."""
    count, total = liberties & 2047, liberties >> _SUM_BIT & 0xFFFFF
    return count * (liberties >> _SQUARES_BIT) == total * total


@compiled
def last_liberty(liberties: int) -> int:
    return (liberties >> _SUM_BIT & 0xFFFFF) // (liberties & 2047)


@compiled
def stone_hash(point: int, colour: int) -> int:
    return scramble(4 * point + colour)


@compiled
def history_slot(config: Ints, state: Ints, board_hash: int) -> int:
    """Where this board is among the past ones, or else the free slot where it would go."""
    slot = board_hash & config[HISTORY_MASK]
    while state[config[HISTORY_AT] + slot] and state[config[HISTORY_AT] + slot] != board_hash:
        slot = slot + 1 & config[HISTORY_MASK]
    return int(config[HISTORY_AT] + slot)


@compiled
def is_legal(config: Ints, state: Ints, point: int, colour: int) -> bool:
    """Whether a stone at an empty point is neither suicide nor a return to an earlier board."""
    breathes = False
    for other in neighbours(config, point):
        found, short = colour_at(state, other), is_short(chain_field(state, other, LIBERTIES))
        breathes |= (found == EMPTY) | ((found != EDGE) & ((found == colour) != short))
    # An earlier board can have had a stone here only if one was since captured.
    return breathes and not (
        state[field(point, CAPTURED)] and _repeats(config, state, point, colour)
    )


@compiled
def _repeats(config: Ints, state: Ints, point: int, colour: int) -> bool:
    after = state[HASH] ^ stone_hash(point, colour)
    first = second = third = 0
    for other in neighbours(config, point):
        head = state[field(other, HEAD)]
        if colour_at(state, other) == 3 - colour and is_short(state[field(head, LIBERTIES)]):
            if head != first and head != second and head != third:
                after ^= state[field(head, CHAIN_HASH)]
            first, second, third = head, first, second
    return bool(state[history_slot(config, state, after)])


@inlined
def place(config: Ints, state: Ints, point: int, colour: int) -> None:
    """Adds a stone, joins it to its neighbours and removes what it captures."""
    empties, index = state[config[EMPTIES_AT] :], state[field(point, PLACE)]
    state[EMPTY_COUNT] -= 1
    empties[index] = empties[state[EMPTY_COUNT]]
    state[field(empties[index], PLACE)] = index
    liberties, taken, own_hash = 0, liberty(point), stone_hash(point, colour)
    for other in neighbours(config, point):
        # Empty and edge points are their own heads, whose sums nothing reads.
        state[field(state[field(other, HEAD)], LIBERTIES)] -= taken
        liberties += liberty(other) & -(colour_at(state, other) == EMPTY)
    state[field(point, COLOUR)], state[field(point, NEXT)] = colour, point
    state[field(point, LIBERTIES)], state[field(point, STONES)] = liberties, 1
    state[field(point, CHAIN_HASH)] = own_hash
    state[HASH] ^= own_hash
    for other in neighbours(config, point):
        found, head = colour_at(state, other), state[field(other, HEAD)]
        if (found == colour) & (head != state[field(point, HEAD)]):
            _join(state, state[field(point, HEAD)], head)
        elif (found == 3 - colour) & (state[field(head, LIBERTIES)] == 0):
            _capture(config, state, head)


@compiled
def _join(state: Ints, kept: int, lost: int) -> None:
    if state[field(kept, STONES)] <= state[field(lost, STONES)]:
        kept, lost = lost, kept
    state[field(kept, LIBERTIES)] += state[field(lost, LIBERTIES)]
    state[field(kept, STONES)] += state[field(lost, STONES)]
    state[field(kept, CHAIN_HASH)] ^= state[field(lost, CHAIN_HASH)]
    stone = lost
    for _ in range(state[field(lost, STONES)]):
        state[field(stone, HEAD)] = kept
        stone = state[field(stone, NEXT)]
    after_kept, after_lost = state[field(kept, NEXT)], state[field(lost, NEXT)]
    state[field(kept, NEXT)], state[field(lost, NEXT)] = after_lost, after_kept


@compiled
def _capture(config: Ints, state: Ints, head: int) -> None:
    state[HASH] ^= state[field(head, CHAIN_HASH)]
    stone = head
    for _ in range(state[field(head, STONES)]):
        state[field(stone, COLOUR)], state[field(stone, HEAD)] = EMPTY, stone
        state[field(stone, PLACE)], state[field(stone, CAPTURED)] = state[EMPTY_COUNT], 1
        state[config[EMPTIES_AT] + state[EMPTY_COUNT]] = stone
        state[EMPTY_COUNT] += 1
        for other in neighbours(config, stone):
            state[field(state[field(other, HEAD)], LIBERTIES)] += liberty(stone)
        stone = state[field(stone, NEXT)]
