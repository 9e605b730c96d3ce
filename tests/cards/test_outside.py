"""Agents in other processes get one seat's view."""

import time

import pytest

from counterplay.agents import Budget, StopReason
from counterplay.agents.outside.openspiel_child import openspiel_state
from counterplay.errors import UnsupportedError
from counterplay.games import load_game
from counterplay.games.cards import View
from tests.agents.outside_support import opened, play_against_random, position
from tests.cards.tables import random_position


@pytest.fixture(scope="module")
def ismcts():
    with opened("openspiel:ismcts:simulations=200") as agent:
        yield agent


@pytest.mark.parametrize("spec", ["kuhn_poker", "leduc_poker", "hearts:pass=none"])
def test_ismcts_plays_by_the_same_rules(ismcts, spec):
    end = play_against_random(ismcts, spec, seat=1)
    assert openspiel_state(end).returns() == end.returns


def test_ismcts_searches_and_takes_its_whole_time(ismcts):
    here = position("kuhn_poker", "J K bet")
    for budget in (Budget(0.05), Budget(0.05, 10**9)):
        began = time.monotonic()
        decision = ismcts.decide(here, budget)
        assert time.monotonic() - began >= 0.05
        assert (here.move_name(decision.move), decision.stop_reason) == (
            "call",
            StopReason.TIME_LIMIT,
        )
    assert ismcts.decide(here, Budget(600, 50)).simulations == 50
    assert ismcts.decide(here, Budget(1e-9)).move in here.legal_moves


def test_the_random_bot_passes_cards():
    with opened("openspiel:random") as agent:
        end = play_against_random(agent, "hearts:pass=right", seat=2)
    assert openspiel_state(end).returns() == end.returns


@pytest.mark.parametrize(
    ("bot", "game", "advice"),
    [("ismcts", "hearts", "pass=none"), ("ismcts", "hex", ":mcts"), ("mcts", "hearts", ":ismcts")],
)
def test_a_bot_that_cannot_play_says_what_can(bot, game, advice):
    with opened(f"openspiel:{bot}") as agent, pytest.raises(UnsupportedError, match=advice):
        agent.check_game(load_game(game))


def test_a_server_plays_from_a_view(server):
    with opened(f"grpc://{server.address}/quick") as agent:
        assert play_against_random(agent, "hearts", 3, Budget(simulations=10)).is_over


def test_a_python_file_gets_the_stand_in(tmp_path):
    script, log = tmp_path / "spy.py", tmp_path / "log"
    script.write_text(
        "def choose_move(view, budget, seed):\n"
        f"    with open({str(log)!r}, 'w') as log:\n"
        "        log.write(repr((view.sight, view.moves, seed == 5)))\n"
        "    return view.legal_moves[0]\n"
    )
    here = random_position("hearts", 20)
    with opened(str(script)) as agent:
        assert agent.decide(here, seed=5).move == here.legal_moves[0]
    view = View.of(here, here.seat)
    assert log.read_text() == repr((view.sight, view.moves, False))
    assert view.moves != here.moves
