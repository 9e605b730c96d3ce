"""The one search, on games in plain Python that are small enough to work out by hand."""

import signal
import time
from pathlib import Path

import pytest

from counterplay.agents import Budget, StopReason, load_agent
from counterplay.games import CHANCE, OVER, USELESS, Game, Position, load_game
from counterplay.games.checked import RulesError

FOUR = type(load_game(str(Path(__file__).parents[2] / "benchmarks/plain_connect_four.py")))


def decide(game, agent="mcts", simulations=2000, moves="", seed=0, seconds=None):
    position = Position.parse(game, moves.split())
    budget = Budget(seconds, simulations)
    return load_agent(agent).decide(position, budget, seed, candidate_count=game.action_count)


class Tree(Game):
    """A node is (seat, children), (CHANCE, children, odds), or a list of returns."""

    name = "tree"
    action_count = 8

    def __init__(self, root, **attributes):
        self.root = root
        vars(self).update(attributes)

    def start(self):
        return [self.root]

    def copy(self, state):
        return state[:]

    def to_move(self, state):
        return OVER if isinstance(state[0], list) else state[0][0]

    def legal_moves(self, state):
        return range(len(state[0][1]))

    def chance_odds(self, state, moves):
        return state[0][2]

    def apply(self, state, move):
        state[0] = state[0][1][move]

    def returns(self, state):
        return state[0] if isinstance(state[0], list) else [0] * self.seat_count


WIN, DRAW, LOSS = [1, -1], [0, 0], [-1, 1]


@pytest.mark.parametrize(("agent", "error"), [("mcts", 1e-6), ("uct", 0.05)])
def test_three_seats_each_play_for_their_own_value(agent, error):
    # Seats that played against seat 0, or for it, would make another move its best.
    left = (1, [(2, [[0.6, 0.8, 0.9], [0, 1, 0]]), [0, 0.1, 1]])
    right = (2, [[1, 0, 0.1], [0.3, 0, 0.9]])
    decision = decide(Tree((0, [left, right]), seat_count=3, return_range=(0, 1)), agent, 20_000)
    assert (decision.move, decision.value) == (0, pytest.approx(0.6, abs=error))


@pytest.mark.parametrize("agent", ["mcts", "uct"])
def test_a_seat_may_move_twice(agent):
    again, theirs = (0, [LOSS, (0, [LOSS, WIN])]), (1, [WIN, (1, [WIN, LOSS])])
    decision = decide(Tree((0, [theirs, DRAW, again])), agent)
    assert decision.move == 2
    assert decision.value > 0.9


@pytest.mark.parametrize(("agent", "error"), [("mcts", 1e-6), ("uct", 0.05)])
def test_chance_is_worth_its_expectation(agent, error):
    gamble = (CHANCE, [(0, [LOSS, WIN]), (1, [DRAW, LOSS])], [0.7, 0.3])
    long_shot = (CHANCE, [WIN, WIN, LOSS], [0.1, 0.1, 0.8])
    decision = decide(Tree((0, [long_shot, [0.2, -0.2], gamble])), agent, 20_000)
    assert (decision.move, decision.value) == (2, pytest.approx(0.4, abs=error))


class LastMoveUseless(Tree):
    def rate_moves(self, state, moves):
        return [USELESS if move == len(moves) - 1 else -move for move in moves]


def test_nothing_is_proved_while_a_legal_move_is_untried():
    lost = (1, [(0, [LOSS, LOSS]), WIN])
    escape = (0, [lost] * 7 + [(1, [(0, [LOSS, WIN]), (0, [LOSS, WIN])])])
    game = LastMoveUseless((0, [(0, [lost, escape]), lost]))
    for simulations in range(1, 80):
        decision = decide(game, "mcts:width=1,widening=100", simulations)
        (sound,) = (each for each in decision.candidates if each.move == 0)
        assert sound.value == 1 or not sound.proven
    assert (decision.move, decision.value, decision.stop_reason) == (0, 1, StopReason.SOLVED)


class MisratedFour(FOUR):
    def rate_moves(self, state, moves):
        return [USELESS if move == 0 else move for move in moves]


@pytest.mark.parametrize("agent", ["mcts:width=1", "heuristic"])
@pytest.mark.parametrize("moves", ["0 6 0 6 0 6", "0 6 0 6 0"], ids=["win", "block"])
def test_wrong_ratings_hide_no_win_and_no_block(agent, moves):
    assert {decide(MisratedFour(), agent, 1, moves, seed).move for seed in range(10)} == {0}


