"""A user's card game: it plays, and `check-game` finds its leaks and its sampler's faults."""

import pytest

from counterplay.agents import Budget, load_agent
from counterplay.errors import InvalidInputError, UnsupportedError
from counterplay.games import Position, load_game
from counterplay.games.cards import View
from counterplay.games.checked import RulesError
from counterplay.games.checker import check_game
from tests.cards.tables import (
    BRISCOLA,
    COMPILED_TRUMPS,
    TRUMPS,
    random_position,
    write_compiled_trumps,
    write_trumps,
)

THEIRS = "min(state.hands[(state.turn + 1) % 3], default=0)"
STRICT = """
def apply(self, state, move):
    assert move in self.legal_moves(state)
    self.play(state, move)
"""
# The kind, a part of the message, and the members that cause it.
FAULTS = [
    ("leak", "view_diagram", "def view_diagram(self, state, sight): return self.diagram(state)"),
    ("leak", "observe", f"def observe(self, state, seat): return np.array([{THEIRS}])"),
    ("leak", "rate_moves", f"def rate_moves(self, state, moves): return [{THEIRS}] * len(moves)"),
    (
        "leak",
        "informed_move",
        f"def informed_move(s, state, rng): m = s.legal_moves(state); return m[{THEIRS} % len(m)]",
    ),
    (
        "leak",
        "legal_moves",
        "plain = legal_moves\n"
        f"def legal_moves(self, state): return self.plain(state)[:: {THEIRS} % 2 * 2 - 1]",
    ),
    (
        "leak",
        "tell differs",
        "def tell(self, state, move, seat):\n"
        f"    return [*super().tell(state, move, seat), Event(CHANCE, str({THEIRS}))]\n"
        "def history(self, sight, hands):\n"
        "    return super().history(sight._replace(events=sight.events[::2]), hands)",
    ),
    (
        "tell",
        "which this move does not play",
        "def tell(self, state, move, seat):\n"
        f"    return [*super().tell(state, move, seat), Event(CHANCE, DECK[{THEIRS}])]",
    ),
    (
        "tell",
        "does not see",
        "def sees(self, state, seat): return seat == state.turn\n"
        "def tell(self, state, move, seat): return [Event(state.turn, DECK[move])]",
    ),
    ("sampler", "the play contradicts", "def track(self, sight, dealer): pass"),
    ("sampler", "does hold", "def weigh_by_play(s, sight, dealer): dealer.rule_out(1, range(6))"),
    ("sampler", "every deal", "def track(self, sight, dealer): dealer.rule_out(1, range(24))"),
    ("history", "does not give", "def history(s, *given): return super().history(*given)[:21]"),
    (
        "history",
        "but left seat",
        "def history(self, sight, hands):\n"
        "    import random\n"
        "    return super().history(sight, self.dealer(sight).deal(random.Random(0)))",
    ),
    ("history", "to fill it in", "def sees(self, state, seat): return seat == state.turn"),
    ("deal", "must be the deal", "hand_size = 8"),
]


@pytest.mark.parametrize(("kind", "message", "body"), FAULTS, ids=[each[1] for each in FAULTS])
def test_a_fault_is_found_with_moves_that_replay(tmp_path, kind, message, body):
    game = load_game(write_trumps(tmp_path, body))
    findings = check_game(game, seconds=2, games=3).findings
    found = [each for each in findings if each.kind == kind and message in each.message]
    assert found, findings
    assert Position.parse(game, found[0].moves).moves == found[0].actions


def test_a_redeal_that_moves_nothing_is_found(tmp_path):
    game = load_game(write_compiled_trumps(tmp_path, "holders[card] >= 0", "holders[card] > 9"))
    (finding,) = check_game(game, seconds=2, games=2).findings
    assert "redeal" in finding.message


def test_the_two_examples_are_one_sound_game():
    plain, compiled = load_game(TRUMPS), load_game(COMPILED_TRUMPS)
    assert not check_game(plain, games=4).findings + check_game(compiled, games=4).findings
    for seed in range(20):
        here = random_position(TRUMPS, 0, seed)
        while not here.is_over:
            twin = Position.parse(compiled, here.history())
            assert (twin.seat, twin.legal_moves) == (here.seat, here.legal_moves)
            seen = [each.game.observe(each.state, seed % 3).tolist() for each in (here, twin)]
            assert seen[0] == seen[1]
            here = here.after(here.legal_moves[seed % len(here.legal_moves)])
        assert Position.parse(compiled, here.history()).returns == here.returns


def test_the_example_with_a_stock_is_sound_and_counts_the_draws():
    game = load_game(BRISCOLA)
    assert not check_game(game, games=4).findings
    view = View.read(game, 0, "9C AD KH", ["0:AD", "1:9D", "deal:QS", "deal:?", "0:KH", "1:TC"])
    assert game.unseen(view.sight).sizes == [0, 2, 16]
    assert "tricks: 1 to 1" in view.diagram
    assert view.diagram.endswith("holds: 9C QS")


@pytest.mark.parametrize("spec", [TRUMPS, COMPILED_TRUMPS])
@pytest.mark.parametrize("unseen", ["ignore", "track"])
def test_search_plays_it(spec, unseen):
    here = random_position(spec, 10)
    decision = load_agent(f"mcts:unseen={unseen}").decide(here, Budget(simulations=50))
    assert decision.move in here.legal_moves
    assert 0 <= decision.value <= 7


def after_a_discard(spec):
    hands = ("9C TC JC QC 9H TH JH", "9D TD JD QD KD AD QH", "KC 9S TS JS QS KS KH")
    game = load_game(spec)
    deal = game.dealt_in_turn([hand.split() for hand in hands])
    return Position.parse(game, [*deal, "AH", "9C", "9D", "KC"])


def test_rules_that_refuse_a_revoke_cannot_ignore_the_play(tmp_path):
    here, budget = after_a_discard(write_trumps(tmp_path, STRICT)), Budget(simulations=50)
    assert load_agent("mcts").decide(here, budget).move in here.legal_moves
    with pytest.raises(UnsupportedError, match="unseen=track"):
        load_agent("mcts:unseen=ignore").decide(here, budget)


def test_a_sampler_that_fails_in_play_is_the_authors_fault(tmp_path):
    spec = write_trumps(tmp_path, "def track(self, sight, dealer): dealer.give(1, range(24))")
    with pytest.raises(RulesError, match="run check-game"):
        load_agent("mcts").decide(after_a_discard(spec))


@pytest.mark.parametrize("body", ["deck = 'A K'", "deck = None", "hand_size = 0"])
def test_a_bad_attribute_is_refused(tmp_path, body):
    with pytest.raises(InvalidInputError, match=f"{body.split()[0]} must be"):
        load_game(write_trumps(tmp_path, body))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (", redeal=redeal", "", "needs the rule redeal"),
        ("    def start", "    def sees(self, state, seat): ...\n    def start", "method sees"),
    ],
)
def test_compiled_rules_that_search_could_not_use_are_refused(tmp_path, old, new, message):
    with pytest.raises(InvalidInputError, match=message):
        load_game(write_compiled_trumps(tmp_path, old, new))
