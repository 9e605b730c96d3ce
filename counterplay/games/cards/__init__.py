"""Games with secrets: what a seat has seen, and the deals that fit it."""

from counterplay.games.cards.card_game import CardGame
from counterplay.games.cards.dealer import Dealer
from counterplay.games.cards.sight import UNSEEN, Event, Sight, bad_view, unfinished_view
from counterplay.games.cards.view import View, sample_world

__all__ = [
    "UNSEEN",
    "CardGame",
    "Dealer",
    "Event",
    "Sight",
    "View",
    "bad_view",
    "sample_world",
    "unfinished_view",
]
