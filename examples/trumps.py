"""Trumps: a trick-taking game for three, in plain Python.

Each seat gets seven of 24 cards. One more is turned up to name trumps, and two stay unseen.
Seat 0 leads. Follow suit if you can. The highest trump, or else the highest card of the suit led,
takes the trick and leads the next. Each trick is worth a point.

counterplay play examples/trumps.py
"""

from dataclasses import dataclass, field

import numpy as np

from counterplay.games import CHANCE, OVER
from counterplay.games.cards import CardGame, Dealer, Sight

DECK = [rank + suit for suit in "CDHS" for rank in "9TJQKA"]
SEATS, HAND, RANKS = 3, 7, 6


def suit(card: int) -> int:
    return card // RANKS


@dataclass
class Table:
    hands: list[set[int]] = field(default_factory=lambda: [set() for _ in range(SEATS)])
    turn: int = CHANCE
    trumps: int = -1
    trick: list[int] = field(default_factory=list)
    won: list[int] = field(default_factory=lambda: [0] * SEATS)

    def best(self) -> int:
        """The card that is winning the trick."""
        led = suit(self.trick[0])
        return max(self.trick, key=lambda c: (suit(c) == self.trumps, suit(c) == led, c))


class _Tricks(CardGame):
    """What the seats can infer, which holds however the state is laid out."""

    deck = DECK
    hand_size = HAND
    seat_count = SEATS
    action_count = len(DECK)
    return_range = (0, HAND)
    notation_help = "A card, such as 9C, TD or AS."

    def track(self, sight: Sight, dealer: Dealer) -> None:
        """A seat that did not follow suit has none of it."""
        plays = [event for event in sight.events if event.actor != CHANCE]
        cards = self.numbers_of(play.name for play in plays)
        for index, play in enumerate(plays):
            led = suit(cards[index - index % SEATS])
            if suit(cards[index]) != led:
                dealer.rule_out(play.actor, range(led * RANKS, (led + 1) * RANKS))


class Trumps(_Tricks):
    def start(self) -> Table:
        return Table()

    def to_move(self, state: Table) -> int:
        return state.turn

    def legal_moves(self, state: Table) -> list[int]:
        if state.turn == CHANCE:
            return sorted(set(range(len(DECK))).difference(*state.hands))
        hand = sorted(state.hands[state.turn])
        return [card for card in hand if state.trick and suit(card) == suit(state.trick[0])] or hand

    def apply(self, state: Table, move: int) -> None:
        if state.turn != CHANCE:
            self._play(state, move)
        elif (dealt := sum(map(len, state.hands))) < SEATS * HAND:
            state.hands[dealt % SEATS].add(move)
        else:
            state.trumps, state.turn = suit(move), 0

    def _play(self, state: Table, card: int) -> None:
        state.hands[state.turn].remove(card)
        state.trick.append(card)
        state.turn = (state.turn + 1) % SEATS
        if len(state.trick) == SEATS:
            winner = (state.turn + state.trick.index(state.best())) % SEATS
            state.won[winner] += 1
            state.trick, state.turn = [], winner if state.hands[winner] else OVER

    def returns(self, state: Table) -> list[int]:
        return state.won[:] if state.turn == OVER else [0] * SEATS

    def copy(self, state: Table) -> Table:
        hands = [set(hand) for hand in state.hands]
        return Table(hands, state.turn, state.trumps, state.trick[:], state.won[:])

    def observe(self, state: Table, seat: int) -> np.ndarray:
        """For a learner: the seat's hand, the trumps, and the suit led and best card so far."""
        seen = np.zeros((4, len(DECK)), np.float32)
        seen[0, list(state.hands[seat])] = 1
        seen[1] = [suit(card) == state.trumps for card in range(len(DECK))]
        if state.trick:
            seen[2] = [suit(card) == suit(state.trick[0]) for card in range(len(DECK))]
            seen[3, state.best()] = 1
        return seen

    def diagram(self, state: Table) -> str:
        return "\n".join(self._line(state, seat) for seat in range(SEATS))

    def view_diagram(self, state: Table, sight: Sight) -> str:
        turned, table = " ".join(sight.names_by(CHANCE)), " ".join(DECK[c] for c in state.trick)
        return f"turned up: {turned}\ntable: {table}\n{self._line(state, sight.seat)}"

    def _line(self, state: Table, seat: int) -> str:
        hand = " ".join(DECK[card] for card in sorted(state.hands[seat]))
        return f"seat {seat}, {state.won[seat]} won: {hand}"
