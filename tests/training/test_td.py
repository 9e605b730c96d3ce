"""Monte Carlo control, Q-learning and SARSA: targets, exploration and representations."""

from functools import cache

import numpy as np
import pytest

from counterplay.agents import load_agent
from counterplay.agents.checkpoint import read_checkpoint
from counterplay.agents.learned import building
from counterplay.errors import CounterplayError
from counterplay.games import Position, load_game
from counterplay.games.checked import RulesError
from counterplay.training.exploration import RULES
from counterplay.training.learner import Learned
from examples.classic_experiments import RANDOM_WALK, game_of, make_learner
from tests.games.own_files import write_game
from tests.games.support import solve, wins_at_once
from tests.training.deep.support import random_positions
from tests.training.method_support import TREADMILL, at, learned, mean_return, trained

METHODS = ("monte-carlo", "q-learning", "sarsa")
LAKE = "gridworld:map=lake"


@cache
def exact_values():
    """Every unfinished tic-tac-toe position, with each move's value to the seat that makes it."""
    solved = {}
    solve(at("tic_tac_toe"), solved)
    return [
        (here, {m: solve(here.after(m), solved) * (1 - 2 * here.seat) for m in here.legal_moves})
        for here, _ in solved.values()
        if not here.is_over
    ]


def test_q_learning_plays_optimally_in_every_position(tmp_path):
    agent = load_agent(str(trained("tic_tac_toe", "q-learning", tmp_path, 3_000_000)))
    assert len(exact_values()) == 4520
    for here, values in exact_values():
        assert values[agent.decide(here).move] == max(values.values())


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        ("value-iteration", {}),
        ("policy-iteration", {}),
        ("q-learning", {"symmetry": True}),
        ("q-learning", {"values": "after-state"}),
        ("q-learning", {"values": "after-state", "symmetry": True}),
        ("q-learning", {"n_steps": 3}),
    ],
    ids=str,
)
def test_both_seats_get_their_exact_values(tmp_path, algorithm, settings):
    steps = 1_500_000 if "symmetry" in settings else 3_000_000
    agent = load_agent(str(trained("tic_tac_toe", algorithm, tmp_path, steps, **settings)))
    for here, values in exact_values()[::7]:
        assert {c.move: c.value for c in agent.decide(here, candidate_count=9).candidates} == values


def test_symmetry_shares_rows_between_mirror_images():
    assert learned("tic_tac_toe", "q-learning", 500_000, symmetry=True).metrics()["states"] == 627


@pytest.mark.parametrize("spec", ["hex:size=5", "go:size=5"])
def test_a_symmetric_table_values_a_move_and_its_image_alike(spec):
    settings = {"representation": "table", "symmetry": True}
    values = learned(spec, "monte-carlo", 50_000, **settings).move_values()
    start = at(spec)
    here = start.after(1)  # which is not its own image
    assert len(set(values(here).values())) > 5
    for turn in start.game.symmetries():
        turned = {turn.moves[move]: value for move, value in values(here).items()}
        assert values(start.after(turn.moves[1])) == turned


@pytest.mark.parametrize("algorithm", METHODS)
def test_the_loser_learns_from_its_own_loss(tmp_path, algorithm):
    """Sticks is plain Python. Whoever leaves three sticks loses."""
    spec = write_game(tmp_path, "def key(self, state): return repr(state)")
    settings = {"exploration": "epsilon-first", "explore_steps": 1000, "step_size": 0.5}
    here = at(spec, "3 3")
    values = learned(spec, algorithm, 5000, **settings).move_values()(here)
    assert min(values.values()) < -0.95
    assert max(values.values()) < 0.9


@pytest.mark.parametrize("algorithm", METHODS)
@pytest.mark.parametrize(("spec", "steps"), [("tic_tac_toe", 500_000), ("connect_four", 80_000)])
def test_defaults_beat_random_play_from_both_seats(tmp_path, spec, steps, algorithm):
    path = trained(spec, algorithm, tmp_path, steps)
    assert min(mean_return(spec, path, 30, seat) for seat in (0, 1)) > 0.55


def test_seats_with_hidden_cards_learn_apart(tmp_path):
    agent = load_agent(str(trained("kuhn_poker", "sarsa", tmp_path, 200_000)))
    for cards, answer in (("Q K", "call"), ("Q J", "fold")):
        here = at("kuhn_poker", f"{cards} bet")
        assert here.move_name(agent.decide(here).move) == answer


def test_an_illegal_move_of_huge_value_changes_no_target_and_is_never_played():
    clean, poisoned = (learned("tic_tac_toe", "q-learning", 3_000_000) for _ in range(2))
    architecture, tensors = poisoned.save()
    is_illegal = tensors["visits"].reshape(-1, 9) == 0
    weights = np.where(is_illegal, 1e6, tensors["weights"])
    poisoned.restore(Learned(architecture, tensors | {"weights": weights}))
    for learner in (clean, poisoned):
        learner.advance(3_200_000)
    after = [learner.save().tensors["weights"][~is_illegal] for learner in (clean, poisoned)]
    assert np.array_equal(*after)
    assert max(poisoned.move_values()(at("tic_tac_toe", "b2 a1")).values()) == 0


