"""What every adapted game must do, on the libraries' real games."""

import numpy as np
import pytest

from counterplay.agents import Budget, load_agent
from counterplay.errors import InvalidInputError, NotFoundError, UnsupportedError
from counterplay.games import Position, load_game
from counterplay.games.adapters import diagram_for, varied_setup
from tests.adapters.support import random_game

SEARCHABLE = [
    "pettingzoo:classic/chess-v6",
    "pettingzoo:classic/tictactoe-v3",
    "pettingzoo:classic/connect_four-v3",
    "pettingzoo:classic/go-v6,board_size=5,komi=0.5",
    "gym:CartPole-v1",
    "gym:FrozenLake-v1,is_slippery=false,map_name=8x8",
    "gym:Taxi-v4",
    "openspiel:backgammon",
    "openspiel:2048",
    "openspiel:chess",
    "openspiel:pig,players=3,winscore=10",
    "openspiel:go(board_size=5,komi=1.5)",
]
REFUSED = {
    "pettingzoo:classic/leduc_holdem-v4": "hidden cards",
    "pettingzoo:classic/texas_holdem-v4,num_players=3": "hidden cards",
    "pettingzoo:classic/texas_holdem_no_limit-v6": "hidden cards",
    "pettingzoo:classic/hanabi-v5": "hidden cards",
    "pettingzoo:classic/rps-v2": "same time",
    "pettingzoo:tests/relay-v0": "same time",
    "gym:FrozenLake-v1": "draws still to come",
    "gym:Taxi-v4,is_rainy=true": "draws still to come",
    "gym:Blackjack-v1": "hidden card",
    "openspiel:leduc_poker": "hidden information",
    "openspiel:hearts": "hidden information",
    "openspiel:goofspiel,num_cards=4": "same time",
}
pytestmark = pytest.mark.filterwarnings("ignore:.*precision lowered")


@pytest.mark.parametrize("spec", [*SEARCHABLE, *REFUSED])
def test_a_game_replays_from_its_spec_setup_and_notation(spec):
    game = load_game(spec)
    assert game.spec == spec
    positions = random_game(game, setup=varied_setup(game, 2**40 + 7), longest=120)
    for position in (positions[-1], positions[len(positions) // 2], positions[0]):
        again = Position.parse(load_game(game.spec), position.history(), position.setup)
        assert (again.moves, again.seat) == (position.moves, position.seat)
        assert list(again.returns) == list(position.returns)
        assert len(position.returns) == game.seat_count
        for seat in range(game.seat_count):
            seen = game.observe(position.state, seat)
            assert seen.shape == game.observation_shape
            assert np.array_equal(seen, again.game.observe(again.state, seat))
            assert diagram_for(position, seat) == diagram_for(again, seat)
            assert "\x1b" not in diagram_for(position, seat)
        names = [position.move_name(move) for move in position.legal_moves]
        assert [position.parse_move(name.swapcase()) for name in names] == [*position.legal_moves]


@pytest.mark.parametrize("spec", SEARCHABLE)
def test_search_moves_and_leaves_the_position_as_it_was(spec):
    game = load_game(spec)
    position = next(each for each in random_game(game, longest=9)[2:] if each.seat >= 0)
    before = position.diagram, game.observe(position.state, 0).tolist()
    decision = load_agent("mcts").decide(position, Budget(simulations=8))
    assert decision.move in position.legal_moves
    assert (position.diagram, game.observe(position.state, 0).tolist()) == before
    assert not game.hidden_information


@pytest.mark.parametrize(("spec", "cause"), REFUSED.items())
def test_search_is_refused_by_cause(spec, cause):
    game = load_game(spec)
    with pytest.raises(UnsupportedError, match=cause):
        load_agent("best").check_game(game)
    assert game.hidden_information == ("draws" not in cause)


@pytest.mark.parametrize(
    "spec",
    ["pettingzoo:classic/leduc_holdem-v4", "pettingzoo:classic/hanabi-v5", "openspiel:hearts"],
)
def test_the_setup_varies_the_deal_and_only_a_seats_own_diagram_shows_it(spec):
    game = load_game(spec)
    deals = [Position.parse(game, setup=varied_setup(game, seed)) for seed in range(12)]
    assert len({diagram_for(deal, 0) for deal in deals}) > 2
    assert len({deal.diagram for deal in deals if deal.seat == 0}) == 1
    assert [deal.snapshot for deal in deals] == [deal.setup for deal in deals]


@pytest.mark.parametrize("spec", ["pettingzoo:classic/leduc_holdem-v4", "openspiel:kuhn_poker"])
def test_a_seats_diagram_does_not_depend_on_the_other_hand(spec):
    game = load_game(spec)
    other_hands = {}
    for seed in range(60):
        deal = Position.parse(game, setup=f"seed={seed}")
        other_hands.setdefault(diagram_for(deal, 0), set()).add(diagram_for(deal, 1))
    assert max(map(len, other_hands.values())) > 1


@pytest.mark.parametrize(
    ("written", "spec"),
    [
        ("PettingZoo: classic/chess", "pettingzoo:classic/chess-v6"),
        ("pettingzoo:classic/go_v6:board_size=9", "pettingzoo:classic/go-v6,board_size=9"),
        ("gym:Blackjack-v1: sab = False, natural=TRUE", "gym:Blackjack-v1,natural=true,sab=false"),
        ("openspiel:Go:komi=7,board_size=5", "openspiel:go,board_size=5,komi=7"),
    ],
)
def test_a_spec_has_one_spelling(written, spec):
    assert load_game(written).spec == spec


@pytest.mark.parametrize(
    ("spec", "error", "words"),
    [
        ("gym:", NotFoundError, "gym:CartPole-v1"),
        ("gym:Cartpole-v1", NotFoundError, "CartPole"),
        ("pettingzoo:classic/ches-v6", NotFoundError, "did you mean 'classic/chess-v6'"),
        ("openspiel:backgamon", NotFoundError, "did you mean 'backgammon'"),
        ("gym:Pendulum-v1", UnsupportedError, "continuous"),
        ("gym:no_such_module:Thing-v0", UnsupportedError, "'no_such_module'"),
        ("openspiel:negotiation", UnsupportedError, "replayed"),
        ("gym:CartPole-v1,gravity=3", InvalidInputError, "gravity"),
        ("gym:CartPole-v1,gravity", InvalidInputError, "key=value"),
        ("gym:CartPole-v1,render_mode=human", InvalidInputError, "render_mode"),
        ("gym:Blackjack-v1,perfect_information=true", InvalidInputError, "hidden card"),
        ("pettingzoo:classic/chess-v6,size=9", InvalidInputError, "no option 'size'"),
        ("pettingzoo:classic/go-v6,board_size=1", InvalidInputError, "board_size"),
        ("pettingzoo:classic/hanabi-v5,random_start_player=true", InvalidInputError, "first move"),
        ("openspiel:go,boardsize=9", InvalidInputError, "did you mean 'board_size'"),
        ("openspiel:go,board_size=50", InvalidInputError, "up to 19"),
    ],
)
def test_a_game_that_cannot_load_says_why(spec, error, words):
    with pytest.raises(error, match=words):
        load_game(spec)


@pytest.mark.parametrize("setup", ["7", "seed=-1", "seed=x", "seed=99999999999"])
def test_a_bad_seed_is_refused(setup):
    with pytest.raises(InvalidInputError, match="seed=N"):
        Position.parse(load_game("gym:CartPole-v1"), setup=setup)
