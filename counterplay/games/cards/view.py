"""A position as one seat knows it."""

import random
from bisect import bisect_left
from collections.abc import Callable, Iterable
from typing import Any, Self, TypeVar

from counterplay.errors import InvalidInputError, quote
from counterplay.games.cards.card_game import CardGame
from counterplay.games.cards.sight import Event, Sight, UnfinishedViewError, bad_view
from counterplay.games.cards.stand_in import replay_fitting, sight_of
from counterplay.games.checked import RulesError
from counterplay.games.game import CHANCE, OVER
from counterplay.games.position import Position

Fact = TypeVar("Fact")

MOST_EVENTS = 1000
_WORLDS_COMPARED = 64


class View(Position):
    """What agents get in a game with secrets.

    Its `state` and `moves` are a stand-in: one deal that fits, made from the sight alone. So the
    usual questions work, and none of them can give away a card.
    """

    __slots__ = ("sight",)

    game: CardGame[Any]

    def __init__(self, game: CardGame[Any], sight: Sight) -> None:
        """Raises if no deal could look like this."""
        world, self.sight = replay_fitting(game, sight, game.dealer(sight).deal(random.Random(0)))
        super().__init__(game, world.state, "", world.moves)

    @classmethod
    def of(cls, position: Position, seat: int) -> Self:
        game = position.game
        assert isinstance(game, CardGame)
        try:
            return cls(game, sight_of(position, seat))
        except InvalidInputError as error:
            raise RulesError(
                f"{game.name}: no stand-in was found for a real game ({error}); run check-game",
                "sampler",
            ) from error

    @classmethod
    def read(cls, game: CardGame[Any], seat: int, setup: str, events: Iterable[str]) -> Self:
        """From a hand such as "2C 5C QS ..." and events such as "2:2C". Errors name the event."""
        if not 0 <= seat < game.seat_count:
            raise bad_view(f"seat: must be from 0 to {game.seat_count - 1}, not {seat}")
        sight = Sight(seat, _read_hand(game, setup), _read_events(game, list(events)))
        try:
            return cls(game, game.tidy(sight))
        except InvalidInputError as error:
            raise _blame(game, sight, error) from None

    @property
    def snapshot(self) -> str:
        return " ".join(self.sight.hand)

    @property
    def diagram(self) -> str:
        return self.game.view_diagram(self.state, self.sight)

    def after(self, move: int) -> Self:
        """The view after the seat's own move, or one that it sees."""
        world = Position(self.game, self.state, "", self.moves).after(move)
        return self.of(world, self.sight.seat)

    def certain(self, question: Callable[[Position], Fact]) -> Fact | None:
        """The answer if it is the same in many deals that fit, as a showdown's result is not."""
        rng, dealer, answer = random.Random(1), self.game.dealer(self.sight), question(self)
        deals = {
            repr(hands): hands for hands in (dealer.deal(rng) for _ in range(_WORLDS_COMPARED))
        }
        worlds = (replay_fitting(self.game, self.sight, hands)[0] for hands in deals.values())
        return answer if all(question(world) == answer for world in worlds) else None

    @property
    def known_seat(self) -> int | None:
        """`seat`, unless it depends on unseen cards."""
        if self.seat == self.sight.seat or self.game.knows_turn(self.sight):
            return self.seat
        return self.certain(lambda world: world.seat)

    def require_decision(self) -> None:
        if self.seat == self.sight.seat:
            return
        when = f"after {self.sight.events[-1]}" if self.sight.events else "at the start"
        if (seat := self.known_seat) == OVER:
            raise InvalidInputError("GAME_OVER", f"the game is over {when}")
        if seat == CHANCE:
            raise InvalidInputError(
                "CHANCE_TO_MOVE", f"a card is dealt {when}; add it as deal:CARD"
            )
        mover = "another seat" if seat is None else f"seat {seat}"
        raise InvalidInputError(
            "NOT_YOUR_TURN", f"{mover} is to move {when}, not seat {self.sight.seat}"
        )


def sample_world(game: CardGame[Any], sight: Sight, rng: random.Random) -> Position:
    """A whole game that looks like `sight`. Every deal that fits is equally likely."""
    return replay_fitting(game, sight, game.dealer(sight).deal(rng))[0]


def _read_hand(game: CardGame[Any], setup: str) -> tuple[str, ...]:
    names = setup.replace(",", " ").split()
    try:
        if len(names) != game.hand_size:
            wanted = f"{game.hand_size} card{'s' * (game.hand_size != 1)}"
            raise bad_view(f"give the hand as first dealt, which is {wanted}, not {len(names)}")
        cards = game.numbers_of(map(game.spelling, names))
        return tuple(sorted((game.deck[card] for card in cards), key=game.deck.index))
    except InvalidInputError as error:
        raise bad_view(f"setup: {error}") from None


def _read_events(game: CardGame[Any], texts: list[str]) -> tuple[Event, ...]:
    if len(texts) > MOST_EVENTS:
        raise bad_view(f"events: {len(texts):,} is above the limit of {MOST_EVENTS:,}")
    events = []
    for index, text in enumerate(texts):
        try:
            actor, name = Event.parse(text, game.seat_count)
        except InvalidInputError as error:
            raise bad_view(f"events[{index}]: {error}") from None
        events.append(Event(actor, game.spelling(name[:100])))
    return tuple(events)


def _blame(game: CardGame[Any], sight: Sight, whole: InvalidInputError) -> InvalidInputError:
    """The error for the event after the longest start that some deal could produce."""
    events = sight.events
    is_unfinished = isinstance(whole, UnfinishedViewError)
    faults = {
        len(events): bad_view(f"the view cannot end here: {whole}") if is_unfinished else whole
    }

    def is_faulty(length: int) -> bool:
        try:
            View(game, game.tidy(sight._replace(events=events[:length])))
        except UnfinishedViewError:
            pass
        except InvalidInputError as error:
            faults[length] = error
        return length in faults

    length = bisect_left(range(len(events)), True, key=is_faulty)
    where = f"events[{length - 1}]: {quote(str(events[length - 1]))}" if length else "setup"
    return bad_view(f"{where}: {faults[length]}")
