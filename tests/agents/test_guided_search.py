"""Search that a model guides: scripted guides first, and then real checkpoints."""

import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from counterplay.agents import Budget, StopReason, load_agent
from counterplay.agents.network.guide import NetworkGuide
from counterplay.errors import CounterplayError
from counterplay.games import CHANCE, Position, load_game
from counterplay.games.cards import View
from counterplay.games.cards.view import sample_world
from counterplay.games.checked import RulesError
from counterplay.tournament import Tournament, run_tournament
from tests.agents.guide_support import ScriptedQ, guided_by
from tests.agents.test_python_games import FOUR, Tree
from tests.games.support import loses_at_once, position, random_game, solve, wins_at_once
from tests.training.method_support import trained

TINY = {"network": "mlp", "width": 32, "depth": 1, "games": 4}


def decide(agent, here, simulations, seed=0):
    return agent.decide(here, Budget(simulations=simulations), seed, candidate_count=400)


def decisions_of(spec, seed=1):
    played = random_game(load_game(spec), seed)
    return [here for here in played if here.seat >= 0 and len(here.legal_moves) > 1]


def the_opposite_of_the_truth(here, move):
    return -1.0 if wins_at_once(here, move) else 1.0 if loses_at_once(here, move) else -0.9


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    """A Connect Four network that has learned nothing."""
    return trained("connect_four", "dqn", tmp_path_factory.mktemp("run"), steps=1, **TINY)


@pytest.mark.parametrize("game", [load_game("connect_four"), load_game("tic_tac_toe"), FOUR()])
def test_one_simulation_wins_and_blocks_whatever_the_guide_says(game):
    agent, checked = guided_by(the_opposite_of_the_truth, prune=0.9, mix=0), 0
    for here in itertools.chain(*(random_game(game, seed) for seed in range(8))):
        wins = [move for move in here.legal_moves if wins_at_once(here, move)]
        sound = wins or [move for move in here.legal_moves if not loses_at_once(here, move)]
        if 0 < len(sound) < len(here.legal_moves):
            assert decide(agent, here, 1).move in sound
            checked += 1
    assert checked >= 8


def test_a_wrong_guide_cannot_make_a_wrong_proof():
    agent, solved = guided_by(the_opposite_of_the_truth, prune=0.9), {}
    for here in decisions_of("tic_tac_toe")[2:] + decisions_of("tic_tac_toe", 2)[2:]:
        decision = decide(agent, here, 20_000)
        assert decision.stop_reason == StopReason.SOLVED
        assert decision.value == solve(here, solved) * (1 - 2 * here.seat)


def test_q_gives_the_prior_and_the_first_choice():
    agent = guided_by(lambda here, move: 0.5 * (move == 6), heuristic=0, sharpness=2)
    best, *rest = decide(agent, position("connect_four"), 1).candidates
    assert (best.move, best.visits) == (6, 1)
    assert [best.prior / other.prior for other in rest] == pytest.approx([np.e] * 6, rel=1e-3)


def test_the_heuristic_can_outweigh_the_guide():
    def likes_the_edge(here, move):
        return 0.1 * (move == 0)

    start = position("connect_four")
    assert decide(guided_by(likes_the_edge, heuristic=0, trust=0), start, 1).move == 0
    favourite = max(
        decide(guided_by(likes_the_edge, heuristic=20), start, 1).candidates,
        key=lambda candidate: candidate.prior,
    )
    assert favourite.move == 3


def test_a_pruned_move_waits_and_is_still_tried_in_the_end():
    def dislikes_the_centre(here, move):
        return -0.05 * (move == 3)

    def visits(prune, simulations):
        agent = guided_by(dislikes_the_centre, heuristic=0, mix=0, prune=prune, curiosity=1)
        found = decide(agent, position("connect_four"), simulations).candidates
        return next(each.visits for each in found if each.move == 3)

    assert visits(0, 12) > 0 == visits(0.9, 12)
    assert visits(0.9, 400) > 0


@pytest.mark.parametrize(("mix", "value"), [(0, -0.5), (0.25, -0.125), (1, 1)])
def test_a_leaf_mixes_the_guide_and_a_playout(mix, value):
    """Every line wins for seat 0, though the guide says that each mover stands at 0.5."""
    rest = (1, [(0, [[1, -1]] * 2)] * 2)
    agent = guided_by(lambda here, move: 0.5, mix=mix, trust=0, solve=False)
    assert decide(agent, Position.parse(Tree((0, [rest, rest]))), 1).value == pytest.approx(value)


def test_real_visits_wear_down_a_starting_value():
    game = Tree((0, [(1, [[-1, 1]] * 2), (1, [[1, -1]] * 2)]))

    def misleads(here, move):
        return 0.9 - 1.5 * move if here.seat == 0 else 0.0

    agent, start = guided_by(misleads, solve=False, trust=5), Position.parse(game)
    assert (decide(agent, start, 2).move, decide(agent, start, 400).move) == (0, 1)


