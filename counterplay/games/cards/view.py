"""A position as one seat knows it."""

import random
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self, TypeVar

from counterplay.errors import InvalidInputError, quote
from counterplay.games.cards.card_game import CardGame
from counterplay.games.cards.sight import UNSEEN, Event, Sight, bad_view
from counterplay.games.checked import checked_apply
from counterplay.games.game import CHANCE, OVER, normalise
from counterplay.games.position import Position

Fact = TypeVar("Fact")

MOST_EVENTS = 1000
# A sight may be whole only after a few events, such as three cards that arrive together.
_LONGEST_RUN = 4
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
        world, self.sight = _replay_fitting(game, sight, random.Random(0))
        super().__init__(game, world.state, "", world.moves)

    @classmethod
    def of(cls, position: Position, seat: int) -> Self:
        assert isinstance(position.game, CardGame)
        return cls(position.game, sight_of(position, seat))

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
        rng, answer = random.Random(1), question(self)
        worlds = (sample_world(self.game, self.sight, rng) for _ in range(_WORLDS_COMPARED))
        return answer if all(question(world) == answer for world in worlds) else None

    def require_decision(self) -> None:
        super().require_decision()
        if self.seat != self.sight.seat:
            last = f"after {self.sight.events[-1]}" if self.sight.events else "at the start"
            raise InvalidInputError(
                "NOT_YOUR_TURN", f"it is not the turn of seat {self.sight.seat} {last}"
            )


def sight_of(position: Position, seat: int) -> Sight:
    game = position.game
    assert isinstance(game, CardGame)
    state, events = game.start(), []
    for ply, move in enumerate(position.moves):
        if ply >= game.deal_length:
            events += game.tell(state, move, seat)
        checked_apply(game, state, move)
    return Sight(seat, game.hand_of(position.moves, seat), tuple(events))


def sample_world(game: CardGame[Any], sight: Sight, rng: random.Random) -> Position:
    """A whole game that looks like `sight`, checked by playing it through the rules."""
    return _replay_fitting(game, sight, rng)[0]


def _replay_fitting(
    game: CardGame[Any], sight: Sight, rng: random.Random
) -> tuple[Position, Sight]:
    """Also gives the sight in the game's own spelling."""
    names = game.history(sight, game.dealer(sight).deal(rng))
    state, moves = game.start(), []
    told: list[Event] = []
    for ply, name in enumerate(names):
        due = (
            sight.events[len(told)]
            if game.deal_length <= ply and len(told) < len(sight.events)
            else None
        )
        move = _fitting_move(game, state, name, due)
        if ply >= game.deal_length:
            told += game.tell(state, move, sight.seat)
        checked_apply(game, state, move)
        moves.append(move)
    if game.hand_of(moves, sight.seat) != sight.hand:
        raise bad_view("the sampled deal has another hand")
    for index in range(max(len(told), len(sight.events))):
        ours, theirs = (_at(events, index) for events in (told, sight.events))
        if normalise(ours) != normalise(theirs):
            raise bad_view(f"seat {sight.seat} would see {ours} here, not {theirs}")
    return Position(game, state, "", tuple(moves)), sight._replace(events=tuple(told))


def _at(events: Sequence[Event], index: int) -> str:
    return str(events[index]) if index < len(events) else "nothing more"


def _fitting_move(game: CardGame[Any], state: Any, name: str, due: Event | None) -> int:
    actor = game.to_move(state)
    if actor == OVER:
        raise bad_view("the game is already over")
    if due and due.actor != actor:
        raise bad_view("a card is dealt next" if actor == CHANCE else f"seat {actor} is to move")
    if name == UNSEEN:
        raise bad_view("every seat sees this move, so it must be named")
    move = game.parse_move(state, name)
    if move not in game.legal_moves(state):
        raise bad_view(f"{quote(name)} is not legal here")
    return move


def _read_hand(game: CardGame[Any], setup: str) -> tuple[str, ...]:
    names = setup.replace(",", " ").split()
    try:
        if len(names) != game.hand_size:
            raise bad_view(
                f"give the hand as first dealt: {game.hand_size} cards, not {len(names)}"
            )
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
    sound = 0
    failures: list[InvalidInputError] = []
    for length in range(1, len(sight.events) + 1):
        try:
            View(game, game.tidy(sight._replace(events=sight.events[:length])))
            sound, failures = length, []
        except InvalidInputError as error:
            failures.append(error)
            if len(failures) > _LONGEST_RUN:
                break
    if not failures:
        return bad_view(f"setup: {whole}")
    # While a run is only unfinished, the fault lies further on.
    offset = next((i for i, e in enumerate(failures) if "nothing more" not in e.message), -1)
    index = sound + offset % len(failures)
    return bad_view(f"events[{index}]: {quote(str(sight.events[index]))}: {failures[offset]}")
