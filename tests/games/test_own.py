"""Loading a user's file, in plain Python or compiled."""

import random
import subprocess
import sys
import traceback

import pytest

from counterplay.agents import Budget, load_agent
from counterplay.errors import CounterplayError, InvalidInputError
from counterplay.games import Position, load_game
from counterplay.games.checked import RulesError
from tests.games.own_files import ROOT, STICKS, write_compiled_floes, write_game


def best_move(game):
    return load_agent("mcts").decide(Position.parse(game), Budget(simulations=3000)).move


def test_a_spec_loads_the_same_game_from_anywhere_and_without_numba(tmp_path, monkeypatch):
    write_game(tmp_path, name="my games/Last-Stick.py")
    monkeypatch.chdir(tmp_path)
    game = load_game(" my games/Last-Stick.py: Sticks = 7")
    assert (game.name, best_move(game)) == ("Last-Stick", 3)
    script = (
        "import sys; from counterplay.games import load_game; game = load_game(sys.argv[1]);"
        "print(game.spec, game.sticks, 'numba' in sys.modules)"
    )
    shown = subprocess.check_output([sys.executable, "-c", script, game.spec], cwd=ROOT, text=True)
    assert shown == f"{game.spec} 7 False\n"


def test_files_and_their_siblings_may_share_names(tmp_path):
    games = []
    for count in (5, 6):
        path = write_game(
            tmp_path / str(count),
            "def start(self): return {'left': pile.SIZE, 'turn': 0}",
            before="import pile",
        )
        (tmp_path / str(count) / "pile.py").write_text(f"SIZE = {count}")
        games.append(load_game(path))
    assert [best_move(game) for game in games] == [1, 2]


def test_a_file_may_import_the_package_that_it_is_named_after(tmp_path):
    path = write_game(
        tmp_path, "name = colorsys.__name__", before="import colorsys", name="colorsys.py"
    )
    assert load_game(path).name == "colorsys"
    assert hasattr(sys.modules["colorsys"], "rgb_to_hsv")


def test_an_edited_file_is_read_again(tmp_path):
    names = [load_game(write_game(tmp_path, f"name = {name!r}")).name for name in "ab"]
    assert names == ["a", "b"]


def test_the_game_may_be_a_dataclass_beside_a_private_base(tmp_path):
    (tmp_path / "g.py").write_text(
        "from __future__ import annotations\nfrom dataclasses import dataclass\n"
        + STICKS.replace("Sticks", "_Sticks")
        + "@dataclass\nclass Pile(_Sticks):\n    sticks: int\n"
    )
    assert best_move(load_game(f"{tmp_path}/g.py:sticks=6")) == 2
    with pytest.raises(InvalidInputError, match="missing a required argument: 'sticks'"):
        load_game(f"{tmp_path}/g.py")


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        (None, "", "No such file"),
        ("from counterplay.games import Game", "", "no subclass of Game"),
        (STICKS + "class More(Sticks): pass", "", r"several subclasses of Game \(Sticks, More\)"),
        (STICKS.replace("def returns", "def score"), "", "Sticks must define returns"),
        (STICKS.replace("action_count", "actions"), "", "must set action_count"),
        (STICKS + "    seat_count = 0", "", "seat_count must be a whole number from 1, not 0"),
        (STICKS + "    return_range = (1, -1)", "", "return_range must be"),
        (STICKS + "    hidden_information = True", "", "hidden_information must be False"),
        (STICKS, ":stick=3", "did you mean 'sticks'"),
        (STICKS, ":sticks=many", "sticks must be a whole number"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, source, options, words):
    if source:
        (tmp_path / "g.py").write_text(source)
    with pytest.raises(CounterplayError, match=words):
        load_game(f"{tmp_path}/g.py{options}")


def test_an_exception_on_import_keeps_its_traceback_every_time(tmp_path):
    path = write_game(tmp_path, before="size = 1 / 0")
    for _ in range(2):
        with pytest.raises(ZeroDivisionError) as caught:
            load_game(path)
        assert traceback.extract_tb(caught.tb)[-1][::3] == (path, "size = 1 / 0")


@pytest.mark.parametrize("size", [4, 6])
def test_the_two_examples_agree(size):
    games = [
        load_game(f"{ROOT}/examples/{name}.py:size={size}") for name in ("floes", "floes_compiled")
    ]
    rng, winners = random.Random(size), set()

    def describe(here):
        moves = here.legal_moves
        ratings = here.game.rate_moves(here.state, moves) if moves else []
        seen = here.game.observe(here.state, len(here.moves) % 3).tolist()
        return here.seat, [*map(here.move_name, moves)], ratings, here.returns, here.diagram, seen

    for _ in range(50):
        plain, fast = map(Position.parse, games)
        while not plain.is_over:
            move = rng.choice(plain.legal_moves)
            plain, fast = plain.after(move), fast.after(move)
            assert describe(plain) == describe(fast)
        winners.add(plain.returns.index(max(plain.returns)))
    assert winners == {0, 1, 2}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("@compiled\ndef has_fish", "def has_fish", "has_fish must be marked @compiled"),
        ("@compiled\ndef apply", "def apply", "apply must be marked @compiled"),
        ("move] = 0", "move] = 'a'", r"changed.py\", line \d+\n.*move\] = 'a'$"),
        ("    return count", "    pass", "must return a whole number"),
        ("state: Ints, move: int) -> None", "move: int)", r"must take \(config, state, move\)"),
        ("[size], np.int64", "[size], np.int32", "config must be a flat NumPy array of int64"),
        ("def diagram", "def estimate", "ignore the method estimate"),
        ("    rules = ", "    rule = ", "must set rules"),
    ],
    ids=range(8),
)
def test_rules_that_cannot_compile_get_a_short_reason(tmp_path, old, new, words):
    with pytest.raises(InvalidInputError, match=words) as caught:
        load_game(write_compiled_floes(tmp_path, old, new))
    assert len(caught.value.message.splitlines()) <= 3


def test_a_wild_answer_from_compiled_rules_raises_in_the_search(tmp_path):
    game = load_game(write_compiled_floes(tmp_path, "state[TURN] = OVER", "state[TURN] = 10**9"))
    with pytest.raises(RulesError, match="to_move gave neither"):
        best_move(game)
