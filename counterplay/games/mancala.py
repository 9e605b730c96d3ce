"""Mancala (Kalah with six pits of four seeds). The moves, and their names:

           a  b  c  d  e  f
    1     13 12 11 10  9  8      seat 1, o, sows leftwards to its store
    2      1  2  3  4  5  6      seat 0, x, sows rightwards to its store

A side is one word: a byte for each pit in sowing order, then one for its store.
"""

import re
from types import MappingProxyType

import numpy as np

from counterplay.games import duel
from counterplay.games.board import unreadable_move
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.duel import RESULT, TURN
from counterplay.games.game import bad_snapshot, normalise
from counterplay.games.ratings import WINS
from counterplay.games.rules import Rules
from counterplay.jit import Floats, Ints, compiled, inlined
from counterplay.jit.bits import either, highest_index, lowest_index, scramble, without_lowest
from counterplay.jit.rng import random_below, random_bit

MINE, THEIRS = 2, 3  # from the side of the seat to move
PITS, SEEDS = 6, 48
STORE = 8 * PITS  # the store's first bit
ALL_PITS = (1 << STORE) - 1
_LONGEST_ENDING = 1000  # plies; a majority in the store wins, however long the rest takes
_ONE_EACH = ALL_PITS // 255
_NAMES = {1 + pit: f"{'abcdef'[pit]}2" for pit in range(PITS)}
_NAMES |= {8 + pit: f"{'fedcba'[pit]}1" for pit in range(PITS)}
_MOVES = {text: move for move, name in _NAMES.items() for text in (name, str(move))}
_SNAPSHOT = re.compile(r"((?:[0-9]{1,2},){5}[0-9]{1,2}/){2}[0-9]{1,2},[0-9]{1,2}[xo]")


def _sowing(pit: int, seeds: int) -> list[int]:
    """What sowing adds to each side, then masks for the own pit where it ends and the one facing.

    The first mask leaves out the lowest bit, so it finds nothing where the last seed lies alone.
    """
    places = [(pit + step) % 13 for step in range(1, seeds + 1)]
    mine = sum(1 << 8 * place for place in places if place <= PITS) - (seeds << 8 * pit)
    theirs = sum(1 << 8 * (place - 7) for place in places if place > PITS)
    last = (pit + seeds) % 13
    if last < PITS:
        return [mine, theirs, 62 << 8 * last, 63 << 8 * (5 - last)]
    return [mine, theirs, _INTO_STORE if last == PITS else 0, 0]


def _pick(draw: int, filled: int) -> int:
    shifts = [8 * pit for pit in range(PITS) if filled >> pit & 1] or [0]
    return shifts[draw % len(shifts)]


_INTO_STORE = -1
_SOWINGS = np.array([_sowing(pit, seeds) for pit in range(PITS) for seeds in range(64)]).ravel()
# A uniform pit, by a draw below a number that 1 to 6 all divide and a bit for each filled pit.
_DRAWS = 60
_PICKS = np.array([_pick(*index) for index in np.ndindex(_DRAWS, 64)], np.uint8)
_GATHER = sum(1 << 35 - 7 * pit for pit in range(PITS))  # brings those bits together at bit 42


@compiled
def _filled(side: int) -> int:
    """The top bit of each pit that has seeds."""
    return side + 127 * _ONE_EACH & 128 * _ONE_EACH


@compiled
def _total(side: int) -> int:
    return side * 0x01010101010101 >> STORE & 255


@inlined
def _sow(mine: int, theirs: int, shift: int) -> tuple[int, int, bool]:
    """Sows the pit at bit `shift`: the next mover's side, the other, and whether the turn stays."""
    entry = 32 * shift + 4 * (mine >> shift & 63)
    mine, theirs = mine + _SOWINGS[entry], theirs + _SOWINGS[entry + 1]
    last, facing = _SOWINGS[entry + 2], _SOWINGS[entry + 3]
    taken = either(mine & last == 0, theirs & facing, 0)
    stored = either(taken != 0, (_total(taken) + 1 << STORE) - ((last & -last) >> 1), 0)
    again = last == _INTO_STORE
    return either(again, mine, theirs - taken), either(again, theirs, mine + stored), again


@inlined
def _yield(state: Ints, shift: int) -> tuple[int, bool]:
    """The seeds that a move adds to the store, and whether the seat moves again."""
    first, second, again = _sow(state[MINE], state[THEIRS], shift)
    return (either(again, first, second) >> STORE) - (state[MINE] >> STORE), again


@compiled
def _result(seat: int, mine: int) -> int:
    return duel.result_of_lead((2 * _total(mine) - SEEDS) * (1 - 2 * seat))


@compiled
def legal_moves(config: Ints, state: Ints, moves: Ints) -> int:
    filled, count = _filled(state[MINE]), 0
    while filled:
        moves[count] = (lowest_index(filled) >> 3) + 1 + 7 * state[TURN]
        filled = without_lowest(filled)
        count += 1
    return count


@compiled
def apply(config: Ints, state: Ints, move: int) -> None:
    seat = state[TURN]
    mine, theirs, again = _sow(state[MINE], state[THEIRS], 8 * (move - 1 - 7 * seat))
    state[TURN], state[MINE], state[THEIRS] = seat ^ (not again), mine, theirs
    if not (mine & ALL_PITS and theirs & ALL_PITS):
        state[RESULT] = _result(state[TURN], mine)


