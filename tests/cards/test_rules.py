"""The card games beside OpenSpiel's, and their views."""

import pyspiel
import pytest

from counterplay.games import CHANCE, Position, load_game
from counterplay.games.cards import View
from tests.games.support import random_game
from tests.games.test_referees import SEATS

PASSES = ["none", "left", "across", "right"]  # in the order of OpenSpiel's first chance node
CARD_GAMES = ["kuhn_poker", "leduc_poker", *(f"hearts:pass={each}" for each in PASSES)]


@pytest.mark.parametrize("spec", CARD_GAMES)
def test_random_deals_agree_with_openspiel(spec):
    game = load_game(spec)
    referee = pyspiel.load_game(game.name)
    for seed in range(1000):
        state = referee.new_initial_state()
        if game.name == "hearts":
            state.apply_action(PASSES.index(spec.partition("=")[2]))
        for here in random_game(game, seed):
            if here.moves:
                state.apply_action(here.moves[-1])
            assert here.seat == SEATS.get(state.current_player(), state.current_player())
            assert list(here.legal_moves) == sorted(state.legal_actions())
        assert here.returns == state.returns()


def test_shooting_the_moon():
    game = load_game("hearts:pass=none")
    here = Position.parse(game, game.deck)  # each seat is dealt one whole suit
    while not here.is_over:
        here = here.after(here.legal_moves[0])
    assert here.returns == [26, 0, 0, 0]


@pytest.mark.parametrize("spec", CARD_GAMES)
def test_every_view_of_a_real_game_reads_back_and_answers_as_the_truth_does(spec):
    game = load_game(spec)
    for seed in range(3 if game.name == "hearts" else 60):
        for here in list(random_game(game, seed))[game.deal_length :]:
            for seat in {here.seat, seed % game.seat_count} & set(range(game.seat_count)):
                view = View.of(here, seat)
                typed = [f" {event} ".swapcase() for event in view.sight.events]
                assert View.read(game, seat, view.snapshot.lower(), typed).sight == view.sight
                assert (game.observe(view.state, seat) == game.observe(here.state, seat)).all()
                if here.seat == seat:
                    moves = here.legal_moves
                    assert (view.seat, view.legal_moves) == (seat, moves)
                    assert game.rate_moves(view.state, moves) == game.rate_moves(here.state, moves)
                assert (view.seat == CHANCE) == (here.seat == CHANCE)
