import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

from counterplay.agents import Budget, Watch, load_agent
from counterplay.agents.agent import AgentFailedError
from counterplay.cli import main
from counterplay.errors import CounterplayError, UnavailableError
from tests.agents.outside_support import is_running, opened, play_against_random, position
from tests.server.harness import wait_for

EXAMPLE = Path(__file__).parents[2] / "examples" / "flat_monte_carlo.py"
# Rules in C++ spare each new process the loading of Numba.
GAME = "openspiel:tic_tac_toe"
SPAWN_AND_HANG = (
    "Path(__file__).with_name('pids').write_text("
    'f\'{os.getpid()} {subprocess.Popen(["sleep", "60"]).pid}\'); time.sleep(60)'
)


def write_agent(folder, body):
    path = folder / "my_agent.py"
    imports = "import json, os, subprocess, sys, time\nfrom pathlib import Path\n"
    path.write_text(f"{imports}def choose_move(position, budget, seed):\n    {body}\n")
    return str(path)


def spawned(folder):
    path = folder / "pids"
    wait_for(lambda: path.exists() and path.read_text(), 60)
    return path.read_text().split()


def test_the_example_beats_random_play():
    with opened(f"{EXAMPLE}:simulations=200") as agent:
        assert play_against_random(agent, "connect_four", seat=1).returns[1] == 1


def test_it_sees_each_position_and_cannot_spoil_the_next(tmp_path):
    body = (
        "print('noise' * 50_000); name = position.move_name(position.legal_moves[seed]); "
        "position.state[:] = 0; return name"
    )
    positions = [position(moves=moves) for moves in ("", "a1 b1", "a1 b1 c1", "b1")]
    with opened(write_agent(tmp_path, body)) as agent:
        for here in [*positions, position(moves="b1", setup="x../.../... o")]:
            assert agent.decide(here, seed=1).move == here.legal_moves[1]


@pytest.mark.parametrize(
    ("fault", "reason", "detail"),
    [
        ("1 / 0", "crash", r'last\):\n  File ".*my_agent.py", line 4(?s:.*)ZeroDivisionError'),
        ("sys.exit(3)", "crash", "status 3"),
        ("os.kill(os.getpid(), 11)", "crash", "signal 11"),
        ("input()", "crash", "EOFError"),
        ("time.sleep(60)", "hang", "no answer"),
        ("99", "illegal_move", "action 99"),
        ("'z9'", "illegal_move", "z9"),
        ("None", "illegal_move", "returned None"),
    ],
)
def test_a_failure_costs_one_move(tmp_path, fault, reason, detail):
    start, watch = position(GAME), Watch(patience=0.2 if reason == "hang" else 30)
    with opened(write_agent(tmp_path, f"return 4 if seed else {fault}")) as agent:
        with pytest.raises(AgentFailedError, match=detail) as failure:
            agent.decide(start, Budget(0), watch=watch)
        assert failure.value.reason == reason
        assert agent.decide(start, seed=1).move == 4


def test_threads_get_a_process_each(tmp_path):
    # Neither answers until the other has begun.
    body = (
        "here = Path(__file__).parent; (here / str(seed)).touch()\n"
        "    while not (here / str(1 - seed)).exists(): time.sleep(0.01)\n"
        "    return seed"
    )
    with opened(write_agent(tmp_path, body)) as agent, ThreadPoolExecutor(2) as threads:
        start = position(GAME)
        assert list(threads.map(lambda n: agent.decide(start, seed=n).move, (0, 1))) == [0, 1]


def test_a_game_with_secrets_shows_one_seats_view(tmp_path):
    body = (
        "Path(__file__).with_name('seen').write_text(json.dumps([seed, position.seat, "
        "[name for name in dir(position) if name[0] != '_'], position.observation.tolist()])); "
        "return position.move_name(position.legal_moves[-1])"
    )
    here = position("openspiel:kuhn_poker", "pass", setup="seed=7")
    with opened(write_agent(tmp_path, body)) as agent:
        assert agent.decide(here, seed=7).move == 1
    seed, *seen = json.loads((tmp_path / "seen").read_text())
    assert seed != 7
    names = ["legal_moves", "move_name", "observation", "seat"]
    assert seen == [1, names, here.game.observe(here.state, 1).tolist()]


@pytest.mark.parametrize("ending", ["cancel", "close"])
def test_a_move_in_progress_ends_with_all_its_processes(tmp_path, ending):
    watch = Watch(threading.Event())
    with opened(write_agent(tmp_path, SPAWN_AND_HANG)) as agent, ThreadPoolExecutor(1) as thread:
        move = thread.submit(agent.decide, position(GAME), watch=watch)
        pids = spawned(tmp_path)
        (watch.cancelled.set if ending == "cancel" else agent.close)()
        assert isinstance(
            move.exception(), UnavailableError if ending == "cancel" else AgentFailedError
        )
    wait_for(lambda: not any(map(is_running, pids)))


def test_no_process_outlives_a_killed_parent(tmp_path):
    spec = write_agent(tmp_path, SPAWN_AND_HANG)
    with subprocess.Popen(
        [sys.executable, "-m", "counterplay", "move", GAME, "--agent", spec]
    ) as parent:
        try:
            pids = spawned(tmp_path)
            assert all(map(is_running, pids))
        finally:
            parent.kill()
    wait_for(lambda: not any(map(is_running, pids)))


def test_the_spec_is_absolute_and_the_revision_follows_the_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write_agent(tmp_path.resolve(), "return 0")
    before = load_agent("my_agent.py")
    write_agent(tmp_path, "return 1")
    assert before.spec == path
    assert before.revision != load_agent(path).revision


@pytest.mark.parametrize(
    ("text", "message"),
    [(None, "cannot read"), ("", "must define a function"), ("def (", "SyntaxError")],
)
def test_a_file_that_does_not_load(tmp_path, text, message):
    path = tmp_path / "my_agent.py"
    if text is not None:
        path.write_text(text)
    with pytest.raises(CounterplayError, match=message):
        load_agent(str(path)).prepare(position(GAME).game)


@pytest.mark.parametrize("command", [["move"], ["play", "--seat=1"]])
def test_commands_show_the_authors_traceback_alone(tmp_path, command):
    result = CliRunner().invoke(main, [*command, GAME, "--agent", write_agent(tmp_path, "1 / 0")])
    assert result.exit_code == 1
    assert "Error: the agent gave no move" in result.stderr
    assert result.stderr.count('File "') == 1
    assert "ZeroDivisionError" in result.stderr