@compiled
def random_playout(config: Ints, state: Ints, rng: Ints) -> None:
    seat, mine, theirs = state[TURN], state[MINE], state[THEIRS]
    # With more than half of the seeds in a store, the result is certain.
    while min(mine & ALL_PITS, theirs & ALL_PITS) and max(mine, theirs) >> STORE <= SEEDS // 2:
        shift = _PICKS[64 * random_below(rng, _DRAWS) + (_filled(mine) * _GATHER >> 42 & 63)]
        mine, theirs, again = _sow(mine, theirs, shift)
        seat ^= not again
    state[RESULT] = _result(seat, mine)


@compiled
def informed_move(config: Ints, state: Ints, rng: Ints) -> int:
    """Mostly takes another turn if it can, or else the most seeds."""
    filled = _filled(state[MINE]) >> 7
    shift = random_bit(rng, filled)
    best = _yield(state, shift)[0]
    while filled and random_below(rng, 16):
        other = highest_index(filled)
        filled ^= 1 << other
        gain, again = _yield(state, other)
        if again:
            shift = other
            break
        if gain > best:
            shift, best = other, gain
    return int((shift >> 3) + 1 + 7 * state[TURN])


@compiled
def rate_moves(config: Ints, state: Ints, moves: Ints, ratings: Floats) -> None:
    for index in range(len(moves)):
        pit = moves[index] - 1 - 7 * state[TURN]
        gain, again = _yield(state, 8 * pit)
        if gain + (state[MINE] >> STORE) > SEEDS // 2:
            ratings[index] = WINS - _LONGEST_ENDING
            continue
        ratings[index] = 0.15 * gain + again * (0.5 + 0.05 * pit)


@compiled
def estimate(config: Ints, state: Ints, values: Floats) -> None:
    mine, theirs = state[MINE], state[THEIRS]
    stored, held = (mine >> STORE) - (theirs >> STORE), _total(mine) - _total(theirs)
    in_play = SEEDS - (mine >> STORE) - (theirs >> STORE)
    lead = (0.75 * stored + 0.25 * held + 1) / (1 + 0.15 * in_play)
    duel.estimate_from_lead(state[TURN], lead, values)


@compiled
def key(config: Ints, state: Ints) -> int:
    return scramble(2 * state[MINE] + state[TURN]) ^ int(state[THEIRS])


@compiled
def observe(config: Ints, state: Ints, seat: int, seen: Floats) -> None:
    """The seat's pits and store and the other's, over four; its number; whether it is to move."""
    for side in range(2):
        word = state[MINE] if (side == 0) == (seat == state[TURN]) else state[THEIRS]
        for place in range(PITS + 1):
            seen[7 * side + place] = (word >> 8 * place & 255) / 4
    seen[14], seen[15] = seat, seat == state[TURN]


class Mancala(CompiledGame):
    name = "mancala"
    notation_help = "A pit: a2 to f2 for x, who sows rightwards, and f1 to a1 for o."
    fixed_notation = True
    action_count = 14
    observation_shape = (16,)
    rules = Rules(
        duel.to_move,
        legal_moves,
        apply,
        duel.returns,
        rate_moves=rate_moves,
        estimate=estimate,
        key=key,
        observe=observe,
        informed_move=informed_move,
        random_playout=random_playout,
    )
    search_defaults = MappingProxyType(
        {"exploration": 0.3, "playout": 6, "bias": 2, "order": False, "informed": False}
    )

    def start(self) -> Ints:
        return np.array([0, duel.UNDECIDED, 4 * _ONE_EACH, 4 * _ONE_EACH], np.int64)

    def seat_name(self, seat: int) -> str:
        return "xo"[seat]

    def move_name(self, state: Ints, move: int) -> str:
        return _NAMES[move]

    def parse_move(self, state: Ints, text: str) -> int:
        if (name := normalise(text)) not in _MOVES:
            raise unreadable_move(text, "a pit, a1 to f2")
        return _MOVES[name]

    def snapshot(self, state: Ints) -> str:
        rows = (",".join(map(str, row)) for row in self._rows(state))
        return f"{'/'.join(rows)} {self.seat_name(state[TURN])}"

    def parse_snapshot(self, text: str) -> Ints:
        if not _SNAPSHOT.fullmatch(text := normalise(text)):
            raise bad_snapshot(
                "write the top row, the bottom row, the left and right stores, and the side to "
                f"move, as in {self.snapshot(self.start())}"
            )
        top, bottom, stores = ([*map(int, row.split(","))] for row in text[:-1].split("/"))
        if (seeds := sum(top + bottom + stores)) != SEEDS:
            raise bad_snapshot(f"there must be {SEEDS} seeds, not {seeds}")
        seat, sides = "xo".index(text[-1]), ([*bottom, stores[1]], [*top[::-1], stores[0]])
        words = [int.from_bytes(bytes(side), "little") for side in sides]
        result = duel.UNDECIDED if any(top) and any(bottom) else _result(0, words[0])
        return np.array([seat, result, words[seat], words[1 - seat]], np.int64)

    def diagram(self, state: Ints) -> str:
        top, bottom, (left, right) = self._rows(state)
        letters, above, below = ("".join(f"{c:>3}" for c in row) for row in ("abcdef", top, bottom))
        return f"      {letters}\n1     {above}\n  o{left:>3}{'':18}{right:>3} x\n2     {below}"

    def _rows(self, state: Ints) -> tuple[list[int], list[int], list[int]]:
        """The top pits, the bottom pits and the stores, each from the left."""
        words = state[MINE:].tolist()[:: -1 if state[TURN] else 1]
        crosses, noughts = (list(word.to_bytes(PITS + 1, "little")) for word in words)
        return noughts[PITS - 1 :: -1], crosses[:PITS], [noughts[PITS], crosses[PITS]]
