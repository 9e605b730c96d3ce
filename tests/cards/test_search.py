import random

import pytest

from counterplay.agents import Budget, load_agent
from counterplay.games import Position, load_game
from counterplay.games.cards import View
from counterplay.games.cards.view import sample_world, sight_of
from counterplay.tournament import Tournament, run_tournament
from tests.games.support import random_game


@pytest.mark.parametrize("spec", ["hearts", "leduc_poker", "kuhn_poker"])
@pytest.mark.parametrize(
    "agent", ["heuristic", "uct", "mcts", "mcts:unseen=ignore,width=2", "best"]
)
def test_deals_that_look_the_same_get_the_same_answer(spec, agent):
    game, agent, rng = load_game(spec), load_agent(agent), random.Random(0)
    turns = [here for here in random_game(game, 3) if here.seat >= 0]
    for here in turns[:: 1 + len(turns) // 8]:
        worlds = [here] + [sample_world(game, sight_of(here, here.seat), rng) for _ in range(3)]
        answers = [agent.decide(w, Budget(simulations=200), 7, candidate_count=13) for w in worlds]
        assert answers[1:] == answers[:-1]
        assert {each.move for each in answers[0].candidates} == set(here.legal_moves)
        assert not any(each.continuation or each.proven for each in answers[0].candidates)


@pytest.mark.parametrize(("card", "value"), [("J", -2), ("Q", 0), ("K", 2)])
def test_a_call_is_valued_over_the_cards_that_the_other_seat_may_hold(card, value):
    view = View.read(load_game("kuhn_poker"), 1, card, ["0:bet"])
    agent = load_agent("uct:exploration=20")
    candidates = agent.decide(view, Budget(simulations=20_000), candidate_count=2).candidates
    values = {view.move_name(each.move): each.value for each in candidates}
    assert values == pytest.approx({"fold": -1, "call": value}, abs=0.06)


def test_search_passes_the_bare_queen_of_spades():
    game = load_game("hearts")
    mine = "QS 2C 3C 4C 5C 2D 3D 4D 5D 2H 3H 4H 5H".split()  # noqa: SIM905
    rest = [card for card in game.deck if card not in mine]
    here = Position.parse(game, game.dealt_in_turn([mine, rest[:13], rest[13:26], rest[26:]]))
    for _ in range(3):
        here = here.after(load_agent("mcts").decide(here, Budget(simulations=5000)).move)
    assert "QS" in here.history()[52:]


@pytest.mark.parametrize("agent", ["mcts", "heuristic"])
def test_search_and_its_playouts_each_beat_plain_search_at_hearts(agent):
    wanted = Tournament(
        "hearts:pass=none", [agent, "uct"], 160, simulations=100, seed=1, gauntlet=True
    )
    informed, plain = run_tournament(wanted).standings
    assert informed.agent == agent
    assert informed.return_low > plain.mean_return
