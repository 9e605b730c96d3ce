"""Reading a view: its spellings, and the event that each refusal names."""

import random
import re

import pytest

from counterplay.errors import InvalidInputError
from counterplay.games import load_game
from counterplay.games.cards import View
from tests.cards.tables import HAND, TRUMPS, as_request, random_position

PASSES = "0:QS 0:AH 0:KD 1:? 1:? 1:? 2:? 2:? 2:?"
UNNAMED, NAMED = f"{PASSES} 3:? 3:? 3:?", f"{PASSES} 3:4D 3:9S 3:AC"
RECEIVED = "deal:AC deal:4D deal:9S"
NO_PASS = "hearts:pass=none"

IMPOSSIBLE = [
    (NO_PASS, "2C 5C", "", "setup: .*13 cards, not 2"),
    (NO_PASS, HAND.replace("5C", "2c"), "", "setup: the card 2C appears twice"),
    (NO_PASS, HAND.replace("5C", "1X"), "", "setup: '1x' is not a card"),
    (NO_PASS, HAND, "0:2C 4:3C", "events[1]: .*SEAT:MOVE"),
    (NO_PASS, HAND, "0:5C", "events[0]: .*led with 2C"),
    (NO_PASS, HAND, "0:2C 1:5C 2:3C", "events[1]: .*5C appears twice"),
    (NO_PASS, HAND, "0:2C 2:3C 3:4C", "events[1]: .*seat 1 is to move"),
    (NO_PASS, HAND, "0:2C 1:?", "events[1]: .*must be named"),
    (NO_PASS, HAND, "0:2C 1:AD 2:3C 3:4C 3:6C 0:5C 1:7C 2:8C", "events[6]: .*a revoke"),
    (NO_PASS, HAND, "0:2C 1:3C 2:4C 3:AC 3:6C 0:3D", "events[5]: .*legal moves: 5C 9C QC"),
    ("hearts", HAND, "0:QS 0:AS 0:KD", "events[1]: .*not in the hand"),
    ("hearts", HAND, "0:QS 0:AH 0:KD 1:3C", "events[3]: .*others as"),
    ("hearts", HAND, UNNAMED, "events[11]: .*cards received"),
    ("hearts", HAND, f"{UNNAMED} 0:2C", "events[12]: .*cards received"),
    ("hearts", HAND, f"{UNNAMED} deal:QS deal:4D deal:9S", "events[12]: .*QS appears twice"),
    ("hearts", HAND, f"{PASSES} 3:4D", "events[9]: .*not seen until"),
    ("hearts", HAND, f"{NAMED} deal:AC deal:5D deal:9S", "events[13]: .*passed other cards"),
    ("hearts", HAND, f"{NAMED} 0:2C 1:3C 2:KD 3:4C", "events[14]: .*KD was passed to seat 1"),
    ("kuhn_poker", "K", "0:bet 1:check", "events[1]: .*legal moves: fold call"),
    ("kuhn_poker", "K", "0:bet 1:call 0:bet", "events[2]: .*already over"),
    ("kuhn_poker", "K", "0:bet " * 1001, "events: .*limit"),
    ("leduc_poker", "K", "0:check 1:check 0:check", "events[2]: .*a card is dealt next"),
    (TRUMPS, "9C TC JC QD KD AH AS", "deal:9H 0:9C 1:9D 2:QC 2:KC 0:TC 1:AC", "events[6]: .*1:9D"),
]


@pytest.mark.parametrize(("game", "hand", "events", "message"), IMPOSSIBLE, ids=lambda t: t[-30:])
def test_an_impossible_view_names_its_fault(game, hand, events, message):
    with pytest.raises(InvalidInputError, match="^" + message.replace("[", r"\[")):
        View.read(load_game(game), 0, hand, events.split())


def test_every_spelling_of_the_cards_received_is_one_sight():
    spellings = (f"{UNNAMED} {RECEIVED}", NAMED, f"{NAMED} {RECEIVED}".lower())
    hand = HAND.replace("TS", "10s")
    sights = {View.read(load_game("hearts"), 0, hand, each.split()).sight for each in spellings}
    assert len(sights) == 1


@pytest.mark.parametrize("spec", ["hearts:pass=right", TRUMPS])
def test_a_changed_event_is_never_blamed_on_an_earlier_one(spec):
    rng, refused = random.Random(0), 0
    for seed in range(40):
        here = random_position(spec, 8 if spec == TRUMPS else 35, seed)
        asked, game = as_request(here), here.game
        events = asked["moves"]
        changed = rng.randrange(len(events))
        events[changed] = f"{rng.choice(['deal', 0, 1, 2])}:{rng.choice([*game.deck, '?', 'x'])}"
        try:
            View.read(game, asked["seat"], asked["setup"], events)
        except InvalidInputError as error:
            blamed = int(re.match(r"events\[(\d+)", error.message)[1])
        else:
            continue
        assert blamed >= changed
        refused += 1
    assert refused > 30


@pytest.mark.parametrize("hand", ["J", "Q", "K"])
def test_a_stand_in_keeps_its_own_copy_of_a_card_from_the_dealer(hand):
    view = View.read(load_game("leduc_poker"), 1, hand, ["0:check"])
    assert view.moves[1] not in view.game.dealer(view.sight).cards
