"""Kuhn poker: three cards, an ante of 1, and one bet of 1.

Move 0 checks or folds, and move 1 bets or calls.
"""

import numpy as np

from counterplay.games.cards import CardGame
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.game import CHANCE, OVER
from counterplay.games.poker import CARDS, DEALT, redeal, undealt
from counterplay.games.rules import Rules
from counterplay.jit import Floats, Ints, compiled
from counterplay.jit.bits import list_bits

# The moves as bits after a leading 1, so that check, bet is 0b101.
LINE = 4
_START, _BET, _CHECK_BET = 0b1, 0b11, 0b101


@compiled
def to_move(config: Ints, state: Ints) -> int:
    line = state[LINE]
    if state[DEALT] < 2:
        return CHANCE
    return 0 if line in (_START, _CHECK_BET) else 1 if line <= _BET else OVER


@compiled
def legal_moves(config: Ints, state: Ints, moves: Ints) -> int:
    return list_bits(undealt(state, 3) if state[DEALT] < 2 else 0b11, moves)


@compiled
def apply(config: Ints, state: Ints, move: int) -> None:
    if state[DEALT] < 2:
        state[CARDS + state[DEALT]] = move
        state[DEALT] += 1
    else:
        state[LINE] = 2 * state[LINE] + move


@compiled
def returns(config: Ints, state: Ints, totals: Floats) -> None:
    line, won = state[LINE], 1 if state[CARDS] > state[CARDS + 1] else -1
    if to_move(config, state) != OVER:
        won = 0
    elif line & 3 == 0b10:  # a bet, then a fold
        won = 1 if line == 2 * _BET else -1
    elif line & 1:
        won *= 2
    totals[0], totals[1] = won, -won


@compiled
def rate_moves(config: Ints, state: Ints, moves: Ints, ratings: Floats) -> None:
    """Bets and calls with the king, and calls with the queen."""
    card, is_facing_bet = state[CARDS + to_move(config, state)], state[LINE] in (_BET, _CHECK_BET)
    for index in range(len(moves)):
        ratings[index] = moves[index] == (card + is_facing_bet >= 2)


@compiled
def observe(config: Ints, state: Ints, seat: int, seen: Floats) -> None:
    """One-hot: the seat's card (3), the moves so far (12), and the seat (2)."""
    seen[state[CARDS + seat]] = state[DEALT] > seat
    seen[3 + state[LINE]] = seen[15 + seat] = 1


class KuhnPoker(CardGame[Ints], CompiledGame):
    name = "kuhn_poker"
    notation_help = "check, bet, call or fold. The cards are J, Q and K."
    deck = ("J", "Q", "K")
    hand_size = 1
    action_count = 2
    always_legal = True
    return_range = (-2.0, 2.0)
    observation_shape = (17,)
    rules = Rules(
        to_move, legal_moves, apply, returns, rate_moves=rate_moves, observe=observe, redeal=redeal
    )

    def start(self) -> Ints:
        return np.array([0, 0, 0, 0, _START], np.int64)

    def action_name(self, state: Ints, move: int) -> str:
        return (("fold", "call") if state[LINE] in (_BET, _CHECK_BET) else ("check", "bet"))[move]

    def diagram(self, state: Ints) -> str:
        cards = state[CARDS : CARDS + state[DEALT]]
        return "\n".join(f"seat {seat}: {self.deck[card]}" for seat, card in enumerate(cards))
