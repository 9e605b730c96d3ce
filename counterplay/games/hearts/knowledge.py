"""What search knows of Hearts beyond the rules: plausible cards, and deals that follow a pass."""

from counterplay.games.hearts.habits import UNIT, scene_of, usual_card, worth
from counterplay.games.hearts.rules import (
    GONE,
    HANDS,
    PASSED,
    PLAYS,
    QUEEN_OF_SPADES,
    SUIT,
    TRICK,
    TURN,
    playable,
)
from counterplay.games.ratings import USELESS
from counterplay.jit import Floats, Ints, compiled
from counterplay.jit.rng import random_below, random_bit

_LAPSE = 8  # one playout move in this many is random, since no one plays by rote
_LOGITS_A_RATING = 4


@compiled
def informed_move(config: Ints, state: Ints, rng: Ints) -> int:
    cards = playable(state)
    if random_below(rng, _LAPSE):
        return usual_card(config, state, state[TURN], cards)
    return random_bit(rng, cards)


@compiled
def rate_moves(config: Ints, state: Ints, moves: Ints, ratings: Floats) -> None:
    cards, scene = playable(state), scene_of(state, state[TURN])
    usual, still_in_play = (
        usual_card(config, state, state[TURN], cards),
        ~state[GONE] | state[TRICK],
    )
    for index in range(len(moves)):
        card = 1 << moves[index]
        # Of two cards with none left between them, either will do.
        higher = SUIT << (moves[index] & 3) & still_in_play & -2 * card
        twin = higher & -higher & cards if state[PLAYS] >= 0 else 0
        if twin and moves[index] != usual and not (card | twin) & QUEEN_OF_SPADES:
            ratings[index] = USELESS
        else:
            ratings[index] = worth(config, state, scene, moves[index]) / (UNIT * _LOGITS_A_RATING)


@compiled
def redeal(config: Ints, state: Ints, holders: Ints) -> None:
    """Gives the other seats new hands. Those that have passed, unseen, pass their usual cards."""
    mover = state[TURN]
    for seat in range(4):
        if seat != mover:
            state[HANDS + seat] = state[PASSED + seat] = 0
    for card in range(52):
        state[HANDS + (holders[card] & 3)] |= (holders[card] >= 0) << card
    for seat in range(mover if state[PLAYS] < 0 else 0):
        for _ in range(3):
            card = 1 << usual_card(config, state, seat, state[HANDS + seat])
            state[HANDS + seat] ^= card
            state[PASSED + seat] |= card