@pytest.mark.parametrize("rule", RULES)
def test_one_legal_move_in_5000_gives_finite_values(tmp_path, rule):
    body = """
        action_count = 5000
        def key(self, state): return repr(state)
        def legal_moves(self, state): return [4999]
        def apply(self, state, move): self.play(state, 1)
    """
    spec = write_game(tmp_path, body)
    learner = learned(spec, "q-learning", 200, exploration=rule, memory=8)
    assert learner.move_values()(at(spec)) == {4999: -1}
    assert np.isfinite(learner.metrics()["error"])


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        *((algorithm, {"step_size": 0.5}) for algorithm in METHODS),
        ("sarsa", {"step_size": 0.5, "n_steps": 2}),
        ("sarsa", {"step_size": 0.5, "values": "after-state"}),
        *(("lspi", {"solver": solver}) for solver in ("lspi", "lstd", "monte-carlo", "sgd")),
    ],
    ids=str,
)
def test_a_time_limit_bootstraps_from_the_last_observation(algorithm, settings):
    """Running is worth 2. An ending would make it less, and so would the reset observation."""
    spec = f"{TREADMILL},perfect_information=true"
    values = learned(spec, algorithm, 450, discount=0.5, **settings).move_values()
    is_after = "values" in settings  # an after-state is worth the same whoever arrives at it
    assert max(values(at(spec)).values()) == pytest.approx(1, abs=0.01 + is_after * 0.01)
    assert max(values(at(spec, "0")).values()) == pytest.approx(2, abs=0.01)


def test_monte_carlo_learns_from_several_seats_whose_episodes_are_always_cut_short():
    learner = learned("pettingzoo:classic/rps-v2", "monte-carlo", 300)
    assert learner.save().tensors["weights"].any()


@pytest.mark.parametrize(
    ("spec", "algorithm", "steps", "settings"),
    [
        ("tic_tac_toe", "monte-carlo", 5000, {}),
        ("tic_tac_toe", "q-learning", 300, {"policy": "uct:simulations=5", "policy_epsilon": 0.3}),
        ("2048", "sarsa", 2000, {"tuples": [[0, 1]], "n_steps": 3}),
        ("bandit:pulls=50", "q-learning", 500, {}),
        ("gym:CartPole-v1", "sarsa", 300, {}),
        ("tic_tac_toe", "lspi", 2000, {}),
        (LAKE, "lspi", 2000, {"solver": "sgd"}),
        (LAKE, "value-iteration", 7, {}),
        (LAKE, "policy-iteration", 7, {"evaluation_sweeps": 3}),
    ],
    ids=str,
)
def test_a_restart_changes_nothing(tmp_path, spec, algorithm, steps, settings):
    whole = trained(spec, algorithm, tmp_path / "whole", 2 * steps, **settings)
    halfway = read_checkpoint(trained(spec, algorithm, tmp_path / "halves", steps, **settings))
    halves = trained(spec, algorithm, tmp_path / "halves", 2 * steps, resume=True)
    digests = [read_checkpoint(path).manifest.weights_sha256 for path in (whole, halves)]
    assert digests[0] == digests[1] != halfway.manifest.weights_sha256


@pytest.mark.parametrize("rule", RULES)
def test_each_exploration_rule_finds_the_best_arm_and_pulls_it_most(rule):
    spec = "bandit:arms=5"
    learner = learned(spec, "q-learning", 20_000, exploration=rule, explore_steps=500)
    values = learner.move_values()(at(spec))
    assert max(values, key=values.get) == 3
    assert values[3] == pytest.approx(0.9, abs=0.02)
    assert 0 < learner.metrics()["regret"] < 0.06 * learner.steps  # random pulls lose 0.43 each


@pytest.mark.parametrize("algorithm", ["monte-carlo", "sarsa"])
def test_prediction_finds_the_value_of_a_policy(algorithm):
    spec = f"{RANDOM_WALK}:states=5"
    settings = {
        "values": "state",
        "policy": "random",
        "averaging": 1 if algorithm == "monte-carlo" else 0.8,
        "step_size": 0,
    }
    values = learned(spec, algorithm, 40_000, **settings).move_values()
    found = [values(Position(game_of(spec), [place]))[0] for place in range(1, 6)]
    assert found == pytest.approx([-2 / 3, -1 / 3, 0, 1 / 3, 2 / 3], abs=0.06)


def test_after_states_average_over_chance():
    exact = learned(LAKE, "value-iteration", 10**6).metrics()["value"]
    values = learned(LAKE, "q-learning", 3_000_000, values="after-state").move_values()
    assert max(values(at(LAKE)).values()) == pytest.approx(exact, abs=0.03)


