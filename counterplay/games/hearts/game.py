"""Hearts' options, and what each seat sees of the passes and the tricks."""

from functools import lru_cache
from itertools import chain, takewhile
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from counterplay.errors import quote
from counterplay.games.cards import (
    UNSEEN,
    CardGame,
    Dealer,
    Event,
    Sight,
    bad_view,
    unfinished_view,
)
from counterplay.games.cards.standard import RANKS, STANDARD_DECK, SUITS
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.game import CHANCE
from counterplay.games.hearts import habits, inference, knowledge, rules
from counterplay.games.hearts.rules import HANDS, PASSED, PLAYS, POINTS, TRICK, TURN
from counterplay.games.position import Position
from counterplay.games.rules import Rules
from counterplay.jit import Ints
from counterplay.specs import bad_option, parse_options

_STEPS = {"none": 0, "left": 1, "across": 2, "right": 3}
_PASSES, _EXCHANGE = 12, 15  # events: the passes, and with the three cards received
_FIRST_LEAD = STANDARD_DECK.index("2C")
_RECEIVED_NEXT = "the three cards received come after the passes, as deal:CARD"


class _Story(NamedTuple):
    """A sight taken apart, in card numbers."""

    passed: list[int]
    received: list[int]
    plays: list[tuple[int, int]]  # seat and card
    is_passing: bool


