"""Rules of thumb. Each looks only at the mover's own hand and at what is public."""

from counterplay.games.cards.standard import HEARTS, SPADES
from counterplay.games.hearts.rules import (
    BEST,
    GONE,
    HANDS,
    PACK,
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
from counterplay.jit.pointers import either
from counterplay.jit.rng import random_below, random_bit

HIGH_SPADES = SUIT << SPADES & -2 * QUEEN_OF_SPADES  # the king and the ace
_LAPSE = 8  # one playout move in this many is random, since no one plays by rote


@inlined
def _dump(hand: int, cards: int, gone: int) -> int:
    """The card most worth being rid of: the top of a short suit that can hardly lose a trick."""
    out, is_queen_live = PACK & ~gone & ~hand, not gone & QUEEN_OF_SPADES
    catchers = cards & HIGH_SPADES if out & QUEEN_OF_SPADES else 0
    if cards & QUEEN_OF_SPADES or catchers:
        return highest_index(cards & QUEEN_OF_SPADES or catchers)
    best = 0
    for suit in range(4):
        held, others = cards & SUIT << suit, out & SUIT << suit
        top = highest_index(held | 1)
        score = 7 * count_bits(others & (1 << top) - 1) - 2 * count_bits(others)
        score += 8 * count_bits(others & (held & -held) - 1) - 5 * count_bits(held)
        # Low spades guard against the queen, so they go last.
        score += 22 * (suit == HEARTS) - 30 * (suit == SPADES and is_queen_live)
        best = max(best, either(held != 0, _ranked(score, top), 0))
    return best & 63


@inlined
def _ranked(score: int, card: int) -> int:
    """Both in one positive number, so that `max` picks the card without a branch."""
    return score + 1000 << 6 | card


@inlined
def _follow(state: Ints, cards: int, out: int) -> int:
    """Ducks, unless the trick is likely to be clean and so a chance to shed a high card."""
    plays, suit, under = state[PLAYS], state[BEST] & 3, cards & (1 << state[BEST]) - 1
    if under & QUEEN_OF_SPADES:
        return highest_index(QUEEN_OF_SPADES)
    harmless = cards & ~QUEEN_OF_SPADES or cards
    is_clean = not state[TRICK] & PENALTIES
    if plays < 4 or (plays & 3 == 3 and (is_clean or not under)):
        return highest_index(harmless)
    safe = harmless & ~HIGH_SPADES if out & QUEEN_OF_SPADES else harmless
    # The more of the suit is out, the less likely that a seat still to play can discard on it.
    if is_clean and safe and count_bits(out & SUIT << suit) >= (6 if out & QUEEN_OF_SPADES else 4):
        return highest_index(safe)
    return highest_index(under) if under else lowest_index(harmless)


@inlined
def _lead(state: Ints, cards: int, out: int) -> int:
    """The bottom of a short suit that others can beat. Spades, if they draw another's queen."""
    exposed = state[HANDS + state[TURN]] & (QUEEN_OF_SPADES | HIGH_SPADES)
    spades = 0 if state[GONE] & QUEEN_OF_SPADES else -30 if exposed else 30
    best = 0
    for suit in range(4):
        held, others = cards & SUIT << suit, out & SUIT << suit
        plain = held & ~QUEEN_OF_SPADES or held
        low = plain & -plain
        above = count_bits(others & -low)
        score = 5 * min(above, 3) - 30 * (above == 0) - 6 * count_bits(held) + 3 * (suit == HEARTS)
        if suit == SPADES:
            score += spades - 200 * (spades != 0 and low >= QUEEN_OF_SPADES)
        best = max(best, either(held != 0, _ranked(score, lowest_index(low) & 63), 0))
    return best & 63


@inlined
def _sensible(state: Ints, cards: int) -> int:
    """The card that the rules of thumb pick."""
    hand = state[HANDS + state[TURN]]
    out = PACK & ~state[GONE] & ~hand
    if state[PLAYS] >= 0 and state[PLAYS] & 3 == 0:
        return _lead(state, cards, out)
    if state[PLAYS] >= 0 and cards & SUIT << (state[BEST] & 3):
        return _follow(state, cards, out)
    return _dump(hand, cards, state[GONE])


@compiled
def informed_move(config: Ints, state: Ints, rng: Ints) -> int:
    cards = playable(state)
    return _sensible(state, cards) if random_below(rng, _LAPSE) else random_bit(rng, cards)


@compiled
def rate_moves(config: Ints, state: Ints, moves: Ints, ratings: Floats) -> None:
    cards = playable(state)
    sensible, still_in_play = _sensible(state, cards), ~state[GONE] | state[TRICK]
    for index in range(len(moves)):
        card = 1 << moves[index]
        # Of two cards with none left between them, either will do.
        higher = SUIT << (moves[index] & 3) & still_in_play & -2 * card
        twin = higher & -higher & cards if state[PLAYS] >= 0 else 0
        if moves[index] == sensible:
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
            card = 1 << _dump(state[HANDS + seat], state[HANDS + seat], 0)
            state[HANDS + seat] ^= card
            state[PASSED + seat] |= card
