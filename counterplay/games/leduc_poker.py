"""Leduc poker: two each of three ranks, one card each and one in public, and two rounds.

The ante is 1. A raise is 2 in the first round and 4 in the second, twice a round at most.
A pair with the public card wins, and otherwise the higher card.
"""

import numpy as np

from counterplay.games.cards import CardGame
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.game import CHANCE, OVER
from counterplay.games.poker import CARDS, DEALT, redeal, undealt
from counterplay.games.rules import Rules
from counterplay.jit import Floats, Ints, compiled
from counterplay.jit.bits import list_bits

FOLD, CALL, RAISE = range(3)
# STAKES has a word for each seat. So has LINES for each round: its calls and raises as bits after
# a leading 1.
TURN, FOLDER, RAISES, STAKES, LINES = 4, 5, 6, 7, 9
NOBODY = -1


@compiled
def _strength(state: Ints, seat: int) -> int:
    rank = int(state[CARDS + seat] // 2)
    return 3 if state[DEALT] == 3 and rank == state[CARDS + 2] // 2 else rank


@compiled
def to_move(config: Ints, state: Ints) -> int:
    return int(state[TURN])


@compiled
def legal_moves(config: Ints, state: Ints, moves: Ints) -> int:
    if state[TURN] == CHANCE:
        return list_bits(undealt(state, 6), moves)
    return list_bits((state[RAISES] > 0) << FOLD | 1 << CALL | (state[RAISES] < 2) << RAISE, moves)


@compiled
def apply(config: Ints, state: Ints, move: int) -> None:
    seat, stage = state[TURN], state[DEALT] - 2
    if seat == CHANCE:
        state[CARDS + state[DEALT]] = move
        state[DEALT] += 1
        state[TURN], state[RAISES] = CHANCE if state[DEALT] < 2 else 0, 0
    elif move == FOLD:
        state[TURN], state[FOLDER] = OVER, seat
    else:
        closes = move == CALL and state[LINES + stage] > 1
        state[STAKES + seat] = state[STAKES + 1 - seat] + (move == RAISE) * (2 << stage)
        state[LINES + stage] = 2 * state[LINES + stage] + (move == RAISE)
        state[RAISES] += move == RAISE
        state[TURN] = 1 - seat if not closes else OVER if stage else CHANCE


@compiled
def returns(config: Ints, state: Ints, totals: Floats) -> None:
    won, lead = 0, _strength(state, 0) - _strength(state, 1)
    if state[FOLDER] != NOBODY:
        won = state[STAKES + state[FOLDER]] * (2 * state[FOLDER] - 1)
    elif state[TURN] == OVER:
        won = state[STAKES] * ((lead > 0) - (lead < 0))
    totals[0], totals[1] = won, -won


@compiled
def rate_moves(config: Ints, state: Ints, moves: Ints, ratings: Floats) -> None:
    """Raises with a pair or an early king, and folds a weak hand after the public card."""
    strength = _strength(state, state[TURN])
    wanted = (
        RAISE if strength >= state[DEALT] else CALL if strength + 4 >= 2 * state[DEALT] else FOLD
    )
    for index in range(len(moves)):
        ratings[index] = -abs(moves[index] - wanted) / 2


@compiled
def observe(config: Ints, state: Ints, seat: int, seen: Floats) -> None:
    """One-hot: the seat's rank (3), the public rank (3), each round's moves (24 each), the seat."""
    seen[state[CARDS + seat] // 2] = state[DEALT] > seat
    seen[3 + state[CARDS + 2] // 2] = state[DEALT] == 3
    seen[6 + state[LINES]] = seen[30 + state[LINES + 1]] = seen[54 + seat] = 1


class LeducPoker(CardGame[Ints], CompiledGame):
    name = "leduc_poker"
    notation_help = "check, raise, call or fold. The cards are J, Q and K."
    deck = ("J", "J", "Q", "Q", "K", "K")
    hand_size = 1
    action_count = 3
    return_range = (-13.0, 13.0)
    observation_shape = (56,)
    rules = Rules(
        to_move, legal_moves, apply, returns, rate_moves=rate_moves, observe=observe, redeal=redeal
    )

    def start(self) -> Ints:
        return np.array([0, 0, 0, 0, CHANCE, NOBODY, 0, 1, 1, 1, 1], np.int64)

    def action_name(self, state: Ints, move: int) -> str:
        return ("fold", "call" if state[RAISES] else "check", "raise")[move]

    def diagram(self, state: Ints) -> str:
        places = [f"seat {seat}, {state[STAKES + seat]} in the pot" for seat in (0, 1)] + ["public"]
        cards = state[CARDS : CARDS + state[DEALT]]
        return "\n".join(f"{places[index]}: {self.deck[card]}" for index, card in enumerate(cards))
