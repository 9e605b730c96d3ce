"""Known results come out, from the experiments that examples/classic_results.py draws."""

import math

import numpy as np
import pytest

from counterplay.agents import load_agent
from counterplay.training import DivergedRunError
from examples import classic_experiments as experiments
from tests.training.method_support import at, learned, trained


def test_on_the_cliff_q_learning_takes_the_edge_and_sarsa_earns_more():
    bold_returns, bold_paths = experiments.cliff("q-learning", runs=5)
    safe_returns, safe_paths = experiments.cliff("sarsa", runs=5)
    assert bold_paths == [experiments.EDGE_PATH] * 5
    assert sum(map(experiments.is_safe_path, safe_paths)) >= 4
    assert safe_returns[-100:].mean() > bold_returns[-100:].mean() + 10


def test_on_the_random_walk_a_middling_n_beats_both_ends():
    least = {
        n: min(experiments.walk_error(n, size, runs=10) for size in (0.02, 0.05, 0.2, 0.6, 0.9))
        for n in (1, 4, 512)
    }
    assert least[4] < min(least[1], least[512])


def test_ucb_regret_grows_logarithmically_and_epsilon_firsts_linearly():
    """By the regret added in each of the last two powers of ten."""
    ucb, first = (
        np.diff(experiments.stationary_regret(rule, runs=60)[3::3])
        for rule in ("ucb", "epsilon-first")
    )
    assert ucb[1] == pytest.approx(ucb[0], rel=0.3)
    assert first[1] == pytest.approx(10 * first[0], rel=0.3)
    assert first[1] > 3 * ucb[1]


def test_under_drift_a_fixed_step_beats_the_mean():
    fixed, mean, _ = (
        experiments.drifting_regret(name, 2)[-1] for name in experiments.DRIFT_LEARNERS
    )
    assert fixed < mean / 2


def test_bairds_star_diverges_off_policy_only():
    _, sizes, diverged = experiments.baird("q-learning")
    assert (diverged, sizes[-1] > 1000) == (True, True)
    _, sizes, diverged = experiments.baird("sarsa")
    assert (diverged, sizes[-1] < 0.5) == (False, True)


def test_a_diverging_run_stops_and_keeps_its_last_good_checkpoint(tmp_path):
    star, settings = experiments.BAIRD_STAR, experiments.BAIRD_SETTINGS
    trained(star, "q-learning", tmp_path, 1000, **settings)
    with pytest.raises(DivergedRunError, match=r"off-policy.*last good checkpoint") as caught:
        trained(star, "q-learning", tmp_path, 10**6, resume=True, **settings)
    agent = load_agent(str(tmp_path))
    assert 1000 <= agent.checkpoint.manifest.steps == caught.value.result.steps < 20_000
    assert math.isfinite(agent.decide(at(star)).value)


def test_shaping_at_least_halves_the_episodes_and_keeps_the_best_moves():
    plain, shaped = (
        sum(experiments.episodes_to_shortest_path(seed, **settings) for seed in range(6))
        for settings in experiments.SHAPINGS.values()
    )
    assert shaped <= plain / 2
    tables = [
        learned(experiments.MAZE, "q-learning", 500_000, epsilon=1, **settings).save().tensors
        for settings in experiments.SHAPINGS.values()
    ]
    assert np.array_equal(*(table["keys"] for table in tables))  # the same random walks
    best = [t["weights"] > t["weights"].max(axis=1, keepdims=True) - 1e-9 for t in tables]
    assert np.array_equal(*best)


@pytest.mark.learning
def test_linear_sarsa_solves_mountain_car(tmp_path):
    assert experiments.mountain_car(tmp_path, seed=0)[-1] >= -110
