"""A small Briscola for two, which shows cards drawn unseen from a stock.

Each seat holds three of 24 cards, and may play any. The higher club, or else the higher card of the
suit led, takes the trick. Its winner draws first, and leads. Most tricks wins.

counterplay play examples/briscola.py
"""

from dataclasses import dataclass

import numpy as np

from counterplay.games import CHANCE, OVER, Position
from counterplay.games.cards import UNSEEN, CardGame, Dealer, Sight

DECK = [rank + suit for suit in "CDHS" for rank in "9TJQKA"]
HAND, RANKS, CLUBS = 3, 6, 0


def names(cards: set[int]) -> list[str]:
    return [DECK[card] for card in sorted(cards)]


@dataclass
class Table:
    stock: set[int]
    hands: list[set[int]]
    owed: list[int]  # the seats that chance has yet to give a card, in order
    won: list[int]
    turn: int = 0
    led: int | None = None


class Briscola(CardGame):
    deck = DECK
    hand_size = HAND
    action_count = len(DECK)
    notation_help = "A card, such as 9C, TD or AS. Clubs are trumps."

    def start(self) -> Table:
        return Table(set(range(len(DECK))), [set(), set()], [0, 1] * HAND, [0, 0])

    def to_move(self, state: Table) -> int:
        if state.owed:
            return CHANCE
        return state.turn if state.hands[state.turn] else OVER

    def legal_moves(self, state: Table) -> list[int]:
        return sorted(state.stock if state.owed else state.hands[state.turn])

    def apply(self, state: Table, move: int) -> None:
        if state.owed:
            state.stock.remove(move)
            state.hands[state.owed.pop(0)].add(move)
            return
        state.hands[state.turn].remove(move)
        if state.led is None:
            state.led, state.turn = move, 1 - state.turn
            return
        follows = move // RANKS == state.led // RANKS
        if not (move > state.led if follows else move // RANKS == CLUBS):
            state.turn = 1 - state.turn
        state.won[state.turn] += 1
        state.led, state.owed = None, [state.turn, 1 - state.turn] if state.stock else []

    def returns(self, state: Table) -> list[int]:
        lead = int(np.sign(state.won[0] - state.won[1])) if self.to_move(state) == OVER else 0
        return [lead, -lead]

    # A seat sees its own draw as `deal:QS`, and the other's as `deal:?`.

    def sees(self, state: Table, seat: int) -> bool:
        return not state.owed or state.owed[0] == seat

    def unseen(self, sight: Sight) -> Dealer:
        other = 1 - sight.seat
        played = sight.names_by(other)
        seen = self.numbers_of([*sight.hand, *sight.names_by(CHANCE), *played])
        cards = set(range(len(DECK))) - set(seen)
        sizes = [0, 0]
        sizes[other] = HAND + sum(event.name == UNSEEN for event in sight.events) - len(played)
        return Dealer(cards, [*sizes, len(cards) - sizes[other]])

    def history(self, sight: Sight, hands: list[list[int]]) -> list[str]:
        """The other seat got its cards in the order that it played them, and then the rest."""
        other = 1 - sight.seat
        theirs = iter([*sight.names_by(other), *(DECK[card] for card in hands[other])])
        first = [sight.hand, sight.hand]
        first[other] = [next(theirs) for _ in range(HAND)]
        later = [next(theirs) if event.name == UNSEEN else event.name for event in sight.events]
        return [*self.dealt_in_turn(first), *later]

    def true_hands(self, position: Position, sight: Sight) -> list[list[str]]:
        return [names(hand) for hand in position.state.hands]

    def view_diagram(self, state: Table, sight: Sight) -> str:
        return (
            f"stock: {len(state.stock)}, tricks: {state.won[0]} to {state.won[1]}\n"
            f"led: {'nothing' if state.led is None else DECK[state.led]}\n"
            f"seat {sight.seat} holds: {' '.join(names(state.hands[sight.seat]))}"
        )

    # The rest is optional.

    def copy(self, state: Table) -> Table:
        hands = [set(hand) for hand in state.hands]
        return Table(set(state.stock), hands, state.owed[:], state.won[:], state.turn, state.led)

    def observe(self, state: Table, seat: int) -> np.ndarray:
        """The hand, the card led, and the cards unseen: the other's with the stock's."""
        rows = state.hands[seat], {state.led}, state.stock | state.hands[1 - seat]
        return np.array([card in row for row in rows for card in range(len(DECK))], np.float32)
