"""The base of games with secrets."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

from counterplay.errors import UnsupportedError, quote
from counterplay.games.cards.dealer import Dealer
from counterplay.games.cards.sight import UNSEEN, Event, Sight, bad_view
from counterplay.games.checked import RulesError
from counterplay.games.game import CHANCE, Game, State, normalise
from counterplay.games.position import Position


class CardGame(Game[State]):
    """Chance begins by dealing `hand_size` cards to each seat, one at a time, from seat 0.

    A card's number is its place in `deck`, and is the outcome by which chance deals it. A move with
    a card's name plays that card from the mover's hand. Each seat sees only its own first cards;
    `sees` says what it sees of the rest.
    """

    hidden_information = True
    deck: Sequence[str]  # each card's name; equal cards share one
    hand_size: int

    def sees(self, state: State, seat: int) -> bool:
        """Whether `seat` sees the move, or the card from chance, that comes next after the deal."""
        return True

    def track(self, sight: Sight, dealer: Dealer) -> None:
        """Tells `dealer` all that the play has revealed, such as the suits that a seat lacks."""

    def unseen(self, sight: Sight) -> Dealer:
        """The cards that the seat has not seen, and how many of them each holder has."""
        seen = [*sight.hand, *self.cards_among(sight.names_by(CHANCE))]
        sizes = [0] * self.seat_count
        for seat in set(range(self.seat_count)) - {sight.seat}:
            played = self.cards_among(sight.names_by(seat))
            seen, sizes[seat] = seen + played, self.hand_size - len(played)
        cards = set(range(len(self.deck))) - set(self.numbers_of(seen))
        return Dealer(cards, [*sizes, len(cards) - sum(sizes)])

    def weigh_by_play(self, sight: Sight, dealer: Dealer) -> None:
        """Calls `dealer.weigh` where the others' choices make a card more or less likely."""

    def history(self, sight: Sight, hands: list[list[int]]) -> Sequence[str]:
        """The notation of every move, the deal's too, if the unseen cards lie as in `hands`.

        A game with moves or draws that some seat does not see must fill those in here.
        """
        first = [
            [self.deck[card] for card in hands[seat]] + self.cards_among(sight.names_by(seat))
            for seat in range(self.seat_count)
        ]
        first[sight.seat] = list(sight.hand)
        return [*self.dealt_in_turn(first), *(event.name for event in sight.events)]

    def true_hands(self, position: Position, sight: Sight) -> list[list[str]]:
        """What each other seat really has of the unseen cards. Only `check-game` asks."""
        dealt = (Counter(self.hand_of(position.moves, seat)) for seat in range(self.seat_count))
        held = (cards - Counter(sight.names_by(seat)) for seat, cards in enumerate(dealt))
        return [[*cards.elements()] for cards in held]

    def knows_turn(self, sight: Sight) -> bool:
        """True if who is next cannot depend on unseen cards, which spares comparing deals."""
        return False

    def tell(self, state: State, move: int, seat: int) -> list[Event]:
        """What `seat` learns from a move that comes after the deal."""
        actor = self.to_move(state)
        if not self.sees(state, seat):
            return [Event(actor, UNSEEN)]
        return [Event(actor, self.deck[move] if actor == CHANCE else self.move_name(state, move))]

    def tidy(self, sight: Sight) -> Sight:
        """Turns any other accepted spelling of a sight into the one that `tell` gives."""
        return sight

    def action_name(self, state: State, move: int) -> str:
        """The notation of a seat's move. By default, moves are cards."""
        if move >= len(self.deck):
            raise RulesError(f"{self.name}: move {move} is not a card; define action_name", "moves")
        return self.deck[move]

    def view_diagram(self, state: State, sight: Sight) -> str:
        """A picture for the seat's player. The unseen cards in `state` are only a stand-in."""
        held = Counter(sight.hand) - Counter(sight.names_by(sight.seat))
        events = " ".join(map(str, sight.events)) or "nothing"
        return f"Seen: {events}\nSeat {sight.seat} holds: {' '.join(held.elements())}"

    # What follows serves the above.

    def dealer(self, sight: Sight, mode: str = "track") -> Dealer:
        """With mode "ignore" it knows hand sizes alone, and with "weigh" it also reads the play."""
        dealer = self.unseen(sight)
        if mode != "ignore":
            self.track(sight, dealer)
        if mode == "weigh":
            self.weigh_by_play(sight, dealer)
        return dealer

    def view_for(self, position: Position, seat: int) -> Position:
        from counterplay.games.cards.view import View  # which is built on this class

        return position if isinstance(position, View) else View.of(position, seat)

    @property
    def deal_length(self) -> int:
        return self.hand_size * self.seat_count

    @cached_property
    def most_moves(self) -> int:
        return max(self.action_count, self.outcome_count, len(self.deck))

    @cached_property
    def _copies(self) -> dict[str, list[int]]:
        copies = defaultdict(list)
        for card, name in enumerate(self.deck):
            copies[normalise(name)].append(card)
        return dict(copies) | {name: copies[normalise(name)] for name in self.deck}

    def _named(self, text: str) -> list[int]:
        """The cards of this name. Nearly always it is spelt as in the deck, which is quicker."""
        return self._copies.get(text) or self._copies.get(normalise(text), [])

    def spelling(self, text: str) -> str:
        """The deck's own name for a card, or else the text in lower case."""
        copies = self._named(text) or self._named(normalise(text).replace("10", "t"))
        return self.deck[copies[0]] if copies else normalise(text)

    def cards_among(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if self._named(name)]

    def numbers_of(self, names: Iterable[str]) -> list[int]:
        """A different card for each name."""
        numbers: dict[int, None] = {}
        for name in names:
            if not (copies := self._named(name)):
                raise bad_view(f"{quote(name)} is not a card")
            for card in copies:
                if card not in numbers:
                    numbers[card] = None
                    break
            else:
                times = "twice" if len(copies) == 1 else f"more than {len(copies)} times"
                raise bad_view(f"the card {name} appears {times}")
        return list(numbers)

    def copies_of(self, card: int) -> list[int]:
        """All the cards with this one's name."""
        return self._copies[self.deck[card]]

    def redealt(self, sight: Sight, hands: list[list[int]]) -> State:
        """The state if the unseen cards lie as in `hands`, which may contradict the play."""
        try:
            return self._replay(self.history(sight, hands))
        except Exception as error:
            dealer = self.dealer(sight)
            if all(dealer.allows(at, card) for at, hand in enumerate(hands) for card in hand):
                raise
            raise UnsupportedError(
                "CANNOT_IGNORE",
                f"the rules of {self.name} cannot replay a deal that contradicts the play; "
                "use unseen=track",
            ) from error

    def _replay(self, names: Iterable[str]) -> State:
        state = self.start()
        for name in names:
            if (move := self.parse_move(state, name)) < 0:
                raise RulesError(f"{self.name}: a sampled deal leaves no move {name!r}", "sampler")
            self.apply(state, move)
        return state

    def hand_of(self, moves: Sequence[int], seat: int) -> tuple[str, ...]:
        """What the first of `moves` dealt to `seat`, in the deck's order."""
        names = (self.deck[card] for card in moves[seat : self.deal_length : self.seat_count])
        return tuple(sorted(names, key=self.deck.index))

    @staticmethod
    def dealt_in_turn(hands: Sequence[Sequence[str]]) -> list[str]:
        return list(chain(*zip(*hands, strict=True)))

    def move_name(self, state: State, move: int) -> str:
        if self.to_move(state) != CHANCE:
            return self.action_name(state, move)
        # A prime tells equal cards apart, so that a record replays exactly.
        return self.deck[move] + "'" * self.copies_of(move).index(move)

    def parse_move(self, state: State, text: str) -> int:
        name, actor = self.spelling(text), self.to_move(state)
        copies = self._named(name)
        if actor == CHANCE and copies:
            legal = self.legal_moves(state) if len(copies) > 1 else copies
            return next((card for card in copies if card in legal), copies[0])
        # A move that is its card's number needs no search, and is found even where it is illegal.
        if (
            len(copies) == 1
            and copies[0] < self.action_count
            and self.move_name(state, copies[0]) == name
        ):
            return copies[0]
        for move in self.legal_moves(state):
            if normalise(self.move_name(state, move)) == normalise(name):
                return move
        return -1  # never legal
