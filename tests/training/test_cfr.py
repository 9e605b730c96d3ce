"""The `cfr` algorithm, and its printed path in every command."""

import json

import pytest
from click.testing import CliRunner

from counterplay import Client
from counterplay.agents import load_agent
from counterplay.agents.checkpoint import read_checkpoint, write_checkpoint
from counterplay.agents.equilibrium.measure import agent_exploitability
from counterplay.cli import main
from counterplay.errors import InvalidInputError, UnsupportedError
from counterplay.games import load_game
from counterplay.training import train
from tests.server.harness import server_process


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "kuhn, run=1"
    done = CliRunner().invoke(main, ["train", "kuhn_poker", "--algo=cfr", f"--out={out}"])
    assert done.exit_code == 0
    return done.stdout.splitlines()[-1]


def test_it_finishes_at_an_equilibrium(path):
    result = train("kuhn_poker", "cfr", path, resume=True)
    assert result.stop == "already_done"
    assert result.metrics["value"] == pytest.approx(-1 / 18, abs=1e-4)
    measured = agent_exploitability(load_game("kuhn_poker"), load_agent(path))
    assert measured == pytest.approx(result.metrics["exploitability"], abs=1e-12)
    assert measured <= read_checkpoint(path).config["tolerance"] <= 1e-5


def test_a_resumed_run_equals_an_unbroken_one(tmp_path, walk):
    settings = {"tolerance": 1e-3, "eval_games": 0}
    whole = train("leduc_poker", "cfr", tmp_path / "whole", settings=settings)
    assert train("leduc_poker", "cfr", tmp_path / "cut", steps=137, settings=settings).steps == 137
    resumed = train("leduc_poker", "cfr", tmp_path / "cut", seconds=600, resume=True)
    assert (resumed.stop, resumed.steps) == ("finished", whole.steps)
    assert load_agent(str(resumed.path)).revision == load_agent(str(whole.path)).revision


def test_a_policy_for_another_tree_is_refused(path, tmp_path):
    old = read_checkpoint(path)
    tensors = old.tensors | {"moves": old.tensors["moves"][:-1]}
    write_checkpoint(tmp_path, old.manifest, old.architecture, tensors, 1, 0)
    with pytest.raises(UnsupportedError, match="moves of kuhn_poker have changed"):
        load_agent(str(tmp_path)).check_game(load_game("kuhn_poker"))


@pytest.mark.parametrize("harm", [lambda p: p[:-1], lambda p: p * 0, lambda p: p * float("nan")])
def test_weights_that_are_no_strategy_are_refused(path, tmp_path, harm):
    old = read_checkpoint(path)
    tensors = {"moves": old.tensors["moves"], "average": harm(old.tensors["average"])}
    write_checkpoint(tmp_path, old.manifest, old.architecture, tensors, 1, 0)
    with pytest.raises(InvalidInputError, match="is damaged: its weights are not a strategy"):
        load_agent(str(tmp_path)).check_game(load_game("kuhn_poker"))
    with pytest.raises(InvalidInputError, match="is damaged: its run cannot go on"):
        train("kuhn_poker", "cfr", tmp_path, resume=True)


def test_the_path_works_in_move_and_play(path, command):
    moved = command(
        "move", "kuhn_poker", "0:bet", "--seat=1", "--setup=K", "--agent", path, "--json"
    )
    assert json.loads(moved.stdout)["move"] == "call"
    played = command("play", "kuhn_poker", "--agent", path, "--seed=1", input="bet\n")
    assert played.exit_code == 0
    assert (
        "trained on kuhn_poker, not othello" in command("play", "othello", "--agent", path).stderr
    )


def test_the_path_works_in_tournament_and_evaluate(path, command, tmp_path):
    shared = ("--games=4", "--workers=1", "--json")
    for words in (
        ("tournament", "kuhn_poker", path, "random", f"--out={tmp_path}"),
        ("evaluate", "kuhn_poker", path),
    ):
        standings = json.loads(command(*words, *shared).stdout)["standings"]
        (own,) = (each for each in standings if each["spec"] == path)
        assert own["games"] >= 4
        assert own["forfeits"] == 0


def test_the_path_works_in_serve(path):
    with server_process("--workers=1", f"--agent=mine={path}") as server:
        server.wait_until_ready()
        with Client(server.address) as client:
            reply = client.choose_move("kuhn_poker", "0:bet", seat=1, setup="K", agent="mine")
            assert reply.move == "call"
            with pytest.raises(UnsupportedError, match="trained on kuhn_poker, not othello"):
                client.choose_move("othello", agent="mine")
