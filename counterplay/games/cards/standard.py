"""The 52-card pack. Card `4 * rank + suit` is also that bit of a hand."""

RANKS, SUITS = "23456789TJQKA", "CDHS"
CLUBS, DIAMONDS, HEARTS, SPADES = range(4)
STANDARD_DECK = tuple(rank + suit for rank in RANKS for suit in SUITS)
