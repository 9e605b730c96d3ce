import pytest

from counterplay.agents import load_agent
from counterplay.agents.equilibrium.cfr import Solver, exploitability, game_value
from counterplay.agents.equilibrium.measure import agent_exploitability
from counterplay.agents.equilibrium.tree import enumerate_tree
from counterplay.errors import UnsupportedError
from counterplay.games import load_game
from counterplay.games.cards import View


@pytest.mark.parametrize(("game", "known"), [("kuhn_poker", 0.458333), ("leduc_poker", 2.373611)])
def test_the_uniform_policy_has_its_known_exploitability(game, known):
    assert agent_exploitability(load_game(game), load_agent("random")) == pytest.approx(known)


@pytest.mark.parametrize(("game", "value"), [("kuhn_poker", -1 / 18), ("leduc_poker", -0.0856)])
def test_cfr_finds_the_value_of_the_game(game, value):
    tree = enumerate_tree(load_game(game))
    policy = Solver(tree).solve(1e-4)
    assert 0 <= exploitability(tree, policy) <= 1e-4
    assert game_value(tree, policy) == pytest.approx(value, abs=1e-4)


def test_best_bluffs_as_often_as_the_equilibrium_says():
    view, agent = View.read(load_game("kuhn_poker"), 1, "J", ["0:check"]), load_agent("best")
    bluffs = sum(
        view.move_name(agent.decide(view, seed=seed).move) == "bet" for seed in range(3000)
    )
    assert bluffs / 3000 == pytest.approx(1 / 3, abs=0.03)
    assert agent.decide(view).value == pytest.approx(-1, abs=0.01)


@pytest.mark.parametrize("game", ["hearts", "tic_tac_toe"])
def test_other_games_are_refused(game):
    with pytest.raises(UnsupportedError, match="not a card game for two"):
        load_agent("cfr").check_game(load_game(game))
