"""Value iteration, policy iteration and policy evaluation."""

import gymnasium
import numpy as np
import pytest
from scipy.optimize import linprog

from counterplay.agents import load_agent
from counterplay.errors import UnsupportedError
from counterplay.training import DivergedRunError
from counterplay.training.planning import graph
from examples.classic_experiments import RANDOM_WALK, make_learner
from tests.games.own_files import ROOT, write_game
from tests.training.method_support import at, learned, mean_return, trained, write

PLANNERS = ("value-iteration", "policy-iteration")


def planned(spec, algorithm="value-iteration", **settings):
    planner = learned(spec, algorithm, 10**6, **settings)
    assert planner.is_finished
    return planner


def linear_programme(env, discount):
    """The least values that no move can improve on."""
    states, rows, rewards = env.observation_space.n, [], []
    for state, moves in env.P.items():
        for outcomes in moves.values():
            row = np.zeros(states)
            row[state] = -1
            for odds, after, _, ended in outcomes:
                row[after] += discount * odds * (not ended)
            rows.append(row)
            rewards.append(-sum(odds * reward for odds, _, reward, _ in outcomes))
    return linprog(np.ones(states), rows, rewards, bounds=(None, None)).x


@pytest.mark.parametrize("name", ["FrozenLake8x8-v1", "Taxi-v4"])
def test_both_agree_with_a_linear_programme(name):
    env = gymnasium.make(name).unwrapped
    exact = linear_programme(env, 0.99)
    for algorithm in PLANNERS:
        planner = planned(f"gym:{name}", algorithm)
        assert planner.values[planner.graph.seats == 0] == pytest.approx(exact, abs=1e-8)
        assert planner.metrics()["value"] == pytest.approx(
            env.initial_state_distrib @ exact, abs=1e-8
        )


@pytest.mark.parametrize(
    "spec",
    ["gridworld", "gridworld:map=lake8", "gridworld:map=keys,slip=0.2", "tic_tac_toe"],
)
def test_value_and_policy_iteration_agree(spec):
    by_value, by_policy = (planned(spec, algorithm).values for algorithm in PLANNERS)
    assert by_value.any()
    assert by_value == pytest.approx(by_policy, abs=1e-8)


def test_the_extracted_policy_earns_its_value(tmp_path):
    assert mean_return("gridworld", trained("gridworld", "policy-iteration", tmp_path), 1) == -13


@pytest.mark.parametrize("spec", ["gridworld:map=lake", "gym:Taxi-v4"])
def test_evaluating_the_best_policy_gives_the_best_value(tmp_path, spec):
    path = trained(spec, "value-iteration", tmp_path)
    best, at_random = (planned(spec, policy=p).metrics()["value"] for p in (str(path), "random"))
    assert best == pytest.approx(planned(spec).metrics()["value"], abs=1e-8)
    assert at_random < best - 0.1


def test_a_plain_python_game_is_evaluated_exactly():
    planner = planned(RANDOM_WALK, policy="random")
    assert sorted(planner.values) == pytest.approx(np.arange(1, 20) / 10 - 1, abs=1e-8)


def test_what_chance_pays_before_the_first_decision_is_not_discounted(tmp_path):
    source = """
        from counterplay.games import CHANCE, OVER, Game

        class Gift(Game):
            seat_count, action_count, discount = 1, 2, 0.5
            return_range, running_rewards = None, True
            def start(self): return []
            def to_move(self, state): return (CHANCE, 0, OVER)[len(state)]
            def legal_moves(self, state): return [0, 1]
            def apply(self, state, move): state.append(move)
            def returns(self, state): return [sum(pay * n for pay, n in zip((10, 1), state))]
            def key(self, state): return tuple(state)
    """
    assert planned(write(tmp_path, source, "gift.py")).metrics()["value"] == 5 + 1


def test_a_far_goal_is_found_in_memory_linear_in_the_grid(tmp_path):
    sizes = {}
    for side in (100, 200):
        rows = ["S" + "." * (side - 1), *["." * side] * (side - 2), "." * (side - 1) + "G"]
        spec = "gridworld:map=" + write(tmp_path, "\n".join(rows), f"{side}.txt")
        planner = planned(spec)
        assert planner.metrics()["value"] == pytest.approx(0.99 ** (2 * side - 3))
        sizes[side] = sum(part.nbytes for part in planner.graph)
    assert sizes[200] == pytest.approx(4 * sizes[100], rel=0.01)


@pytest.mark.parametrize(
    "spec", ["connect_four", "go", "2048", "mancala", "openspiel:breakthrough"]
)
def test_a_large_game_is_refused_without_enumerating_it(spec, monkeypatch):
    monkeypatch.delattr(graph, "_enumerate")
    with pytest.raises(UnsupportedError, match=r"more than .* states"):
        make_learner(spec, "value-iteration")


@pytest.mark.parametrize(
    ("spec", "settings", "message"),
    [
        ("bandit", {}, "leaves part of the state out"),
        ("kuhn_poker", {}, "try cfr"),
        ("gym:CartPole-v1", {}, "starts at random"),
        (str(ROOT / "examples/floes.py"), {}, "one seat, or two"),
        ("tic_tac_toe", {"max_states": 4519}, "more than 4,519 states"),
    ],
)
def test_other_games_are_refused_with_the_cause(spec, settings, message):
    with pytest.raises(UnsupportedError, match=message):
        make_learner(spec, "policy-iteration", **settings)


def test_a_duel_in_plain_python_is_solved_by_minimax(tmp_path):
    spec = write_game(tmp_path, "def key(self, state): return repr(state)")
    decision = load_agent(str(trained(spec, "value-iteration", tmp_path / "run"))).decide(at(spec))
    assert (at(spec).move_name(decision.move), decision.value) == ("2", 1)


def test_values_that_never_settle_are_not_passed_off_as_a_solution(tmp_path):
    with pytest.raises(DivergedRunError, match="set a discount below 1"):
        trained("gridworld:step_reward=1", "value-iteration", tmp_path, max_sweeps=50)
