import time

import pyspiel
import pytest

from counterplay.agents import Budget, StopReason, load_agent
from counterplay.agents.outside.openspiel import openspiel_name
from counterplay.errors import CounterplayError, UnsupportedError
from counterplay.games import load_game
from tests.agents.outside_support import opened, play_against_random, position


@pytest.fixture(scope="module")
def bot():
    with opened("openspiel:mcts:simulations=50") as agent:
        yield agent


@pytest.mark.parametrize(
    "spec",
    [
        "tic_tac_toe",
        "hex:size=5,swap=true",
        "gomoku:size=5,connect=4",
        "go:size=5,komi=3,max_moves=80",
        "mancala",
        "openspiel:breakthrough,rows=5,columns=4",
    ],
)
def test_mcts_plays_by_the_same_rules(bot, spec):
    end = play_against_random(bot, spec, seat=0)
    state = pyspiel.load_game(openspiel_name(end.game)).new_initial_state()
    for move in end.moves:
        state.apply_action_with_legality_check(move)
    assert state.is_terminal()
    assert state.returns() == list(end.returns)


def test_the_random_bot_plays_a_game_with_chance():
    with opened("openspiel:random") as agent:
        assert play_against_random(agent, "2048:max_tile=32", seat=0).returns[0] > 0


def test_the_solver_is_on(bot):
    decision = bot.decide(position(moves="a1 a2 b1 b2"), candidate_count=2)
    assert (decision.move, decision.value, decision.stop_reason) == (2, 1, StopReason.SOLVED)
    assert len(decision.candidates) == 2


def test_the_first_limit_reached_ends_the_search(bot):
    start = position("connect_four")
    assert bot.decide(start, seed=1) == bot.decide(start, Budget(600, 50), seed=1)
    assert bot.decide(start).simulations == 50
    assert bot.decide(start, Budget(0)).move in start.legal_moves
    for budget in (Budget(0.1), Budget(0.1, 10**9)):
        began = time.monotonic()
        assert bot.decide(start, budget).stop_reason is StopReason.TIME_LIMIT
        assert time.monotonic() - began >= 0.1


def test_a_repetition_that_openspiel_allows_is_never_played(bot):
    checked = 0
    for seed in range(400):
        with opened("random") as agent:
            end = play_against_random(agent, "go:size=5,max_moves=200", 0, seed=seed)
        here = position("go:size=5,max_moves=200")
        state = pyspiel.load_game(openspiel_name(here.game)).new_initial_state()
        for move in end.moves:
            if forbidden := set(state.legal_actions()) - set(here.legal_moves):
                weighed = bot.decide(here, candidate_count=26).candidates
                assert forbidden.isdisjoint(candidate.move for candidate in weighed)
                checked += 1
            here = here.after(move)
            state.apply_action(move)
        if checked:
            break
    assert checked


@pytest.mark.parametrize("game", ["2048", "gridworld", "openspiel:kuhn_poker"])
def test_games_that_mcts_cannot_play(bot, game):
    with pytest.raises(UnsupportedError, match="cannot play"):
        bot.check_game(load_game(game))


def test_a_snapshot_is_refused(bot):
    with pytest.raises(UnsupportedError, match="snapshot"):
        bot.decide(position(setup="x../.../... o"))


@pytest.mark.parametrize("name", ["mcts", "uct", "openspiel:mcts"])
def test_a_spec_carries_its_own_budget(name):
    agent = load_agent(f"{name}:time=250 MS,simulations=9")
    assert agent.spec == f"{name}:simulations=9,time=250ms"
    assert agent.own_budget == agent.default_budget == Budget(0.25, 9)
    assert not load_agent(name).own_budget
    assert load_agent(name).default_budget


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("openspiel:mct", "did you mean"),
        ("openspiel:mcts,rollouts=0", "rollouts must be"),
        ("openspiel:random:time=1s", "no option"),
        ("mcts:time=100", "not a time"),
    ],
)
def test_bad_specs(spec, message):
    with pytest.raises(CounterplayError, match=message):
        load_agent(spec)