class Hearts(CardGame[Ints], CompiledGame):
    name = "hearts"
    notation_help = "A card, such as 2C, TD or QS. Each seat first passes three, one move each."
    fixed_notation = True
    deck = STANDARD_DECK
    hand_size = 13
    seat_count = 4
    action_count = 52
    return_range = (0.0, 26.0)
    observation_shape = (12, 52)
    rules = Rules(
        rules.to_move,
        rules.legal_moves,
        rules.apply,
        rules.returns,
        rate_moves=knowledge.rate_moves,
        observe=rules.observe,
        random_move=rules.random_move,
        informed_move=knowledge.informed_move,
        redeal=knowledge.redeal,
        sees=rules.sees,
    )
    # A young node tries every card, which is a worse guess at the others' play than a playout is.
    search_defaults = MappingProxyType({"exploration": 0.4, "expand": 1000})

    def __init__(self, direction: str = "left") -> None:
        if direction.lower() not in _STEPS:
            raise bad_option(
                f"hearts: pass must be left, right, across or none, not {quote(direction)}"
            )
        self._step = _STEPS[direction.lower()]
        self.config = np.append(self._step, habits.read_tables())
        setattr(self, "pass", direction.lower())

    # `pass` is a keyword, so it cannot be the constructor's own name for the option.

    @classmethod
    def option_defaults(cls) -> dict[str, Any]:
        return {"pass": "left"}

    @classmethod
    def parse_options(cls, text: str) -> dict[str, Any]:
        return {"direction": parse_options(cls.name, text, {"pass": str}).get("pass", "left")}

    def start(self) -> Ints:
        state = np.zeros(rules.STATE_SIZE, np.int64)
        state[TURN], state[PLAYS] = CHANCE, -_PASSES if self._step else 0
        return state

    def sees(self, state: Ints, seat: int) -> bool:
        return rules.sees(self.config, state, seat)

    def tell(self, state: Ints, move: int, seat: int) -> list[Event]:
        events = super().tell(state, move, seat)
        if state[PLAYS] == -1:  # the last pass, after which each seat picks up its three cards
            giver = (seat - self._step) % 4
            received = _cards(state[PASSED + giver] | (giver == 3) << move)
            events += [Event(CHANCE, self.deck[card]) for card in received]
        return events

    def tidy(self, sight: Sight) -> Sight:
        """The cards received may come in any order, or be named in their giver's passes."""
        if not self._step:
            return sight
        passes, rest = list(sight.events[:_PASSES]), sight.events[_PASSES:]
        arrived = list(takewhile(lambda event: event.actor == CHANCE, rest[:3]))
        rest, giver = rest[len(arrived) :], (sight.seat - self._step) % 4
        given = passes[3 * giver : 3 * giver + 3]
        if given and all(event.actor == giver and event.name != UNSEEN for event in given):
            named = self.numbers_of([*sight.hand, *(event.name for event in given)])[13:]
            passes[3 * giver : 3 * giver + 3] = (Event(giver, UNSEEN) for _ in given)
            if len(passes) < _PASSES:
                self._read(sight._replace(events=tuple(passes)))  # any other fault comes first
                raise unfinished_view(f"{given[0]} is not seen until all four seats have passed")
            if not {*self.numbers_of(event.name for event in arrived)} <= {*named}:
                raise bad_view(f"seat {giver} passed other cards")
            arrived = given
        cards = sorted(self.numbers_of(event.name for event in arrived))
        deals = (Event(CHANCE, self.deck[card]) for card in cards)
        return sight._replace(events=(*passes, *deals, *rest))

    def track(self, sight: Sight, dealer: Dealer) -> None:
        story = self._read(sight)
        if story.plays and story.plays[0][1] != _FIRST_LEAD:
            raise bad_view("the first trick is led with 2C")
        if not story.is_passing:
            inference.rule_out_by_play(story.plays, dealer)
            receiver = (sight.seat + self._step) % 4
            for seat, card in story.plays:
                if card in story.passed and seat != receiver:
                    raise bad_view(f"{self.deck[card]} was passed to seat {receiver}")
            dealer.give(receiver, story.passed)

    def knows_turn(self, sight: Sight) -> bool:
        """All but the first lead, which falls to whoever holds 2C."""
        return len(sight.events) != _EXCHANGE * bool(self._step)

    def true_hands(self, position: Position, sight: Sight) -> list[list[str]]:
        state = position.state
        hands = state[HANDS : HANDS + 4] | state[PASSED : PASSED + 4] * (state[PLAYS] < 0)
        return [[self.deck[card] for card in _cards(hand)] for hand in hands]

    def weigh_by_play(self, sight: Sight, dealer: Dealer) -> None:
        inference.weigh_by_play(self._read(sight).plays, dealer)

    def history(self, sight: Sight, hands: list[list[int]]) -> list[str]:
        story, me = self._read(sight), sight.seat
        held = [hands[s] + [card for seat, card in story.plays if seat == s] for s in range(4)]
        passes: list[list[int]] = [[] for _ in range(4)]
        for giver in range(4 if self._step else 0):
            # An unseen pass can be any three cards of the hand that they were in at the time.
            passes[giver] = held[giver if story.is_passing else (giver + self._step) % 4][:3]
        if self._step and not story.is_passing:
            passes[(me - self._step) % 4] = story.received
        passes[me] = story.passed
        for seat in range(0 if story.is_passing else 4):
            kept = [card for card in held[seat] if card not in passes[(seat - self._step) % 4]]
            held[seat] = kept + passes[seat]
        held[me] = self.numbers_of(sight.hand)
        first = self.dealt_in_turn([[self.deck[card] for card in hand] for hand in held])
        later = [*chain(*passes)][: len(sight.events)] + [card for _, card in story.plays]
        return first + [self.deck[card] for card in later]

    def unseen(self, sight: Sight) -> Dealer:
        story, me = self._read(sight), sight.seat
        others = [card for seat, card in story.plays if seat != me]
        kept = set(self.numbers_of(sight.hand)) - (set() if story.is_passing else set(story.passed))
        seen = self.numbers_of(self.deck[card] for card in [*kept, *story.received, *others])
        sizes = [13 - sum(seat == other for seat, _ in story.plays) for other in range(4)]
        sizes[me] = 0
        return Dealer(set(range(52)) - set(seen), [*sizes, 0])

    @lru_cache(maxsize=16)  # noqa: B019 (each move asks several times, and the game lasts anyway)
    def _read(self, sight: Sight) -> _Story:
        passes = sight.events[: _PASSES * bool(self._step)]
        exchange = sight.events[len(passes) : _EXCHANGE * bool(self._step)]
        for index, event in enumerate(passes):
            if event.actor != index // 3:
                raise bad_view(f"seat {index // 3} is to pass")
            if (event.name == UNSEEN) == (event.actor == sight.seat):
                raise bad_view(f"seat {sight.seat} sees its own passes, and others as {UNSEEN}")
        if any(event.actor != CHANCE for event in exchange):
            raise bad_view(_RECEIVED_NEXT)
        own = [event.name for event in passes if event.actor == sight.seat]
        if strays := set(own) - set(sight.hand):
            raise bad_view(f"{quote(min(strays))} is not in the hand")
        received = self.numbers_of([*sight.hand, *(event.name for event in exchange)])[13:]
        passed = self.numbers_of(own)
        if len(passes) == _PASSES and len(exchange) < 3:
            raise unfinished_view(_RECEIVED_NEXT)
        plays = sight.events[len(passes) + len(exchange) :]
        if any(event.actor == CHANCE for event in plays):
            raise bad_view("no card is dealt here")
        if any(event.name == UNSEEN for event in plays):
            raise bad_view("every seat sees this card, so it must be named")
        cards = self.numbers_of(event.name for event in plays)
        story = [(event.actor, card) for event, card in zip(plays, cards, strict=True)]
        return _Story(passed, received, story, bool(self._step) and not exchange)

    def diagram(self, state: Ints) -> str:
        hands = (_by_suit(_cards(state[HANDS + seat])) for seat in range(4))
        lines = [f"seat {s}, {state[POINTS + s]:>2} points: {hand}" for s, hand in enumerate(hands)]
        return "\n".join([*lines, "table: " + " ".join(self.deck[c] for c in _cards(state[TRICK]))])

    def view_diagram(self, state: Ints, sight: Sight) -> str:
        story = self._read(sight)
        shown = [f"{seat}:{self.deck[card]}" for seat, card in story.plays]
        current = len(shown) - len(shown) % 4
        parts = {
            "points": " ".join(f"{seat}:{state[POINTS + seat]}" for seat in range(4)),
            f"passed {getattr(self, 'pass')}": " ".join(self.deck[card] for card in story.passed),
            "received": " ".join(self.deck[card] for card in story.received),
            "last trick": " ".join(shown[max(0, current - 4) : current]),
            "table": " ".join(shown[current:]),
            "to pass": str(3 - len(story.passed) or "") * story.is_passing,
            "hand": _by_suit(_cards(state[HANDS + sight.seat])),
        }
        return "\n".join(f"{label:>13}: {text}" for label, text in parts.items() if text)


def _cards(bits: int) -> list[int]:
    return [card for card in range(52) if bits >> card & 1]


def _by_suit(cards: list[int]) -> str:
    suits = (
        " ".join(RANKS[c // 4] + SUITS[suit] for c in cards if c % 4 == suit) for suit in range(4)
    )
    return "   ".join(filter(None, suits))
