"""The bandit's odds, and who may know them."""

import pytest
from click.testing import CliRunner

from counterplay.agents import Budget, load_agent
from counterplay.cli import main
from tests.games.support import position


def odds_of(here):
    pulled = map(here.after, here.legal_moves)
    return [here.game.chance_odds(each.state, [1])[0] for each in pulled]


@pytest.mark.parametrize("seed", range(4))
def test_search_finds_the_best_arm(seed):
    here = position(f"bandit:arms=5,seed={seed}")
    move = load_agent("mcts").decide(here, Budget(simulations=5000)).move
    assert odds_of(here)[move] == max(odds_of(here))


def test_the_odds_move_only_with_drift():
    assert odds_of(position("bandit", setup="500")) == odds_of(position("bandit"))
    early, late = (odds_of(position("bandit:drift=0.001", setup=pulls)) for pulls in ("0", "500"))
    assert late == pytest.approx([1 - odds for odds in early])


def test_a_player_sees_the_same_whatever_the_odds():
    shown = (
        CliRunner().invoke(main, ["play", f"bandit:seed={seed}"], input="moves\nquit\n").output
        for seed in (1, 2)
    )
    first, second = (text.partition("\n")[2] for text in shown)
    assert "10 arms" in first
    assert first == second