class Corridor(Game):
    """Stop for 1, or walk on: steps pay 0, 2 and 8, and chance moves before each."""

    name = "corridor"
    action_count = 2
    seat_count = 1
    return_range = None
    running_rewards = True

    def __init__(self, discount):
        self.discount = discount

    def start(self):
        return {"steps": 0, "paid": 0, "turn": 0}

    def to_move(self, state):
        return state["turn"]

    def legal_moves(self, state):
        return [0, 1]

    def apply(self, state, move):
        if state["turn"] == CHANCE:
            state["turn"] = 0
            return
        state["paid"] += (0, 2, 8)[state["steps"]] if move else 1
        state["steps"] += 1
        state["turn"] = CHANCE if move and state["steps"] < 3 else OVER

    def returns(self, state):
        return [state["paid"]]


@pytest.mark.parametrize(
    ("discount", "moves", "move", "value"),
    [(1, "", 1, 10), (0.5, "", 1, 3), (0.2, "", 0, 1), (0.5, "1 0", 1, 6), (0.5, "1 0 1 0", 1, 8)],
)
def test_rewards_still_to_come_are_discounted_by_decision(discount, moves, move, value):
    decision = decide(Corridor(discount), moves=moves)
    assert (decision.move, decision.value) == (move, pytest.approx(value))


class RescaledFour(FOUR):
    def __init__(self, scale, shift, bounded):
        self.scale, self.shift = scale, shift
        self.return_range = (shift - scale, shift + scale) if bounded else None

    def returns(self, state):
        paid = super().returns(state)
        return [each * self.scale + self.shift for each in paid] if state.turn == OVER else paid


@pytest.mark.parametrize("agent", ["mcts", "uct"])
@pytest.mark.parametrize("bounded", [True, False])
@pytest.mark.parametrize(("scale", "shift"), [(1000, 0), (0.001, 0), (1, 100), (1000, -5000)])
def test_the_scale_of_returns_does_not_change_play(agent, bounded, scale, shift):
    # Only 1 or 4 stops an open three, and rounding may tip the balance between them.
    plain, scaled = (
        decide(RescaledFour(*units, bounded), agent, 2000, "2 2 3 3")
        for units in ((1, 0), (scale, shift))
    )
    assert {plain.move, scaled.move} <= {1, 4}
    assert (scaled.value - shift) / scale == pytest.approx(plain.value, abs=0.15)


class Ring(Game):
    """Two seats push a token round a ring for ever."""

    name = "ring"
    action_count = 2

    def start(self):
        return [0, 0]

    def to_move(self, state):
        return state[1]

    def legal_moves(self, state):
        return [0, 1]

    def apply(self, state, move):
        state[:] = (state[0] + move) % 3, 1 - state[1]

    def returns(self, state):
        return DRAW


class KeyedRing(Ring):
    def key(self, state):
        return tuple(state)


class DeclaredRing(KeyedRing):
    can_repeat = True


class Marathon(Ring):
    def to_move(self, state):
        return OVER if state[0] == 5000 else state[0] % 2

    def apply(self, state, move):
        state[0] += 1


class Sluggish(Marathon):
    def apply(self, state, move):
        time.sleep(0.01)


@pytest.mark.parametrize("agent", ["mcts", "uct"])
@pytest.mark.parametrize("game", [Ring, KeyedRing, DeclaredRing, Marathon, Sluggish])
def test_a_looping_long_or_slow_game_gets_a_move_on_time(game, agent):
    decide(Tree((0, [WIN, LOSS])), agent)  # compiles
    began = time.monotonic()
    assert decide(game(), agent, None, seconds=0.05).move in (0, 1)
    assert time.monotonic() - began < 1


@pytest.mark.parametrize("game", [Ring, KeyedRing, DeclaredRing, Marathon])
def test_a_looping_or_long_game_spends_a_budget_of_simulations(game):
    decision = decide(game(), simulations=20)
    assert (decision.simulations, decision.value) == (20, 0)


@pytest.mark.parametrize(
    ("root", "words"),
    [
        ((0, [(1, []), (1, [])]), "gave no move"),
        ((0, [(5, [WIN]), LOSS]), "to_move gave 5"),
        ((0, [[3, -3], LOSS]), "outside its return_range"),
        ((0, [[1], LOSS]), "list of 2 finite numbers"),
        ((0, [(CHANCE, [WIN, LOSS], [1, 1]), LOSS]), "add up to 1"),
    ],
)
def test_an_answer_that_breaks_the_contract_is_named(root, words):
    with pytest.raises(RulesError, match=words):
        decide(Tree(root))


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_ctrl_c_ends_a_search_wherever_it_lands():
    game = Tree((0, [DRAW, DRAW]))
    decide(game, "uct")
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for _ in range(30):
            with pytest.raises(KeyboardInterrupt):  # noqa: PT012
                signal.setitimer(signal.ITIMER_REAL, 0.005)
                decide(game, "uct", None, seconds=5)
    finally:
        signal.signal(signal.SIGALRM, before)
