"""A quick player for playouts: a card's worth is the sum of four numbers from learned tables.

It looks only at the mover's own hand and at what is public. `scripts/fit_hearts_habits.py` learns
the tables by self-play, and writes habits.txt.
"""

from pathlib import Path

import numpy as np

from counterplay.games.cards.standard import HEARTS, SPADES
from counterplay.games.hearts.rules import (
    BEST,
    GONE,
    HANDS,
    LACKS,
    PACK,
    PENALTIES,
    PLAYS,
    POINTS,
    QUEEN_OF_SPADES,
    SUIT,
    TRICK,
    points_in,
)
from counterplay.jit import Ints, inlined
from counterplay.jit.bits import count_bits, either, lowest_index, without_lowest

FILE = Path(__file__).with_suffix(".txt")
# In the config, the tables come after the passing step. This many make one unit of a logit.
TABLES, UNIT = 1, 16

# What a card would do.
_LEADS, _DUCKS, _OVERTAKES, _WINS, _DISCARDS, _PASSES, _ROLES = range(7)
# Where the queen of spades is.
_PLAYED, _HELD, _OUT = range(3)
# A card is plain, a heart, the queen, or a spade below or above a queen that is held or out.
_KINDS = 7
# The size of each table, by what indexes it.
_BY_RANK = _ROLES * _KINDS * 6 * 4  # others' cards of the suit below it, and above it
_BY_SUIT = _ROLES * _KINDS * 3 * 4 * 3  # own cards below and above, and others' below all of those
_BY_RISK = _ROLES * 3 * 3 * 2 * 10  # the queen, the trick's points, a void to come, the suit's rest
_BY_STAGE = _ROLES * _KINDS * 5 * 3  # tricks played, and who could still shoot the moon
SIZE = _BY_RANK + _BY_SUIT + _BY_RISK + _BY_STAGE

# The hand, others' cards, those that a seat still to play lacks, the queen, the risk and the stage.
Scene = tuple[int, int, int, int, int, int]


def read_tables() -> Ints:
    return np.array(FILE.read_text(encoding="ascii").split(), np.int64)


@inlined
def scene_of(state: Ints, seat: int) -> Scene:
    hand, plays = int(state[HANDS + seat]), max(state[PLAYS], 0)
    out, lacking, most = PACK & ~state[GONE] & ~hand, 0, 0
    for step in range(1, 4):
        lacking |= either(step + (plays & 3) < 4, state[LACKS + (seat + step & 3)], 0)
        most = max(most, state[POINTS + (seat + step & 3)])
    queen = _HELD * (hand & QUEEN_OF_SPADES != 0) + _OUT * (out & QUEEN_OF_SPADES != 0)
    at_stake = (state[TRICK] & PENALTIES != 0) + (state[TRICK] & QUEEN_OF_SPADES != 0)
    taken = points_in(state[GONE] ^ state[TRICK])
    moon = (taken > 3) * ((most == taken) + 2 * (state[POINTS + seat] == taken))
    return hand, out, lacking, queen, 3 * queen + at_stake, 3 * ((plays + 8) // 12) + moon


@inlined
def entries_for(state: Ints, scene: Scene, card: int) -> tuple[int, int, int, int]:
    """The card's place in each table."""
    hand, out, lacking, queen, risk, stage = scene
    suit, bit, place = card & 3, 1 << card, state[PLAYS] & 3
    own, others = hand & SUIT << suit, out & SUIT << suit
    role = either(card < state[BEST], _DUCKS, _OVERTAKES + (place == 3))
    role = either(suit == state[BEST] & 3, role, _DISCARDS)
    role = either(state[PLAYS] < 0, _PASSES, either(place == 0, _LEADS, role))
    spade = either(bit == QUEEN_OF_SPADES, 2, 1 + 2 * queen + (bit > QUEEN_OF_SPADES))
    row = _KINDS * role + either((suit == SPADES) & (queen != _PLAYED), spade, suit == HEARTS)
    rest, below = count_bits(others), count_bits(others & bit - 1)
    own_below, own_above = count_bits(own & bit - 1), count_bits(own & -2 * bit)
    exposure = min(count_bits(others & (own & -own) - 1), 2)
    by_rank = (6 * row + min(below, 5)) * 4 + min(rest - below, 3)
    by_suit = ((3 * row + min(own_below, 2)) * 4 + min(own_above, 3)) * 3 + exposure
    by_risk = ((9 * role + risk) * 2 + (lacking >> card & 1)) * 10 + min(rest, 9)
    return (
        by_rank,
        _BY_RANK + by_suit,
        _BY_RANK + _BY_SUIT + by_risk,
        _BY_RANK + _BY_SUIT + _BY_RISK + 15 * row + stage,
    )


@inlined
def worth(config: Ints, state: Ints, scene: Scene, card: int) -> int:
    by_rank, by_suit, by_risk, by_stage = entries_for(state, scene, card)
    tables = config[TABLES:]
    return int(tables[by_rank] + tables[by_suit] + tables[by_risk] + tables[by_stage])


@inlined
def usual_card(config: Ints, state: Ints, seat: int, cards: int) -> int:
    if not without_lowest(cards):
        return lowest_index(cards)
    scene, best = scene_of(state, seat), -(1 << 62)
    while cards:
        card = lowest_index(cards)
        # Both in one number, so that `max` picks the card without a branch.
        best, cards = (
            max(best, 64 * worth(config, state, scene, card) + card),
            without_lowest(cards),
        )
    return best & 63
