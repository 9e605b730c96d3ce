import json
import os
import shutil
import signal
import subprocess
from collections import Counter
from pathlib import Path

import psutil
import pytest

from counterplay.agents.best import SHIPPED
from counterplay.agents.checkpoint import read_checkpoint, write_checkpoint
from counterplay.errors import InvalidInputError
from counterplay.games import load_game
from counterplay.tournament import (
    Sprt,
    Tournament,
    evaluate,
    folder,
    read_games,
    read_results,
    run_tournament,
)
from tests.server.harness import COUNTERPLAY, wait_for

ROOT = Path(__file__).parents[2]


def stored(out):
    """The games, in the schedule's order and without their timings."""
    return sorted(record._replace(seconds=None) for record in read_games(out))


def untimed(results):
    fields = json.loads(results.to_json())
    return fields | {"standings": [each | {"seconds_per_move": 0} for each in fields["standings"]]}


def once_planned(monkeypatch, change):
    """Makes the change after the entrants are loaded, and before any worker is sent the plan."""
    writing = folder.writing
    monkeypatch.setattr(folder, "writing", lambda *given: (change(), writing(*given))[1])


def test_a_round_robin_is_fair_replays_and_repeats_on_any_number_of_workers(tmp_path):
    agents = ["random", "strong=mcts:simulations=300", "uct"]
    wanted = Tournament("connect_four", agents, 39, simulations=30, seed=1)
    one, two = (run_tournament(wanted, tmp_path / str(n), workers=n) for n in (1, 2))
    games = stored(tmp_path / "1")
    assert games == stored(tmp_path / "2")
    assert untimed(one) == untimed(two) == untimed(read_results(tmp_path / "1"))
    assert [each.agent for each in one.standings] == ["strong", "uct", "random"]
    assert (one.games, one.distinct_games, one.complete) == (120, 120, True)
    for first, second in zip(games[::2], games[1::2], strict=True):
        assert first.seats == second.seats[::-1]
        assert first.moves[:4] == second.moves[:4]
    assert len({tuple(each.moves[:4]) for each in games}) >= 19
    wins = Counter()
    for record in games:
        end = record.replay(load_game("connect_four"))
        assert (end.is_over, end.returns) == (True, record.returns)
        wins.update(name for name, paid in zip(record.seats, end.returns, strict=True) if paid > 0)
    assert all(each.wins == wins[each.agent] and each.games == 80 for each in one.standings)


def test_repeated_games_are_counted_once():
    wanted = Tournament("tic_tac_toe", ["heuristic", "heuristic"], 400, opening_plies=0, seed=1)
    results = run_tournament(wanted, workers=1)
    assert [each.agent for each in results.standings] == ["heuristic", "heuristic #2"]
    assert results.distinct_games < results.games == 400


def test_one_seat_games_share_their_luck(tmp_path):
    results = evaluate("2048:max_tile=128", "mcts:simulations=50", 6, tmp_path, seed=3)
    games = stored(tmp_path)
    assert len({tuple(each.moves[:2]) for each in games}) == 6
    assert len({(each.round, *each.moves[:2]) for each in games}) == 6
    scores = [each.returns[0] for each in games if each.seats == ["random"]]
    (worst,) = (each for each in results.standings if each.agent == "random")
    assert worst.return_low < worst.mean_return == pytest.approx(sum(scores) / 6)
    assert {each.agent for each in results.pairings} == {"mcts:simulations=50"}


def test_with_three_seats_each_agent_takes_each_seat_alone(tmp_path):
    (tmp_path / "race.py").write_text(
        "from tests.server import harness\nclass Race(harness.Race): move_limit = 30"
    )
    wanted = Tournament(
        str(tmp_path / "race.py"), ["a=uct", "b=random"], 60, simulations=50, seed=1
    )
    results = run_tournament(wanted, tmp_path / "out", workers=1)
    tables = Counter("".join(each.seats) for each in stored(tmp_path / "out"))
    assert tables == dict.fromkeys(["abb", "bab", "bba", "baa", "aba", "aab"], 10)
    assert results.pairings[0].elo_low > 0