@pytest.mark.parametrize("spec", ["hex:size=9", "go:size=9"])
@pytest.mark.parametrize(("algorithm", "settings"), [("sarsa", {}), ("lspi", {"solver": "sgd"})])
def test_a_large_board_learns_by_differences_what_whole_sums_would(
    monkeypatch, spec, algorithm, settings
):
    def values():
        given = {"representation": "n-tuples", "policy": "random", "tuples": tuples, **settings}
        found = learned(spec, algorithm, 600, **given).move_values()
        return [value for here in positions for _, value in sorted(found(here).items())]

    tuples = [[at, at + 1, at + 9] for at in range(70)]
    positions = random_positions(game_of(spec), 150)[::10]
    by_differences = values()
    monkeypatch.setattr(building, "_SMALL_BOARD", 81)
    assert by_differences == pytest.approx(values(), abs=1e-9)
    assert len(set(by_differences)) > 100


def test_n_tuples_learn_2048(tmp_path):
    rows = [[0, 1, 2, 3], [4, 5, 6, 7], [0, 1, 4, 5], [1, 2, 5, 6]]
    path = trained("2048", "q-learning", tmp_path, 300_000, tuples=rows)
    assert mean_return("2048", path, 4) > 4 * mean_return("2048", "random", 8)


def test_a_2048_learner_takes_the_winning_tile_and_does_not_put_it_off(tmp_path):
    game = "2048:max_tile=64"
    path = trained(game, "q-learning", tmp_path, 200_000, tuples=[[0, 1, 2, 3], [0, 1, 4, 5]])
    here = Position.parse(load_game(game), setup="32,32,2,4/2,4,8,2/4,2,4,8/2,.,.,4")
    assert here.after(load_agent(str(path)).decide(here).move).is_over


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(seed, marks=pytest.mark.learning) for seed in range(2, 7))]
)
def test_tiles_keep_exploring_where_untried_moves_look_worst(seed):
    learner = learned("gym:CartPole-v1", "q-learning", 70_000, seed=seed)
    learner.metrics()
    learner.advance(80_000)
    assert learner.metrics()["return"] > 300


def test_one_hot_features_learn_mancala(tmp_path):
    assert mean_return("mancala", trained("mancala", "sarsa", tmp_path, 200_000), 30) > 0.5


def test_an_estimate_above_the_best_return_does_not_outrank_a_win(tmp_path):
    path = trained("connect_four", "sarsa", tmp_path, 1, initial=5, tuples=[[0]])
    here = at("connect_four", "1 2 1 2 1 2")
    decision = load_agent(str(path)).decide(here)
    assert (wins_at_once(here, decision.move), decision.value) == (True, 1)


@pytest.mark.parametrize(
    ("spec", "settings", "message"),
    [
        ("tic_tac_toe", {"representation": "n-tuples", "tuples": [[9]]}, "cells from 0 to 8"),
        ("tic_tac_toe", {"representation": "n-tuples", "tuples": [[]]}, "cells from 0 to 8"),
        (
            "tic_tac_toe",
            {"representation": "n-tuples", "tuples": [[0] * 99]},
            "more than .* weights",
        ),
        ("mancala", {"representation": "n-tuples"}, "planes, rows and columns"),
        ("mancala", {"exploration": "ucb"}, "representation=table"),
        ("mancala", {"symmetry": True}, "no symmetries"),
        ("kuhn_poker", {"values": "after-state"}, "hidden cards"),
        ("bandit", {"values": "after-state"}, "looks the same after any move"),
        ("gridworld", {"macros": [["up", "sideways"]]}, "'sideways' is not a move"),
        ("gridworld", {"values": "state"}, "needs a policy"),
        ("gridworld", {"step_size": 0}, "nothing would be learned"),
        ("gridworld", {"start_from": 3}, "start_from"),
        ("tic_tac_toe", {"shaping": True}, "need an estimate"),
    ],
    ids=str,
)
def test_settings_that_do_not_fit_are_refused(spec, settings, message):
    with pytest.raises(CounterplayError, match=message):
        make_learner(spec, "sarsa", **settings)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def observe(self, state, seat): return np.array([np.nan])", "finite numbers"),
        ("def observe(self, state, seat): return np.zeros(len(repr(state)))", "finite numbers"),
        ("def key(self, state): return object()", "numbers, text and tuples"),
        (
            "outcome_count = 9\ndef key(self, state): return 0\n"
            "def legal_moves(self, state): return [8]\n"
            "def apply(self, state, move): self.play(state, 1)",
            "out of range",
        ),
    ],
)
def test_faulty_rules_are_named_before_compiled_code_trusts_them(tmp_path, body, message):
    with pytest.raises(RulesError, match=message):
        learned(write_game(tmp_path, body, before="import numpy as np"), "sarsa", 100)
