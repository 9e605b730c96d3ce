"""Tables and linear models work in every command, and a damaged one reaches no compiled code."""

import json
import re
import shlex
import shutil

import pytest

from counterplay.agents import load_agent
from counterplay.errors import InvalidInputError
from counterplay.games import load_game
from counterplay.training import start
from tests.games.own_files import ROOT
from tests.server.harness import server_thread
from tests.training.test_checkpoint import FIXTURES, edit_manifest

PAGE = (ROOT / "docs/methods.md").read_text()
KINDS = ("planned", "symmetric", "one-hot", "tiles", "n-tuples", "lspi")


def recorded(kind):
    return json.loads((FIXTURES / kind / "move.json").read_text())


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_works_in_every_command(command, tmp_path, kind):
    path, (game, moves, move) = FIXTURES / kind, recorded(kind).values()
    for words in (
        ("move", game, *moves, "--agent", path),
        ("play", game, "--agent", path, "--seat", load_game(game).seat_count - 1),
        ("tournament", game, path, "random", "--games=2", "--workers=1", "--out", tmp_path),
    ):
        result = command(*words, input="hint\nquit\n")
        assert result.exit_code == 0, result.output
    assert '"forfeit":{' not in (tmp_path / "games.jsonl").read_text()
    hosted = {"games": {game: load_game(game)}, "agents": {"mine": load_agent(str(path))}}
    with server_thread(**hosted) as (_, client):
        assert client.choose_move(game, moves, agent="mine").move == move


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("planned", {"representation": "forest"}),
        ("planned", {"representation": "one-hot"}),
        ("planned", {"representation": "own", "by_key": False, "feature_count": 4}),
        ("planned", {"macros": [[4]]}),
        ("planned", {"macros": [[]]}),
        ("planned", {"macros": [[1]]}),
        ("planned", {"initial": "high"}),
        ("symmetric", {"by_key": True}),
        ("symmetric", {"macros": [[0]]}),
        ("one-hot", {"values": "action"}),
        ("tiles", {"tilings": 0}),
        ("tiles", {"tiles": -3}),
        ("tiles", {"bounds": [[0, 1]]}),
        ("tiles", {"bounds": [[0, 0], [0, 1]]}),
        ("n-tuples", {"tuples": []}),
        ("n-tuples", {"tuples": [[[0, 16]]]}),
        ("n-tuples", {"tuples": [[[-1, 0]]]}),
        ("n-tuples", {"tuples": [[[0, 1], [0, 1, 2]]]}),
        ("n-tuples", {"tuples": [[[0] * 60]]}),
    ],
    ids=str,
)
def test_a_damaged_architecture_is_refused_by_name(tmp_path, kind, change):
    folder = shutil.copytree(FIXTURES / kind, tmp_path / "run")
    architecture = json.loads((folder / "checkpoint.json").read_text())["architecture"]
    edit_manifest(folder, architecture=architecture | change)
    with pytest.raises(InvalidInputError, match=f"{folder} is damaged"):
        load_agent(str(folder)).check_game(load_game(recorded(kind)["game"]))


def test_the_commands_of_the_methods_page_run(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(start, "_draw", lambda *arguments: None)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "knowledge.py").write_text(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1])
    rows = re.findall(r"^\|.*\| `(\S+ --algo [^`]*)` \|$", PAGE, re.MULTILINE)
    lines = re.findall(r"^counterplay (.*)$", PAGE, re.MULTILINE)
    assert len(rows) > 20
    assert lines
    for number, line in enumerate([*(f"train {row}" for row in rows), *lines]):
        words = shlex.split(line)
        if words[0] == "train":
            words += ["--steps=200", "--set=eval_games=0"]
            words += [] if "--out" in words else [f"--out=runs/{number}"]
        result = command(*words, *["--games=2", "--workers=1"] * (words[0] != "train"))
        assert result.exit_code == 0, f"{line}\n{result.output}"
