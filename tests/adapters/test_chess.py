import random
import time

import numpy as np
import pettingzoo
import pytest

from counterplay.agents import Budget, load_agent
from counterplay.errors import InvalidInputError
from counterplay.games import Position, load_game

CHESS = load_game("pettingzoo:classic/chess-v6")


def referee(choose):
    """Plays one game beside the real environment, comparing all that either can show."""
    env, position = pettingzoo.make("aec", "classic/chess-v6"), Position.parse(CHESS)
    env.reset()
    while True:
        assert position.is_over == env.terminations["player_0"]
        assert list(position.returns) == list(env.rewards.values())
        for seat, agent in enumerate(env.possible_agents):
            seen = env.observe(agent)
            assert np.array_equal(seen["observation"], CHESS.observe(position.state, seat))
            if seat == position.seat:
                assert np.flatnonzero(seen["action_mask"]).tolist() == position.legal_moves
        if position.is_over:
            return position
        move = choose(position)
        name, position = position.move_name(move), position.after(move)
        env.step(move)
        assert env.unwrapped.board.peek().uci() == name


@pytest.mark.parametrize("seed", range(4))
def test_random_games_agree_with_the_environment(seed):
    rng = random.Random(seed)
    assert referee(lambda position: rng.choice(position.legal_moves)).is_over


@pytest.mark.parametrize("seed", range(8))
def test_games_that_go_back_and_forth_agree_with_the_environment(seed):
    rng, played = random.Random(seed), ["", ""]

    def choose(position):
        names = [position.move_name(move) for move in position.legal_moves]
        back = played[-2][2:4] + played[-2][:2]
        played.append(back if back in names and rng.random() < 0.7 else rng.choice(names))
        return position.parse_move(played[-1])

    assert referee(choose).is_over


def test_castling_en_passant_and_promotion_agree_with_the_environment():
    line = "e2e4 d7d6 e4e5 f7f5 e5f6 c8e6 f6g7 b8c6 g7h8n d8d7 g1f3 e8c8 f1e2 a7a6 e1g1 "
    moves = iter((line + "c8b8 g1h1 b8c8 h1g1 " * 2).split())
    last = referee(lambda position: position.parse_move(next(moves)))
    assert last.returns == (0, 0)


@pytest.mark.parametrize(
    ("fen", "mate"),
    [
        ("rnbqkbnr/pppp1ppp/8/4p3/6P1/5P2/PPPPP2P/RNBQKBNR b KQkq - 0 2", "d8h4"),
        ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", "a1a8"),
        ("6nb/5Ppk/6pp/8/8/8/8/K7 w - - 0 1", "f7f8n"),
    ],
)
def test_one_simulation_finds_mate_in_one(fen, mate):
    position = Position.parse(CHESS, setup=fen)
    assert position.snapshot == fen
    for seed in range(5):
        move = load_agent("mcts").decide(position, Budget(simulations=1), seed).move
        assert position.move_name(move) == mate


def test_search_takes_a_free_queen_in_time():
    position, agent = Position.parse(CHESS, ["e2e4", "e7e6", "d2d4", "d8g5"]), load_agent("best")
    assert position.move_name(agent.decide(position, Budget(simulations=200)).move) == "c1g5"
    began = time.perf_counter()
    agent.decide(position, Budget(seconds=0.1))
    assert time.perf_counter() - began < 1


@pytest.mark.parametrize(
    ("moves", "setup", "words"),
    [
        (["e4"], "", "write UCI"),
        (["e2e5"], "", "illegal here"),
        (["a7a8"], "7k/P7/8/8/8/8/8/K7 w - - 0 1", "a7a8q"),
        ([], "rubbish", "not a FEN"),
        ([], "8/8/8/8/8/8/8/K7 w - - 0 1", "no game leads to this FEN"),
    ],
)
def test_bad_notation_is_named(moves, setup, words):
    with pytest.raises(InvalidInputError, match=words):
        Position.parse(CHESS, moves, setup)