def test_a_faulty_agent_forfeits_that_game_alone(tmp_path):
    (tmp_path / "faulty.py").write_text(
        """
import os, time
def choose_move(position, budget, seed):
    first = position.history()[0]
    if first == "1": raise ValueError("my own fault")
    if first == "2": os.abort()
    if first == "3": time.sleep(1000)
    if first == "4": return 99
    return position.legal_moves[0]
"""
    )
    (tmp_path / "openings").write_text("\n".join("12345"))
    agents = [str(tmp_path / "faulty.py"), "random"]
    wanted = Tournament(
        "connect_four", agents, 10, seconds=0.05, margin=1, openings=tmp_path / "openings"
    )
    results = run_tournament(wanted, tmp_path / "out")
    games = stored(tmp_path / "out")
    reasons = [each.forfeit and each.forfeit.reason for each in games]
    assert reasons == ["crash"] * 4 + ["hang"] * 2 + ["illegal_move"] * 2 + [None] * 2
    assert "my own fault" in games[0].forfeit.detail
    assert [each.forfeits for each in results.standings] == [0, 8]
    assert results.standings[1].losses >= 8


def test_a_late_move_forfeits():
    wanted = Tournament("othello", ["uct:simulations=20000", "random"], 2, timeout=0.005)
    loser = run_tournament(wanted, workers=1).standings[-1]
    assert (loser.agent, loser.forfeits) == ("uct:simulations=20000", 2)


def test_the_sprt_stops_early():
    wanted = Tournament("connect_four", ["heuristic", "random"], 10**6, seed=1, sprt=Sprt(0, 50))
    results = run_tournament(wanted)
    assert (results.sprt.accepted, results.complete) == ("elo1", True)
    assert results.games < 200


@pytest.mark.parametrize(
    ("number", "count"), [(signal.SIGKILL, 2), (signal.SIGINT, 2), (signal.SIGINT, 1)]
)
def test_resuming_loses_and_repeats_nothing(tmp_path, number, count):
    def command(out, *more):
        arguments = (
            f"connect_four uct random --games 600 --simulations 500 --workers {count} --json"
        )
        return [*COUNTERPLAY, "tournament", *arguments.split(), "--out", tmp_path / out, *more]

    lines = tmp_path / "cut" / "games.jsonl"
    with subprocess.Popen(command("cut", "--seed=5"), start_new_session=True) as process:
        wait_for(lambda: lines.exists() and lines.stat().st_size > 5000, 120)
        workers = psutil.Process(process.pid).children(recursive=True)
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        assert process.wait(30) == (130 if number == signal.SIGINT else -9)
    wait_for(lambda: all(not w.is_running() or w.status() == "zombie" for w in workers))
    before = lines.read_bytes()
    assert before.count(b"\n") < 600
    lines.write_bytes(before + before[:50])  # a line cut short
    printed = json.loads(subprocess.check_output(command("cut", "--resume")))
    assert lines.read_bytes().startswith(before)
    subprocess.check_output(command("whole", "--seed=5"))
    assert stored(tmp_path / "cut") == stored(tmp_path / "whole")
    assert printed["games"] == 600
    assert {"agent", "games", "score", "elo", "elo_low", "elo_high"} < set(printed["standings"][0])


