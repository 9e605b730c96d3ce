"""Shaping, initial values, sub-goals, abstractions, cutoffs, and the knowledge file."""

import shutil

import pytest

from counterplay.agents import load_agent
from counterplay.errors import CounterplayError, InvalidInputError
from counterplay.games.checked import RulesError
from examples.classic_experiments import MAZE, SHORTEST_PATH, game_of, greedy_path
from tests.games.own_files import ROOT
from tests.training.method_support import (
    CORRIDOR,
    TREADMILL,
    at,
    learned,
    mean_return,
    trained,
    write,
)
from tests.training.test_checkpoint import edit_manifest

RIGHT, LEFT = 1, 3
PLACE = "def place(game, state): return int(game.snapshot(state).split(',')[1]) - 1\n"


def test_a_misleading_potential_shifts_every_value_and_keeps_the_best_policy(tmp_path):
    file = write(tmp_path, PLACE + "def estimate(game, state): return [3 - place(game, state)]")
    plain = learned(CORRIDOR, "q-learning", 4000, epsilon=1).move_values()
    shaped = learned(CORRIDOR, "q-learning", 4000, epsilon=1, shaping=True, knowledge=file)
    for place in range(6):
        here = at(CORRIDOR, "right " * place)
        shifted = {move: value - (3 - place) for move, value in plain(here).items()}
        assert shaped.move_values()(here) == pytest.approx(shifted)


def test_shaping_keeps_its_potential_at_a_time_limit(tmp_path):
    file = write(tmp_path, "def estimate(game, state): return [7]")
    settings = {"discount": 0.5, "step_size": 0.5, "shaping": True, "knowledge": file}
    values = learned(TREADMILL, "q-learning", 450, **settings).move_values()
    assert max(values(at(TREADMILL, "0")).values()) == pytest.approx(2 - 7, abs=0.01)


def test_values_that_start_from_the_heuristic_need_no_learning():
    values = learned(MAZE, "q-learning", 0, initial_from_heuristic=True).move_values()
    assert len(greedy_path(game_of(MAZE), values)) == SHORTEST_PATH


def test_optimism_explores_with_no_random_moves():
    values = learned(MAZE, "q-learning", 100_000, initial=1, epsilon=0).move_values()
    assert len(greedy_path(game_of(MAZE), values)) == SHORTEST_PATH


@pytest.mark.parametrize("held", [0, 5])
def test_a_subgoal_pays_once_and_not_if_held_at_the_start(tmp_path, held):
    source = f"def subgoals(game, state): return {held} + (place(game, state) >= 1)"
    settings = {"knowledge": write(tmp_path, PLACE + source), "subgoal_reward": 10, "discount": 0}
    first = learned(CORRIDOR, "q-learning", 1, policy="mcts", **settings).move_values()
    assert first(at(CORRIDOR))[RIGHT] == 10
    assert first(at(CORRIDOR, "right"))[RIGHT] == 0


def test_a_users_abstraction_shares_one_row_and_plays_from_the_checkpoint(tmp_path):
    file = write(tmp_path, "def abstract(game, state, seat): return 'anywhere'")
    agent = load_agent(
        str(trained(CORRIDOR, "monte-carlo", tmp_path / "run", 3000, knowledge=file))
    )
    assert len(agent.checkpoint.tensors["keys"]) == 1
    assert agent.decide(at(CORRIDOR, "right right")).move == RIGHT


def test_an_abstraction_lets_three_seats_learn_a_game_with_no_key(tmp_path):
    spec = f"{ROOT}/examples/floes.py:size=3"
    file = write(tmp_path, "def abstract(game, state, seat): return repr(state)")
    path = trained(spec, "q-learning", tmp_path / "run", 10_000, knowledge=file)
    gains = [mean_return(spec, path, 60, s) - mean_return(spec, "random", 60, s) for s in range(3)]
    assert sum(gains) > 0.3


def test_a_users_features_of_state_and_move_generalise(tmp_path):
    file = write(tmp_path, "def features(game, state, seat, move): return [1, move == 1]")
    path = trained(CORRIDOR, "sarsa", tmp_path / "run", 2000, representation="own", knowledge=file)
    agent = load_agent(str(path))
    assert agent.checkpoint.tensors["weights"].size == 2
    assert {agent.decide(at(CORRIDOR, "right " * n)).move for n in range(6)} == {RIGHT}


