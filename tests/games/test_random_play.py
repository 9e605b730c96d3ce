"""What random games tell about a game."""

import pytest

from counterplay.games import OVER, load_game
from counterplay.games.random_play import has_distant_reward, is_duel
from tests.training.deep.support import Script


class Partners(Script):
    def returns(self, state):
        return [float(self.to_move(state) == OVER)] * 2


class Unpaid(Script):
    return_range = None

    def returns(self, state):
        return [0.0, 0.0]


def test_a_duel_has_two_seats_no_secrets_and_stakes_that_cancel():
    assert is_duel(load_game("connect_four"))
    assert is_duel(Script())
    for game in (load_game("kuhn_poker"), Script((0, 1, 2)), Partners(), Unpaid()):
        assert not is_duel(game)


@pytest.mark.parametrize(
    ("spec", "is_distant"),
    [("gym:Acrobot-v1", True), ("gym:CartPole-v1", False), ("gridworld", False)],
)
def test_a_reward_is_distant_if_all_random_games_are_paid_alike(spec, is_distant):
    assert has_distant_reward(load_game(spec)) == is_distant
