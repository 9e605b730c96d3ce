"""What one seat has seen, as plain text."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple, Self

from counterplay.errors import InvalidInputError, quote
from counterplay.games.game import CHANCE, normalise

UNSEEN = "?"


class Event(NamedTuple):
    actor: int  # a seat, or CHANCE for a card that is dealt
    name: str  # the move's notation, or UNSEEN

    def __str__(self) -> str:
        return f"{'deal' if self.actor == CHANCE else self.actor}:{self.name}"

    @classmethod
    def parse(cls, text: str, seat_count: int) -> Self:
        actor, _, name = text.partition(":")
        if (seat := _actors(seat_count).get(normalise(actor))) is None or not name.strip():
            raise bad_view(
                f"{quote(text)} is not SEAT:MOVE, with a seat from 0 to {seat_count - 1}, "
                "nor deal:CARD"
            )
        return cls(seat, name.strip())


@cache
def _actors(seat_count: int) -> dict[str, int]:
    return {"deal": CHANCE} | {str(seat): seat for seat in range(seat_count)}


class Sight(NamedTuple):
    """All that a seat knows. Two deals that look alike to it have equal sights."""

    seat: int
    hand: tuple[str, ...]  # as first dealt, in the deck's order
    events: tuple[Event, ...]  # since the deal, oldest first

    def names_by(self, actor: int) -> list[str]:
        """What `actor` has been seen to play, or chance to deal."""
        return _seen(event for event in self.events if event.actor == actor)


def _seen(events: Iterable[Event]) -> list[str]:
    return [event.name for event in events if event.name != UNSEEN]


def bad_view(message: str) -> InvalidInputError:
    return InvalidInputError("BAD_VIEW", message)


class OtherSightError(InvalidInputError):
    """The moves are legal, but the seat would have been told something else."""


class UnfinishedViewError(OtherSightError):
    """Sound so far, but it stops among events that arrive together."""


def unfinished_view(message: str) -> InvalidInputError:
    return UnfinishedViewError("BAD_VIEW", message)
