"""The built-in games, as other libraries' environments."""

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo import test as pettingzoo_checks

from counterplay.errors import InvalidInputError, UnsupportedError
from counterplay.games import BUILT_IN_GAMES, load_game
from counterplay.games.environments import GymnasiumEnv, PettingZooEnv
from counterplay.games.tic_tac_toe import TicTacToe
from tests.server.harness import Race

# A game gives no bounds for its observations, and an empty board is all zeros.
pytestmark = pytest.mark.filterwarnings("ignore:.*(infinity|all zeros|single number)")


@pytest.mark.parametrize("name", BUILT_IN_GAMES)
def test_each_game_passes_the_libraries_own_checks(name):
    def make():
        return pettingzoo.make("aec", "counterplay/Game-v0", game=name)

    pettingzoo_checks.api_test(make(), num_cycles=150)
    pettingzoo_checks.seed_test(make, num_cycles=50)
    if load_game(name).seat_count == 1:
        for ignore in (False, True):
            env = gymnasium.make("counterplay/Game-v0", game=name, ignore_illegal=ignore)
            check_env(env.unwrapped)


def test_a_win_pays_both_seats_and_an_illegal_action_changes_nothing():
    env = PettingZooEnv("tic_tac_toe", render_mode="ansi")
    env.reset()
    for move in (0, 3, 1, 4):
        env.step(move)
    for illegal in (0, 9, -1):
        with pytest.raises(InvalidInputError, match="illegal"):
            env.step(illegal)
    assert not env.observe("player_1")["action_mask"].any()
    env.step(2)
    assert env.rewards == {"player_0": 1, "player_1": -1}
    assert all(env.terminations.values())
    assert "x x x" in env.render()


def test_the_move_limit_truncates():
    class Brief(TicTacToe):
        move_limit = 2

    env = PettingZooEnv(Brief())
    env.reset()
    env.step(0)
    assert not any(env.truncations.values())
    env.step(1)
    assert all(env.truncations.values())
    assert not any(env.terminations.values())


def episode(env, seed):
    env.action_space.seed(0)
    seen, total, over = [env.reset(seed=seed)[0].tolist()], 0, False
    while not over:
        observation, reward, terminated, truncated, _ = env.step(env.action_space.sample())
        seen.append(observation.tolist())
        total, over = total + reward, terminated or truncated
    return seen, total, terminated


def test_chance_follows_the_seed():
    env = GymnasiumEnv("2048")
    first = episode(env, 1)
    assert first == episode(env, 1) != episode(env, 2)
    assert first[1] > 0
    with pytest.raises(InvalidInputError, match="call reset"):
        env.step(0)


def test_an_adapted_game_keeps_its_own_truncation():
    assert episode(GymnasiumEnv("gym:CartPole-v1,max_episode_steps=3"), 0)[1:] == (3, False)


def test_an_illegal_action_raises_unless_it_is_to_be_ignored():
    strict, lenient = GymnasiumEnv("2048"), GymnasiumEnv("2048", ignore_illegal=True)
    seed = next(seed for seed in range(99) if not strict.reset(seed=seed)[1]["action_mask"].all())
    illegal = np.argmin(strict.action_masks())
    with pytest.raises(InvalidInputError, match="illegal"):
        strict.step(illegal)
    before, _ = lenient.reset(seed=seed)
    after, reward, *_, info = lenient.step(illegal)
    assert (after.tolist(), reward, info["illegal_action"]) == (before.tolist(), 0, True)


def test_a_game_that_does_not_fit_is_refused():
    with pytest.raises(UnsupportedError, match="use PettingZooEnv"):
        GymnasiumEnv("tic_tac_toe")
    with pytest.raises(UnsupportedError, match="no observe method"):
        PettingZooEnv(Race())
