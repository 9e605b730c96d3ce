"""What a Go player sees at a glance: captures, rescues, good shapes, and moves that harm."""

from counterplay.games.duel import EMPTY, TURN
from counterplay.games.go.chains import (
    EDGE,
    EMPTIES_AT,
    EMPTY_COUNT,
    HEAD,
    LAST,
    LIBERTIES,
    MAX_MOVES,
    NEXT,
    PASSES,
    PATTERNS,
    PLIES,
    SIZE,
    STONES,
    STRIDE,
    chain_field,
    colour_at,
    field,
    is_legal,
    is_short,
    last_liberty,
    liberty,
    neighbours,
)
from counterplay.games.go.rules import double_lead, move_at, point_of
from counterplay.games.ratings import LOSES, USELESS, WINS
from counterplay.jit import Floats, Ints, compiled
from counterplay.jit.bits import count_bits, nth_index
from counterplay.jit.rng import random_below

# Larger groups are not given up in playouts. Smaller sacrifices are how groups get killed.
_LARGEST_SACRIFICE = 5


@compiled
def _around(config: Ints, point: int, index: int) -> int:
    """The eight points around one, in reading order."""
    place = index + (index > 3)
    return int(point + (place // 3 - 1) * config[STRIDE] + place % 3 - 1)


@compiled
def _has_good_shape(config: Ints, state: Ints, point: int) -> bool:
    code = 0
    for index in range(8):
        code |= colour_at(state, _around(config, point, index)) << 2 * index
    return bool(config[PATTERNS + (code >> 6)] >> (code & 63) & 1)


@compiled
def _is_eye(config: Ints, state: Ints, point: int, colour: int) -> bool:
    for other in neighbours(config, point):
        if colour_at(state, other) & colour == 0:  # an edge has both colours' bits
            return False
    hostile, edges = 0, 0
    for index in (0, 2, 5, 7):
        corner = colour_at(state, _around(config, point, index))
        hostile, edges = hostile + (corner == 3 - colour), edges | (corner == EDGE)
    return hostile + edges < 2


@compiled
def _stones_in_atari(config: Ints, state: Ints, point: int, colour: int) -> int:
    """The size of the chain that a stone here would leave with one liberty, or else 0."""
    liberties, stones = 0, 1
    first = second = third = 0
    for other in neighbours(config, point):
        found, head = colour_at(state, other), state[field(other, HEAD)]
        if found == EMPTY:
            liberties += liberty(other)
        elif found == colour:
            liberties -= liberty(point)
            if head != first and head != second and head != third:
                liberties += state[field(head, LIBERTIES)]
                stones += state[field(head, STONES)]
            first, second, third = head, first, second
        elif found != EDGE and is_short(state[field(head, LIBERTIES)]):
            return 0
    return stones if is_short(liberties) else 0


@compiled
def _rescue(config: Ints, state: Ints, head: int, colour: int) -> int:
    """A point that saves a chain in atari, by a capture if there is one; or 0."""
    stone = head
    for _ in range(state[field(head, STONES)]):
        for other in neighbours(config, stone):
            liberties = chain_field(state, other, LIBERTIES)
            if colour_at(state, other) == 3 - colour and is_short(liberties):
                capture = last_liberty(liberties)
                if is_legal(config, state, capture, colour):
                    return capture
        stone = state[field(stone, NEXT)]
    escape = last_liberty(state[field(head, LIBERTIES)])
    is_safe = not _stones_in_atari(config, state, escape, colour)
    return escape if is_safe and is_legal(config, state, escape, colour) else 0


@compiled
def _urgent_point(config: Ints, state: Ints, colour: int) -> int:
    """Rescues a chain that the last move put in atari, or captures that move; or 0."""
    last = state[LAST]
    for other in neighbours(config, last):
        if colour_at(state, other) == colour and is_short(chain_field(state, other, LIBERTIES)):
            rescue = _rescue(config, state, state[field(other, HEAD)], colour)
            if rescue:
                return rescue
    liberties = chain_field(state, last, LIBERTIES)
    if is_short(liberties) and is_legal(config, state, last_liberty(liberties), colour):
        return last_liberty(liberties)
    return 0


@compiled
def _shape_point(config: Ints, state: Ints, colour: int, rng: Ints) -> int:
    """A good shape beside the last move, or 0."""
    shapes = 0
    for index in range(8):
        shapes |= (colour_at(state, _around(config, state[LAST], index)) == EMPTY) << index
    while shapes:
        index = nth_index(shapes, random_below(rng, count_bits(shapes)))
        point, shapes = _around(config, state[LAST], index), shapes ^ 1 << index
        if (
            _has_good_shape(config, state, point)
            and not _stones_in_atari(config, state, point, colour)
            and is_legal(config, state, point, colour)
        ):
            return point
    return 0


@compiled
def informed_move(config: Ints, state: Ints, rng: Ints) -> int:
    colour, count = state[TURN] + 1, state[EMPTY_COUNT]
    # Now and then the rules of thumb are skipped, so that no playout is blind to the exceptions.
    if state[LAST] and random_below(rng, 16):
        point = _urgent_point(config, state, colour) or _shape_point(config, state, colour, rng)
        if point:
            return move_at(config, point)
    first = random_below(rng, count)
    for offset in range(count):
        point = state[config[EMPTIES_AT] + first + offset - count * (first + offset >= count)]
        if (
            not _is_eye(config, state, point, colour)
            and is_legal(config, state, point, colour)
            and _stones_in_atari(config, state, point, colour) <= _LARGEST_SACRIFICE
        ):
            return move_at(config, point)
    return move_at(config, 0)


@compiled
def _rate_pass(config: Ints, state: Ints) -> float:
    lead = double_lead(config, state) * (1 - 2 * state[TURN])
    ends = state[PASSES] or state[PLIES] + 1 >= config[MAX_MOVES]
    if lead < 0:
        return LOSES + (1 if ends else 2)
    return WINS - 1 if ends and lead > 0 else -1.0


@compiled
def _rate_point(config: Ints, state: Ints, point: int, colour: int) -> float:
    size, stride = config[SIZE], config[STRIDE]
    rating, touches = 0.4 * _has_good_shape(config, state, point), 0
    endangered = _stones_in_atari(config, state, point, colour)
    for other in neighbours(config, point):
        found = colour_at(state, other)
        if found != EMPTY and found != EDGE and is_short(chain_field(state, other, LIBERTIES)):
            if found != colour or not endangered:
                rating += 0.4 if chain_field(state, other, STONES) == 1 else 0.8
            touches = 1
    if not touches and _is_eye(config, state, point, colour):
        return USELESS
    for index in range(8):
        touches |= colour_at(state, _around(config, point, index)) % EDGE
    row, column = divmod(point, stride)
    if not touches:
        line = min(row, column, size + 1 - row, size + 1 - column)
        rating += -0.7 if line == 1 else -0.3 if line == 2 else 0.15
    if state[LAST]:
        down, across = abs(row - state[LAST] // stride), abs(column - state[LAST] % stride)
        rating += 0.08 * max(0, 7 - down - across - max(down, across))
    return rating - 0.4 * min(endangered, 2)


@compiled
def rate_moves(config: Ints, state: Ints, moves: Ints, ratings: Floats) -> None:
    colour = state[TURN] + 1
    urgent = _urgent_point(config, state, colour) if state[LAST] else 0
    for index in range(len(moves)):
        point = point_of(config, moves[index])
        if point:
            ratings[index] = _rate_point(config, state, point, colour) + 0.3 * (point == urgent)
        else:
            ratings[index] = _rate_pass(config, state)