def test_a_seat_that_moves_twice_keeps_its_sign():
    twice, once = (0, [[0, 0]] * 2), (1, [[0, 0]] * 2)
    agent = guided_by(lambda here, move: 0.5, mix=0, trust=0, solve=False, curiosity=100)
    found = decide(agent, Position.parse(Tree((0, [twice, once]))), 2).candidates
    assert {each.move: each.value for each in found} == pytest.approx({0: 0.5, 1: -0.5})


def test_chance_is_averaged_and_never_put_to_the_guide():
    def asked(here, move):
        assert here.seat != CHANCE
        return 0.0

    good, bad = (0, [[1, -1]] * 2), (0, [[-1, 1]] * 2)
    game = Tree((0, [(CHANCE, [good, bad], [0.8, 0.2]), (CHANCE, [good, bad], [0.3, 0.7])]))
    decision = decide(guided_by(asked, solve=False), Position.parse(game), 3000)
    assert (decision.move, decision.value) == (0, pytest.approx(0.6, abs=0.08))


def test_leaves_go_in_batches_that_grow_with_the_search():
    guide = ScriptedQ(lambda here, move: 0.0)
    assert decide(guided_by(guide, batch=16), position("connect_four"), 1200).simulations == 1200
    assert guide.batches[:60] == [1] * 60
    assert max(guide.batches) == 16
    assert len(guide.batches) < 300


def test_a_timed_answer_repeats_from_its_count(network):
    agent, here = load_agent(f"mcts:guide={network}", "cpu"), position("connect_four", "4 4")
    decide(agent, here, 50)
    began = time.perf_counter()
    timed = agent.decide(here, Budget(seconds=0.03), 5, candidate_count=400)
    assert time.perf_counter() - began < 1
    assert timed.stop_reason == StopReason.TIME_LIMIT
    assert decide(agent, here, timed.simulations, 5).candidates == timed.candidates


class SlowGuide(ScriptedQ):
    """Each leaf takes 10 ms, by a clock that nothing else moves."""

    now = 0.0

    def answer(self, game, rows, *rest):
        self.now += 0.01 * len(rows)
        super().answer(game, rows, *rest)


@pytest.mark.parametrize("seconds", [0.1, 0.555, 2.0, 2.2])
def test_the_last_batch_is_cut_to_the_time_that_is_left(monkeypatch, seconds):
    guide, here = SlowGuide(lambda here, move: 0.0), position("connect_four")
    for module in ("agent", "adviser"):
        monkeypatch.setattr(f"counterplay.agents.search.{module}.perf_counter", lambda: guide.now)
    timed = guided_by(guide).decide(here, Budget(seconds=seconds), 0, candidate_count=400)
    assert seconds - 0.011 < guide.now < seconds + 1e-9
    assert decide(guided_by(guide), here, timed.simulations).candidates == timed.candidates


@pytest.mark.parametrize("copies", range(300, 307))
def test_plain_rules_that_are_stopped_lose_no_waiting_leaf(monkeypatch, copies):
    made = []

    class Counted(FOUR):
        def copy(self, state):
            made.append(None)
            return super().copy(state)

    monkeypatch.setattr("counterplay.agents.search.agent.perf_counter", lambda: len(made) / 1e4)
    agent, here = guided_by(lambda here, move: 0.1 * move - 0.3), Position.parse(Counted())
    made.clear()
    timed = agent.decide(here, Budget(seconds=copies / 1e4), 0, candidate_count=400)
    assert sum(each.visits for each in timed.candidates) == timed.simulations > 16


def test_concurrent_searches_agree_with_lone_ones():
    agent, positions = load_agent("best"), decisions_of("connect_four")[:8]
    with ThreadPoolExecutor(8) as threads:
        together = list(threads.map(lambda here: decide(agent, here, 300), positions))
    assert together == [decide(load_agent("best"), here, 300) for here in positions]


def test_the_cache_answers_a_position_met_before(network):
    source, asked = load_agent(str(network), "cpu"), []

    def counted(observations):
        asked.append(len(observations))
        return source.predict(observations)

    agent = guided_by(NetworkGuide(source.design, counted, source.check_game))
    first = decide(agent, position("connect_four"), 100)
    before = sum(asked)
    assert decide(agent, position("connect_four"), 100) == first
    assert sum(asked) == before > 50


