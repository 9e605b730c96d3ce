"""Settings, from defaults, a file and `--set`."""

import json

import pytest

from counterplay.agents.checkpoint import read_checkpoint
from counterplay.errors import InvalidInputError
from counterplay.training.settings import gather, parse_assignments

pytestmark = pytest.mark.usefixtures("walk")


@pytest.fixture
def listed(command):
    def values(*words, game="tic_tac_toe"):
        done = command("train", game, "--algo=walk", "--list-settings", "--json", *words)
        return {name: each["value"] for name, each in json.loads(done.stdout).items()}

    return values


def test_each_source_overrides_the_one_before(listed, tmp_path):
    file = tmp_path / "settings.toml"
    file.write_text("rate = 0.75\nsize = 3\n")
    assert listed()["rate"] == 0.5
    assert listed(game="2048")["rate"] == 0.25
    assert listed("--config", file, game="2048")["rate"] == 0.75
    both = listed("--config", file, "--set", "rate=1", "--set", "Eval-Games = 7")
    assert (both["rate"], both["size"], both["eval_games"]) == (1, 3, 7)


def test_a_value_is_toml_or_else_text():
    texts = ["a=1e-3", "b=true", "c=[1, 2]", "d=uct:simulations=9", "e='5'", "f=2027-01-02", "g="]
    expected = [0.001, True, [1, 2], "uct:simulations=9", "5", "2027-01-02", ""]
    assert list(parse_assignments(texts).values()) == expected


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("rat=1", "has no setting 'rat'; did you mean 'rate'?"),
        ("eval_game=1", "did you mean 'eval_games'?"),
        ("rate=2", "rate cannot be 2: it must be above 0 and at most 1"),
        ("rate=fast", "rate cannot be 'fast': it must be a valid number"),
        ("pause=nan", "finite"),
        ("eval_every=soon", "not a time"),
        ("rate", "must be written KEY=VALUE"),
    ],
)
def test_a_bad_setting_is_refused(command, tmp_path, assignment, message):
    refused = command("train", "hex", "--algo=walk", "--out", tmp_path, "--set", assignment)
    assert refused.exit_code == 1
    assert message in refused.stderr


def test_a_choice_may_be_written_in_any_case():
    assert gather("sarsa", None, {"Exploration": "SOFTMAX"}) == {"exploration": "softmax"}


def test_a_file_as_windows_saves_it_reads_the_same(tmp_path):
    file = tmp_path / "settings.toml"
    file.write_text("# café\nrate = 0.75\nsize = 3", "utf-8-sig", newline="\r\n")
    assert gather("walk", file, {}) == {"rate": 0.75, "size": 3}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"rate = ", "not valid TOML"),
        (b"\xff\xfer\0", "UTF-8"),
        (b"sise = 1", "mean 'size'"),
        (b"rate = 2", "rate cannot be 2: it must be above 0 and at most 1"),
        (b"size = 3\neval_every = 'soon'", "eval_every cannot be .*not a time"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    (tmp_path / "settings.toml").write_bytes(content)
    with pytest.raises(InvalidInputError, match=rf"settings\.toml: .*{message}"):
        gather("walk", tmp_path / "settings.toml", {})


def test_a_file_is_blamed_only_for_its_values_that_are_used(command, listed, tmp_path):
    (file := tmp_path / "settings.toml").write_text("rate = 2")
    assert listed("--config", file, "--set", "rate=1")["rate"] == 1
    refused = command(
        "train", "hex", "--algo=walk", "--list-settings", "--config", file, "--set", "rate=3"
    )
    assert "walk: rate cannot be 3" in refused.stderr


def test_paths_are_made_absolute(walk, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("games", "random", "configs/games"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "mine.py").touch()
    (tmp_path / "configs/a.toml").write_text("source = 'games'")
    stored = read_checkpoint(walk(config="configs/a.toml").path).config
    assert stored["source"] == str(tmp_path / "configs/games")
    for text in ("games", "mine.py:features"):
        assert gather("walk", None, {"source": text}) == {"source": f"{tmp_path}/{text}"}
    for text in ("absent", "random", ""):
        assert gather("walk", None, {"source": text}) == {"source": text}


def test_the_list_of_settings_is_a_config_file(command, listed, tmp_path):
    text = command("train", "2048", "--algo=walk", "--list-settings").stdout
    assert "# The size of a step. Above 0 and at most 1.\nrate = 0.25\n" in text
    (tmp_path / "listed.toml").write_text(text)
    assert listed("--config", tmp_path / "listed.toml") == listed(game="2048")
