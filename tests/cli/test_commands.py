import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from counterplay.cli import main
from counterplay.games import BUILT_IN_GAMES
from counterplay.specs import parse_duration


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "counterplay", *arguments]
    log = subprocess.run(command, input="", capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_commands_import_only_what_they_need(server):
    assert not imported_by("--help") & {"grpc", "numba", "numpy", "rich", "torch"}
    assert not imported_by("move", "othello", "--server", server.address) & {"numba", "torch"}
    assert imported_by("move", "tic_tac_toe") & {"numba", "torch"} == {"numba"}
    assert "onnxruntime" not in imported_by("play", "connect_four", "--agent=random")


def test_train_lists_the_algorithms_when_it_is_given_none():
    result = run("train", "connect_four")
    assert result.exit_code == 2
    assert "ppo, expert-iteration" in result.stderr


def test_a_move_is_alone_on_stdout():
    result = run("move", "tic_tac_toe", "--setup", "xx./oo./... x", "--time", "50ms")
    assert result.stdout == "c1\n"
    assert "simulations" in result.stderr


def test_candidates_are_tabled():
    options = ("--agent", "uct:simulations=500", "--candidates", "3")
    best, headings, *rows = run("move", "connect_four", "4", *options).stdout.splitlines()
    assert headings.split()[:3] == ["move", "value", "visits"]
    assert len(rows) == 3
    assert rows[0].split()[0] == best


def test_a_local_move_is_the_servers_move(server):
    arguments = ("move", "othello", "d3", "--simulations=300", "--seed=7", "--candidates=3")
    local = json.loads(run(*arguments, "--json").stdout)
    remote = json.loads(run(*arguments, "--json", "--server", server.address).stdout)
    for answer in (local, remote):
        del answer["queue_seconds"], answer["search_seconds"]
    assert local == remote
    assert (local["simulations"], len(local["candidates"])) == (300, 3)


def test_games_are_listed(server):
    listed = json.loads(run("games", "--json").stdout)
    assert tuple(game["name"] for game in listed) == BUILT_IN_GAMES
    assert json.loads(run("games", "--json", "--server", server.address).stdout) == listed
    table = run("games").stdout
    assert all(name in table for name in BUILT_IN_GAMES)


@pytest.mark.parametrize(
    ("text", "seconds"), [("100ms", 0.1), ("2.5 S", 2.5), (".5m", 30), ("1h", 3600), ("0s", 0)]
)
def test_times_are_read(text, seconds):
    assert parse_duration(text) == pytest.approx(seconds)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("move chequers", "unknown game 'chequers'"),
        ("move connect_four 4 [/bold]", "moves[1]: '[/bold]'"),
        ("move connect_four 1 2 1 2 1 2 1", "the game is over"),
        ("move 2048", "chance moves next"),
        ("move nowhere.py", "cannot read"),
        ("check-game chequers", "unknown game"),
        ("move othello --agent nobody", "unknown agent 'nobody'"),
        ("move othello --agent mcts:simulations=many", "simulations must be a whole number"),
        ("move othello --time 100", "'100' is not a time"),
        ("move othello --time -1s", "'-1s' is not a time"),
        ("move othello --simulations 0", "--simulations"),
        ("move othello --seed 99999999999999999999", "does not fit"),
        ("move", "Missing argument"),
        ("play othello --seat 2", "seats 0 to 1"),
        ("play othello --setup nonsense", "setup: "),
        ("serve --port 0 --agent mcts:simulations=5", "is not NAME=SPEC"),
        ("serve --port 0 --agent a=uct --agent A=mcts", "given twice"),
        ("serve --port 0 --agent a=nobody", "unknown agent"),
        ("serve --port 0 --game chequers", "unknown game"),
        ("serve --port 0 --workers 0", "--workers"),
    ],
)
def test_an_error_is_one_line(arguments, words):
    result = run(*arguments.split())
    assert result.exit_code != 0
    assert result.stdout == ""
    (line,) = result.stderr.splitlines()
    assert words in line