@pytest.mark.parametrize(
    "spec", ["2048", "mancala", "gridworld", "kuhn_poker", "leduc_poker", "hearts"]
)
@pytest.mark.parametrize("algorithm", ["dqn", "ppo"])
def test_a_network_guides_every_kind_of_game(spec, algorithm, tmp_path):
    agent = load_agent(f"mcts:guide={trained(spec, algorithm, tmp_path, steps=1, **TINY)}", "cpu")
    for here in decisions_of(spec)[:4]:
        decision = decide(agent, here, 200)
        assert decision.move in here.legal_moves
        assert np.isfinite(decision.value)
        assert sum(each.prior for each in decision.candidates) == pytest.approx(1)


def test_three_seats_take_the_movers_value_from_the_guide_and_the_rest_from_a_playout():
    left, right = (1, [[0.7, 0, 0]] * 2), (2, [[0.2, 1, 1]] * 2)
    game = Tree((0, [left, right]), seat_count=3, return_range=(0, 1))
    agent = guided_by(lambda here, move: 0.5, mix=0, trust=0, solve=False, curiosity=100)
    found = decide(agent, Position.parse(game), 2).candidates
    assert {each.move: each.value for each in found} == pytest.approx({0: 0.7, 1: 0.2})


def test_a_partners_good_position_is_not_taken_for_a_bad_one():
    good, bad = (1, [[1, 1]] * 2), (1, [[-1, -1]] * 2)
    agent = guided_by(lambda here, move: float(here.state[0] is good), mix=0, solve=False)
    decision = decide(agent, Position.parse(Tree((0, [bad, good]))), 2)
    assert (decision.move, decision.value) == (1, 1)


def test_a_full_tree_goes_on_with_playouts(tmp_path):
    path = trained("gomoku", "dqn", tmp_path, steps=1, **TINY)
    agent = load_agent(f"mcts:guide={path},memory=1", "cpu")
    decision = decide(agent, position("gomoku"), 1000)  # there is room for about 110 nodes
    assert sum(each.visits for each in decision.candidates) == decision.simulations == 1000


def test_a_guide_sees_no_hidden_card(tmp_path):
    agent = load_agent(f"mcts:guide={trained('hearts', 'ppo', tmp_path, steps=1, **TINY)}", "cpu")
    here = decisions_of("hearts")[20]
    sight = View.of(here, here.seat).sight
    worlds = [sample_world(here.game, sight, random.Random(seed)) for seed in range(2)]
    assert worlds[0].moves != worlds[1].moves
    assert decide(agent, worlds[0], 300) == decide(agent, worlds[1], 300)


@pytest.mark.parametrize("representation", ["table", "n-tuples"])
def test_a_learned_q_makes_a_small_search_stronger(representation, tmp_path):
    path = trained("tic_tac_toe", "q-learning", tmp_path, 500_000, representation=representation)
    agents = [f"uct:guide={path},mix=0", "uct"]
    match = Tournament("tic_tac_toe", agents, 100, simulations=8, seed=1, opening_plies=0)
    assert run_tournament(match, workers=1).pairings[0].score > 0.75


def test_an_observation_that_changes_size_is_an_error():
    class Shrinking(Tree):
        def observe(self, state, seat):
            return np.ones(3 - seat)

    class Reader(ScriptedQ):
        def advice(self, game):
            return super().advice(game)._replace(observation_size=3)

        def answer(self, game, rows, observations, states, answers):
            answers[rows] = 0

    start = Position.parse(Shrinking((0, [(1, [(0, [[0, 0]] * 2)] * 2)] * 2)))
    with pytest.raises(RulesError, match="observe must always give 3 finite numbers"):
        decide(guided_by(Reader(None)), start, 5)


def test_the_spec_and_the_revision_name_the_guide(network, tmp_path, monkeypatch):
    monkeypatch.chdir(network.parent)
    agent = load_agent(f"mcts:guide={network.name}", "cpu")
    assert agent.spec == f"mcts:guide={network}"
    path = trained("connect_four", "dqn", tmp_path, steps=1, **TINY, warm_up=0, update_every=1)
    before = load_agent(f"mcts:guide={path}", "cpu").revision
    trained("connect_four", "dqn", tmp_path, steps=200, resume=True)
    assert load_agent(f"mcts:guide={path}", "cpu").revision != before


@pytest.mark.parametrize(
    ("spec", "game", "message"),
    [
        ("mcts:guide={network}", "othello", "was trained on connect_four, not othello"),
        ("mcts:guide={network}/none", "othello", "no checkpoint at"),
        ("mcts:guide=", "othello", "guide needs the path of a checkpoint"),
        ("mcts:mix=0.5", "othello", "mix applies only with guide=PATH"),
        ("mcts:guide={network},batch=0", "connect_four", "batch must be from 1"),
        ("mcts:guide=tests/training/fixtures/cfr", "kuhn_poker", "cfr learns no values"),
    ],
)
def test_a_guide_that_cannot_serve_is_refused(spec, game, message, network):
    with pytest.raises(CounterplayError, match=message):
        load_agent(spec.format(network=network), "cpu").check_game(load_game(game))
