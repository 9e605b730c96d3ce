"""How compiled code questions any game: one entry point a game, called by its address."""

from typing import NamedTuple

import numba
import numpy as np

from counterplay.jit import Floats, Ints, compiled
from counterplay.jit.pointers import call_address, lightened

# What `ask` can do with the state in a slot. After the arrow is what it returns.
APPLY = 0  # plays move `number` -> who is to move
COPY = 1  # overwrites it with slot `number`
TO_MOVE = 2  # -> who is to move
LEGAL_MOVES = 3  # fills `moves` -> their count
RETURNS = 4  # fills `numbers`, one for each seat
# Play `number` decisions at most, and any chance moves around them -> who is to move.
RANDOM_PLAYOUT = 5
INFORMED_PLAYOUT = 6
CHANCE_ODDS = 7  # fills `numbers` for the first `number` of `moves`
RATE_MOVES = 8  # the same
ESTIMATE = 9  # fills `numbers`, one for each seat
KEY = 10  # -> a number that equal states share
OBSERVE = 11  # writes what seat `number` sees into `numbers`, which starts as zeros
REDEAL = 12  # puts the unseen cards where the first `number` of `moves` say, by card
SEES = 13  # -> whether seat `number` sees the next move
SUBGOALS = 14  # -> how many have been reached
ALLOWS = 15  # -> whether move `number` is legal, or -1 if only LEGAL_MOVES can tell


class Link(NamedTuple):
    """A game's entry point, with the memory that questions and answers pass through."""

    address: int
    config: Ints
    states: Ints  # (slots * state_size,)
    state_size: int
    moves: Ints  # (the most moves of a state,)
    numbers: Floats  # (the most moves or seats,)
    # (action_count,) or empty. A playout writes `seat + 1` under each move that is still zero.
    played: Ints
    rng: Ints


_INTS = np.zeros(0, np.int64)
_LINK_TYPE = lightened(numba.typeof(Link(0, _INTS, _INTS, 0, _INTS, np.zeros(0), _INTS, _INTS)))
ENTRY_SIGNATURE = numba.int64(_LINK_TYPE, numba.int64, numba.int64, numba.int64)


@compiled
def ask(link: Link, op: int, slot: int, number: int) -> int:
    answer: int = call_address(link.address, (link, op, slot, number))
    return answer
