"""Our rules beside other people's."""

import numpy as np
import pettingzoo
import pyspiel
import pytest

from counterplay.games import CHANCE, OVER, Position, load_game
from tests.games.support import random_game

SEATS = {pyspiel.PlayerId.CHANCE: CHANCE, pyspiel.PlayerId.TERMINAL: OVER}


@pytest.mark.parametrize(
    ("ours", "theirs", "count"),
    [
        *((name, name, 1000) for name in ("tic_tac_toe", "connect_four", "othello", "hex")),
        *((name, name, 1000) for name in ("gomoku", "mancala")),
        ("hex:size=5,swap=true", "hex(board_size=5,swap=true)", 1000),
        ("hex:size=19", "hex(board_size=19)", 20),
        ("gomoku:size=6,connect=4", "gomoku(size=6,connect=4)", 300),
    ],
)
def test_random_games_agree_with_openspiel(ours, theirs, count):
    game, referee = load_game(ours), pyspiel.load_game(theirs)
    for seed in range(count):
        state = referee.new_initial_state()
        for here in random_game(game, seed):
            if here.moves:
                state.apply_action(here.moves[-1])
            assert here.seat == SEATS.get(state.current_player(), state.current_player())
            assert list(here.legal_moves) == state.legal_actions()
        assert here.returns == state.returns()


@pytest.mark.parametrize(("max_tile", "count"), [(2048, 1000), (64, 100)])
def test_2048_agrees_with_openspiel_but_for_a_merge_that_it_fails_to_list(max_tile, count):
    """OpenSpiel omits a move whose only effect is a merge into a tile made by the last move.

    It plays such a move correctly, so each is checked by the score that it then gives.
    """
    game = load_game(f"2048:max_tile={max_tile}")
    referee = pyspiel.load_game("2048", {"max_tile": max_tile})
    for seed in range(count):
        state, last_score = referee.new_initial_state(), 0
        for here in random_game(game, seed):
            if here.moves:
                state.apply_action(here.moves[-1])
            assert here.seat == SEATS.get(state.current_player(), state.current_player())
            assert here.returns == state.returns()
            assert game.tiles(here.state) == state.observation_tensor(0)
            ours, theirs = here.legal_moves, state.legal_actions()
            assert set(ours) >= set(theirs)
            if here.seat == CHANCE:
                odds = [probability for _, probability in state.chance_outcomes()]
                assert np.allclose(game.chance_odds(here.state, ours), odds)
            elif here.seat == 0:
                for move in set(ours) - set(theirs):
                    assert state.child(move).returns()[0] > here.returns[0] > last_score
                last_score = here.returns[0]


@pytest.mark.parametrize(("size", "komi", "count"), [(9, 7.5, 1000), (5, 0, 1000), (19, 6.5, 5)])
def test_go_agrees_with_openspiel_but_for_superko(size, komi, count):
    """A move that OpenSpiel allows and we do not must be one that it ends the game on."""
    game = load_game(f"go:size={size},komi={komi}")
    referee = pyspiel.load_game("go", {"board_size": size, "komi": float(komi)})
    repetitions = 0
    for seed in range(count):
        state = referee.new_initial_state()
        for here in random_game(game, seed):
            if here.moves:
                state.apply_action(here.moves[-1])
            assert here.is_over == state.is_terminal()
            ours, theirs = here.legal_moves, state.legal_actions()
            if list(ours) != theirs:
                assert set(ours) < set(theirs)
                for move in set(theirs) - set(ours):
                    assert state.child(move).is_terminal()
                    repetitions += 1
        assert here.returns == state.returns()
    assert repetitions or size > 5


@pytest.mark.parametrize(
    ("ours", "theirs"), [("tic_tac_toe", "tictactoe-v3"), ("connect_four", "connect_four-v3")]
)
def test_random_games_agree_with_pettingzoo(ours, theirs):
    game, env = load_game(ours), pettingzoo.make("aec", f"classic/{theirs}")
    for seed in range(200):
        env.reset()
        for here in random_game(game, seed):
            if here.moves:
                env.step(here.moves[-1])
            seen, _, ended, _, _ = env.last()
            assert ended == here.is_over
            if not ended:
                assert env.agent_selection == env.possible_agents[here.seat]
                assert seen["action_mask"].nonzero()[0].tolist() == here.legal_moves
        assert [env.rewards[agent] for agent in env.possible_agents] == here.returns


def count_lines(game, state, depth, counts):
    """The sequences of `depth` moves, counting a finished game as one."""
    if game.to_move(state) == OVER:
        return 1
    moves = game.legal_moves(state)
    if depth == 1:
        return len(moves)
    key = (state.tobytes(), depth)
    if key not in counts:
        counts[key] = 0
        for move in moves:
            child = state.copy()
            game.apply(child, move)
            counts[key] += count_lines(game, child, depth - 1, counts)
    return counts[key]


def test_othello_perft():
    game = load_game("othello")
    counts = [count_lines(game, game.start(), depth, {}) for depth in range(1, 10)]
    assert counts == [4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288]


def test_tic_tac_toe_has_255168_games():
    game = load_game("tic_tac_toe")
    assert count_lines(game, game.start(), 9, {}) == 255_168


def test_a_win_that_fills_the_board_is_no_draw():
    end = Position.parse(load_game("connect_four"), "211131416572345677654327654322345677654321")
    assert end.returns == [-1, 1]