def test_a_folder_is_never_overwritten_or_mixed(tmp_path):
    def play(games=4, agents=("random", "random"), out=tmp_path / "out", **options):
        wanted = Tournament("tic_tac_toe", agents, games, seed=options.pop("seed", 1))
        return run_tournament(wanted, out, workers=1, **options)

    play()
    files = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    for options, cause in [
        ({}, "already exists"),
        ({"out": tmp_path, "resume": True}, "already exists"),
        ({"resume": True, "seed": 2}, "its seed was 1, not 2"),
        ({"resume": True, "agents": ["random", "uct"]}, "its entrants was"),
        ({"resume": True, "games": 2}, "fewer games"),
    ]:
        with pytest.raises(InvalidInputError, match=cause):
            play(**options)
    assert files == {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    assert play(games=10, resume=True).games == len(stored(tmp_path / "out")) == 10


def test_openings_read_alike_however_they_are_saved(tmp_path):
    def openings(content):
        (tmp_path / "book").write_bytes(content)
        wanted = Tournament("othello", ["random", "random"], 2, openings=tmp_path / "book")
        return wanted.plan(load_game("othello"), 0).openings

    typed = "\ufeff# two lines\r\n D3,\tC3, \r\n\r\nf5;d6 # Tiger\r\n".encode()
    assert openings(typed) == openings(b"d3 c3\nf5 d6") == (("d3", "c3"), ("f5", "d6"))
    with pytest.raises(InvalidInputError, match=r"line 2: moves\[0\]: 'a1' is illegal"):
        openings(b"d3\na1")


def test_the_first_format_still_opens():
    results = read_results(Path(__file__).parent / "format_1")
    assert [(each.agent, each.games) for each in results.standings] == [("mcts", 4), ("random", 4)]


@pytest.mark.parametrize(
    ("game", "revision"), [("hex", "1ff4548f800b"), ("hearts", "7b158c3f9ee4")]
)
def test_a_built_in_game_resumes_though_its_code_was_rearranged(tmp_path, game, revision):
    def play(games):
        wanted = Tournament(game, ["random", "random"], games)
        return run_tournament(wanted, tmp_path, resume=True, workers=1)

    play(4)
    plan = tmp_path / folder.PLAN_FILE
    plan.write_text(json.dumps(json.loads(plan.read_text()) | {"game_revision": revision}))
    assert play(8).games == 8


def test_the_match_clock_does_not_weaken_a_baseline():
    wanted = Tournament("connect_four", ["uct:simulations=100", "random"], 40, seconds=0, seed=1)
    assert run_tournament(wanted, workers=1).pairings[0].score > 0.9


def test_a_map_resumes_from_any_folder_unless_it_was_edited(tmp_path, monkeypatch):
    def play(games, within):
        wanted = Tournament(f"gridworld:map={within}/maze,slip=0.1", ["random", "random"], games)
        return run_tournament(wanted, Path(within, "out"), resume=True, workers=1)

    home = tmp_path / "Acme, Inc"
    (home / "below").mkdir(parents=True)
    (home / "maze").write_text("S.G")
    monkeypatch.chdir(home)
    play(1, ".")
    monkeypatch.chdir("below")
    assert play(2, "..").games == 4
    (home / "maze").write_text("S..G")
    with pytest.raises(InvalidInputError, match="has been edited"):
        play(3, "..")


def test_an_edited_game_is_not_resumed(tmp_path):
    rules, out = tmp_path / "race.py", tmp_path / "out"
    rules.write_text("from tests.server import harness\nclass Race(harness.Race): move_limit = 3")
    wanted = Tournament(str(rules), ["random", "random"], 3, opening_plies=0)
    run_tournament(wanted, out, workers=1)
    rules.write_text(rules.read_text() + "0")
    with pytest.raises(InvalidInputError, match="has been edited"):
        run_tournament(wanted, out, resume=True)


def test_workers_play_with_the_save_that_was_entered_though_training_goes_on(tmp_path, monkeypatch):
    run = tmp_path / "run"
    shutil.copytree(SHIPPED / "connect_four", run)
    copy = shutil.copytree(run, tmp_path / "copy")
    agents = [f"bare={run}", f"guided=mcts:guide={run},simulations=8", f"copy={copy}"]
    wanted = Tournament("connect_four", agents, 6, seed=1)
    run_tournament(wanted, tmp_path / "still", workers=1)

    def save_again():
        save = read_checkpoint(run)
        tensors = {name: -tensor for name, tensor in save.tensors.items()}
        write_checkpoint(run, save.manifest, save.architecture, tensors, 0, 0)

    once_planned(monkeypatch, save_again)
    run_tournament(wanted, tmp_path / "training", workers=2)
    assert stored(tmp_path / "training") == stored(tmp_path / "still")
    monkeypatch.undo()
    run_tournament(wanted, tmp_path / "later", workers=1)
    assert stored(tmp_path / "later") != stored(tmp_path / "still")


def test_a_worker_refuses_an_agent_that_was_edited_after_planning(tmp_path, monkeypatch):
    script = tmp_path / "first.py"
    script.write_text("def choose_move(position, budget, seed): return position.legal_moves[0]")
    once_planned(monkeypatch, lambda: script.write_text(script.read_text().replace("0", "-1")))
    with pytest.raises(InvalidInputError, match="other than it was when the tournament began"):
        run_tournament(Tournament("tic_tac_toe", [str(script), "random"], 2), workers=2)
