import itertools
import random
import time

import pytest

from counterplay.errors import InvalidInputError, NotFoundError
from counterplay.games import Position, load_game
from tests.games.support import position, solve

EMPTY_ROWS = "......./" * 4


@pytest.mark.parametrize(
    ("game", "moves", "snapshot"),
    [
        ("tic_tac_toe", "a1 C1 b2", "x.o/.x./... o"),
        ("connect_four", "4 4 1", EMPTY_ROWS + "...o.../x..x... o"),
        (
            "othello",
            "d3",
            "......../......../...x..../...xx.../...xo.../" + "/".join(["." * 8] * 3) + " o",
        ),
    ],
)
def test_snapshots(game, moves, snapshot):
    assert position(game, moves).snapshot == snapshot


@pytest.mark.parametrize(
    ("game", "setup", "cause"),
    [
        ("tic_tac_toe", "xxx/.../... o", "3 x and 0 o"),
        ("tic_tac_toe", "x../.../... x", "x cannot be to move"),
        ("tic_tac_toe", "xxx/ooo/... x", "after the game was won"),
        ("tic_tac_toe", "x../.../...", "side to move"),
        ("tic_tac_toe", "x../..../... o", "row 2 has 4"),
        ("tic_tac_toe", "x../... o", "3 rows"),
        ("tic_tac_toe", "0../.../... o", "'0'"),
        ("connect_four", EMPTY_ROWS + "x....../....... o", "floats"),
        ("connect_four", EMPTY_ROWS + "x....../o...... x", "no order of moves"),
        ("connect_four", EMPTY_ROWS + "oooo.../xxxx... x", "no order of moves"),
        ("othello", "/".join(["." * 8] * 8) + " x", "centre"),
        (
            "othello",
            "x......./......../......../...ox.../...xo.../" + "/".join(["." * 8] * 3) + " x",
            "joined",
        ),
    ],
)
def test_an_impossible_snapshot_names_its_cause(game, setup, cause):
    with pytest.raises(InvalidInputError, match=cause) as raised:
        position(game, setup=setup)
    assert raised.value.reason == "BAD_SNAPSHOT"


def test_exactly_the_reachable_tic_tac_toe_snapshots_are_read():
    reachable, read = {}, set()
    solve(position("tic_tac_toe"), reachable)
    for marks, side in itertools.product(itertools.product(".xo", repeat=9), "xo"):
        setup = "{}{}{}/{}{}{}/{}{}{} {}".format(*marks, side)
        try:
            read.add(position("tic_tac_toe", setup=setup).snapshot)
        except InvalidInputError:
            continue
    assert read == set(reachable)


@pytest.mark.parametrize(
    ("game", "moves", "reason", "cause"),
    [
        ("connect_four", "8", "UNREADABLE_MOVE", "1 to 7"),
        ("connect_four", "1 1 1 1 1 1 1", "ILLEGAL_MOVE", r"moves\[6\]: '1' is illegal"),
        ("connect_four", "1 2 1 2 1 2 1 2", "GAME_OVER", r"moves\[7\]"),
        ("tic_tac_toe", "d1", "UNREADABLE_MOVE", "a1 to c3"),
        ("othello", "pass", "ILLEGAL_MOVE", "d3 c4 f5 e6"),
    ],
)
def test_a_bad_move_names_its_cause(game, moves, reason, cause):
    with pytest.raises(InvalidInputError, match=cause) as raised:
        position(game, moves)
    assert raised.value.reason == reason


def test_an_unknown_game_gets_a_suggestion():
    with pytest.raises(NotFoundError, match="did you mean 'connect_four'"):
        load_game("connect4")


def test_an_impossible_connect_four_board_is_refused_at_once():
    game, began = load_game("connect_four"), time.process_time()
    with pytest.raises(InvalidInputError, match="no order of moves"):
        Position.parse(game, setup="ooxoxox/oxxxooo/oxxoxxo/xoxxoox/xoooxxo/oxxxoox x")
    assert time.process_time() - began < 0.1


def test_branches_of_one_position_keep_their_own_moves():
    rng, game = random.Random(0), load_game("go:size=5")
    known = [(Position.parse(game), ())]
    for _ in range(500):
        here, moves = rng.choice(known[-8:])
        if not here.is_over:
            move = rng.choice(here.legal_moves[:3])
            known.append((here.after(move), (*moves, move)))
    assert all((here.moves, here.ply) == (moves, len(moves)) for here, moves in known)


@pytest.mark.parametrize("spec", ["2048", "bandit", "mancala", "go:size=19", "hearts"])
def test_a_whole_game_is_replayed_in_compiled_code(spec):
    rng, here = random.Random(0), Position.parse(load_game(spec))
    while not here.is_over:
        here = here.after(rng.choice(here.legal_moves))
    state = here.game.start()
    assert tuple(here.game.play_names(state, [*here.history(), "a1"])) == here.moves
    assert (state == here.state).all()
