"""A user's file at the terminal, and the tutorial's commands."""

import json
import re
import shlex

import pytest
from click.testing import CliRunner

from counterplay.cli import main
from counterplay.games.checked import RulesError
from tests.games.own_files import ROOT, TUTORIAL, write_game
from tests.server.harness import server_process

COMMANDS = [shlex.split(line) for line in re.findall(r"^counterplay (.*)", TUTORIAL, re.MULTILINE)]


def run(*arguments, typed=""):
    return CliRunner().invoke(main, arguments, input=typed, catch_exceptions=False)


@pytest.mark.parametrize(
    "command",
    [each for each in COMMANDS if not {"serve", "--server", "--out"} & {*each}],
    ids=" ".join,
)
def test_a_command_of_the_tutorial_works(command, monkeypatch):
    monkeypatch.chdir(ROOT)
    result = run(*command, typed="hint\nquit\n")
    assert result.exit_code == 0
    assert re.search(r"no faults found|Hint: \w\d|\A\w\d\n", result.stdout)


def test_the_tutorials_learner_beats_random(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    train, match = (each for each in COMMANDS if "--out" in each)
    assert run(*train, "--steps=20000", "--seed=1", "--set=eval_games=0").exit_code == 0
    (pairing,) = json.loads(run(*match, "--seed=1", "--workers=1", "--json").stdout)["pairings"]
    assert pairing["elo_low"] > 0


def test_the_tutorials_server_answers():
    (serve,) = (each for each in COMMANDS if each[0] == "serve")
    (ask,) = (each for each in COMMANDS if "--server" in each)
    with server_process(*serve[serve.index("--game") :], cwd=ROOT) as server:
        server.wait_until_ready()
        assert re.fullmatch(r"\w\d\n", run(*ask[:-1], server.address).stdout)


def test_the_tutorial_quotes_the_examples_and_their_fault(tmp_path):
    plain, fast = (
        (ROOT / f"examples/{name}.py").read_text() for name in ("floes", "floes_compiled")
    )
    for listing in re.findall(r"```python\n(.*?)```", TUTORIAL, re.DOTALL)[1:]:
        assert all(line in plain + fast for line in listing.splitlines())
    (tmp_path / "floes.py").write_text(plain.replace("state.fish[:]", "state.fish"))
    result = run("check-game", str(tmp_path / "floes.py"))
    assert result.exit_code == 1
    assert result.stdout.partition("\n\n")[0] in TUTORIAL


def test_findings_come_as_json(tmp_path):
    result = run("check-game", write_game(tmp_path, "return_range = (0, 1)"), "--games=5", "--json")
    report = json.loads(result.stdout)
    (finding,) = report["findings"]
    assert (result.exit_code, report["games"], finding["kind"]) == (1, 5, "returns")
    assert sum(map(int, finding["moves"])) == 10


@pytest.mark.parametrize("command", ["move", "play"])
@pytest.mark.parametrize(
    "error", ["KeyError(1)", "SystemExit(0)", "EOFError()", "InvalidInputError('NO', 'no')"]
)
def test_an_exception_in_the_rules_is_not_swallowed(tmp_path, command, error):
    body, before = f"def apply(self, state, move): raise {error}", "from counterplay.games import *"
    with pytest.raises((KeyError, RuntimeError, RulesError)) as caught:
        run(command, write_game(tmp_path, body, before=before))
    assert "sticks.py" in str(caught.getrepr(style="native"))


def test_a_dead_end_does_not_trap_a_person(tmp_path):
    path = write_game(tmp_path, "def legal_moves(self, state): return []")
    with pytest.raises(RulesError, match="gave no move"):
        run("play", path)
