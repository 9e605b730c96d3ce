"""Rules of thumb. Each looks only at the mover's own hand and at what is public."""

from counterplay.games.cards.standard import SPADES
from counterplay.games.hearts.rules import (
    BEST,
    GONE,
    HANDS,
    PASSED,
    PENALTIES,
    PLAYS,
    QUEEN_OF_SPADES,
    SUIT,
    TRICK,
    TURN,
    playable,
)
from counterplay.games.ratings import USELESS
from counterplay.jit import Floats, Ints, compiled, inlined
from counterplay.jit.bits import count_bits, highest_index, lowest_index
from counterplay.jit.rng import random_below, random_bit

HIGH_SPADES = SUIT << SPADES & -2 * QUEEN_OF_SPADES  # the king and the ace
_LAPSE = 8  # one playout move in this many is random, since no one plays by rote


@inlined
def _dump(cards: int, gone: int) -> int:
    """The card most worth being rid of."""
    catchers = 0 if gone & QUEEN_OF_SPADES else cards & HIGH_SPADES
    # Low spades guard against the queen, so they go last.
    others = cards & ~(SUIT << SPADES) if not gone & QUEEN_OF_SPADES else cards
    return highest_index(cards & QUEEN_OF_SPADES or catchers or others or cards)


@inlined
def _follow(state: Ints, cards: int) -> int:
    plays, under = state[PLAYS], cards & (1 << state[BEST]) - 1
    is_last = plays & 3 == 3
    if under & QUEEN_OF_SPADES:
        return highest_index(QUEEN_OF_SPADES)
    harmless = cards & ~QUEEN_OF_SPADES or cards
    if plays < 4 or (is_last and not (under and (state[TRICK] | cards) & PENALTIES)):
        return highest_index(harmless)  # a free trick, or one that cannot be ducked
    return highest_index(under) if under else lowest_index(harmless)


@inlined
def _leads(state: Ints, cards: int) -> int:
    """The lowest card of each suit, less the spades while they would draw the queen home."""
    if cards & (QUEEN_OF_SPADES | HIGH_SPADES) and not state[GONE] & QUEEN_OF_SPADES:
        cards = cards & ~(SUIT << SPADES) or cards
    unplayed, lowest, safe = ~(state[GONE] | state[HANDS + state[TURN]]), 0, 0
    for suit in range(4):
        held = cards & SUIT << suit
        low = held & -held
        above = unplayed & SUIT << suit & -low & (1 << 52) - 1
        lowest |= low
        safe |= low if count_bits(above) > count_bits(unplayed & SUIT << suit & low - 1) else 0
    return safe or lowest


@inlined
def _sensible(state: Ints, cards: int) -> int:
    """The set of cards that the rules of thumb allow."""
    if state[PLAYS] < 0:
        return 1 << _dump(cards, 0)
    if state[PLAYS] & 3 == 0:
        return _leads(state, cards)
    if cards & SUIT << (state[BEST] & 3):
        return 1 << _follow(state, cards)
    return 1 << _dump(cards, state[GONE])


@compiled
def informed_move(config: Ints, state: Ints, rng: Ints) -> int:
    cards = playable(state)
    return random_bit(rng, _sensible(state, cards) if random_below(rng, _LAPSE) else cards)


@compiled
def rate_moves(config: Ints, state: Ints, moves: Ints, ratings: Floats) -> None:
    cards = playable(state)
    sensible, still_in_play = _sensible(state, cards), ~state[GONE] | state[TRICK]
    for index in range(len(moves)):
        card = 1 << moves[index]
        # Of two cards with none left between them, either will do.
        higher = SUIT << (moves[index] & 3) & still_in_play & -2 * card
        twin = higher & -higher & cards if state[PLAYS] >= 0 else 0
        if card & sensible:
            ratings[index] = 1.0
        elif twin and not (card | twin) & QUEEN_OF_SPADES:
            ratings[index] = USELESS
        else:
            ratings[index] = moves[index] / 100 if state[PLAYS] < 0 else 0.0


@compiled
def redeal(config: Ints, state: Ints, holders: Ints) -> None:
    """Gives the other seats new hands. Those that have passed, unseen, pass by rule of thumb."""
    mover = state[TURN]
    for seat in range(4):
        if seat != mover:
            state[HANDS + seat] = state[PASSED + seat] = 0
    for card in range(52):
        state[HANDS + (holders[card] & 3)] |= (holders[card] >= 0) << card
    for seat in range(mover if state[PLAYS] < 0 else 0):
        for _ in range(3):
            card = 1 << _dump(state[HANDS + seat], 0)
            state[HANDS + seat] ^= card
            state[PASSED + seat] |= card