@pytest.mark.parametrize("slip", [0, 0.3])
def test_a_macro_is_discounted_by_its_length_and_stops_at_the_end(slip):
    """Only going right is ever best, so a macro of it is worth just what the move is."""
    spec = f"{CORRIDOR},slip={slip}"
    learner = learned(spec, "q-learning", 1_000_000, macros=[["right"] * 9], epsilon=1)
    start = learner.save().tensors["weights"][0]
    exact = learned(spec, "value-iteration", 10**6).metrics()["value"]
    assert (start[RIGHT], start[4]) == pytest.approx((exact, exact), rel=0.1)


def test_macros_reach_a_far_goal_sooner():
    spec = f"gridworld:rows=S{'.' * 60}G"
    plain = learned(spec, "q-learning", 3000)
    with_macro = learned(spec, "q-learning", 3000, macros=[["right"] * 10])
    assert with_macro.metrics()["episodes"] > 3 * plain.metrics()["episodes"]


def test_a_cut_episode_is_scored_by_the_estimate(tmp_path):
    file = write(tmp_path, PLACE + "def estimate(game, state): return [1e6 * place(game, state)]")
    learner = learned(CORRIDOR, "q-learning", 500, cutoff=1, knowledge=file, epsilon=1)
    values = learner.move_values()(at(CORRIDOR))
    assert (values[RIGHT], values[LEFT], learner.metrics()["episodes"]) == (5e5, 0, 500)


@pytest.mark.parametrize(
    ("source", "settings", "message"),
    [
        ("x = 1", {}, "defines none of"),
        ("def subgoals(*a): return 1", {}, "nothing in the file would be used"),
        ("estimate = 1", {"shaping": True}, "must be a function"),
        ("def estimate(*a): return 1", {"shaping": True}, "list of 1 finite"),
        ("def features(*a): return None", {"representation": "own"}, "list of numbers"),
        ("def features(*a): return []", {"representation": "own"}, "at least one feature"),
        (
            "def features(*a): return [1] * (1 + a[3])",
            {"representation": "own"},
            "list of 1 finite",
        ),
        ("def subgoals(*a): return 'one'", {"subgoal_reward": 1}, "must give a count"),
    ],
)
def test_a_faulty_knowledge_file_is_named(tmp_path, source, settings, message):
    with pytest.raises((CounterplayError, RulesError), match=message):
        learned(CORRIDOR, "sarsa", 10, knowledge=write(tmp_path, source), **settings)


def test_a_checkpoint_runs_no_file_but_the_one_that_it_was_trained_with(tmp_path):
    file = write(tmp_path, "def abstract(game, state, seat): return 0")
    path = trained(CORRIDOR, "sarsa", tmp_path / "run", 10, knowledge=file)
    architecture = load_agent(str(path)).checkpoint.architecture
    inside = shutil.copy(file, path)
    write(tmp_path, "raise AssertionError('this must not run')")
    with pytest.raises(InvalidInputError, match="needs its knowledge file"):
        load_agent(str(path))
    for named in (inside, "knowledge.py", f"{tmp_path}/other/../run/knowledge.py"):
        edit_manifest(path, architecture=architecture | {"knowledge": named})
        with pytest.raises(InvalidInputError, match="COUNTERPLAY_TRUST"):
            load_agent(str(path))


def test_a_strangers_checkpoint_runs_its_file_only_once_vouched_for(tmp_path, monkeypatch):
    file = write(tmp_path, "def abstract(game, state, seat): return 0")
    path = trained(CORRIDOR, "sarsa", tmp_path / "run", 10, knowledge=file)
    monkeypatch.setenv("COUNTERPLAY_HOME", str(tmp_path / "someone else"))
    with pytest.raises(InvalidInputError, match="not trained here"):
        load_agent(str(path))
    with pytest.raises(InvalidInputError, match="not trained here"):
        learned(CORRIDOR, "sarsa", 10, start_from=str(path))
    monkeypatch.setenv("COUNTERPLAY_TRUST", str(file))
    assert load_agent(str(path)).checkpoint.algorithm == "sarsa"
