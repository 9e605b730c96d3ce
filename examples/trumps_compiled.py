"""The rules of trumps.py over a flat array of integers, so that they compile."""

import numpy as np
from trumps import DECK, HAND, RANKS, SEATS, _Tricks

from counterplay.games import CHANCE, OVER, CompiledGame, Rules
from counterplay.jit import Floats, Ints, compiled

# Where each part of the state begins. PLACES has each card's seat, or one of the two below.
TURN, COUNT, TRUMPS, LED, BEST, WINNER, WON, PLACES = 0, 1, 2, 3, 4, 5, 6, 9
STOCK, GONE = SEATS, SEATS + 1
CARDS, DEALT = len(DECK), SEATS * HAND


@compiled
def to_move(config: Ints, state: Ints) -> int:
    return state[TURN]


@compiled
def list_cards(state: Ints, place: int, first: int, end: int, moves: Ints) -> int:
    count = 0
    for card in range(first, end):
        if state[PLACES + card] == place:
            moves[count] = card
            count += 1
    return count


@compiled
def legal_moves(config: Ints, state: Ints, moves: Ints) -> int:
    place, first = STOCK if state[TURN] == CHANCE else state[TURN], state[LED] * RANKS
    following = list_cards(state, place, first, first + RANKS, moves) if first >= 0 else 0
    return following or list_cards(state, place, 0, CARDS, moves)


@compiled
def apply(config: Ints, state: Ints, move: int) -> None:
    seat, count, suit = state[TURN], state[COUNT], move // RANKS
    state[COUNT] += 1
    state[PLACES + move] = count % SEATS if count < DEALT else GONE
    if count == DEALT:
        state[TRUMPS], state[TURN] = suit, 0
    elif count > DEALT:
        follows = suit == state[BEST] // RANKS
        if state[LED] < 0 or (move > state[BEST] if follows else suit == state[TRUMPS]):
            state[BEST], state[WINNER] = move, seat
        state[LED] = suit if state[LED] < 0 else state[LED]
        state[TURN] = (seat + 1) % SEATS
        if count % SEATS == 0:
            state[WON + state[WINNER]] += 1
            state[LED], state[TURN] = -1, state[WINNER] if count < 2 * DEALT else OVER


@compiled
def returns(config: Ints, state: Ints, paid: Floats) -> None:
    for seat in range(SEATS):
        paid[seat] = state[WON + seat] * (state[TURN] == OVER)


@compiled
def redeal(config: Ints, state: Ints, holders: Ints) -> None:
    for card in range(len(holders)):
        if holders[card] >= 0:
            state[PLACES + card] = holders[card]


@compiled
def observe(config: Ints, state: Ints, seat: int, seen: Floats) -> None:
    for card in range(CARDS):
        seen[card] = state[PLACES + card] == seat
        seen[CARDS + card] = card // RANKS == state[TRUMPS]
        seen[2 * CARDS + card] = card // RANKS == state[LED]
    if state[LED] >= 0:
        seen[3 * CARDS + state[BEST]] = 1


class CompiledTrumps(_Tricks, CompiledGame):
    rules = Rules(to_move, legal_moves, apply, returns, redeal=redeal, observe=observe)
    observation_shape = (4, CARDS)

    def start(self) -> Ints:
        return np.array([CHANCE, 0, -1, -1, 0, 0, 0, 0, 0, *[STOCK] * CARDS], np.int64)
