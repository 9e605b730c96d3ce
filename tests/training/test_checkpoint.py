"""Checkpoints: whole after any kill, refused when wrong, and found by any spelling."""

import json
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from counterplay.agents import load_agent
from counterplay.agents.checkpoint import read_checkpoint, storage, write_checkpoint
from counterplay.agents.checkpoint.agent import games_learned
from counterplay.agents.checkpoint.identity import GameIdentity
from counterplay.errors import CounterplayError, InvalidInputError, NotFoundError, UnsupportedError
from counterplay.games import Position, load_game
from counterplay.games.checked import RulesError
from tests.games.own_files import write_game
from tests.training.deep.support import Script

FIXTURES = Path(__file__).parent / "fixtures"
# Saves other weights, and is killed just before its Nth change to the folder.
KILLED_SAVE = """
import os, signal, sys
from counterplay.agents.checkpoint import read_checkpoint, write_checkpoint

old, left = read_checkpoint(sys.argv[1]), [int(sys.argv[2])]

def count(event, arguments):
    if event in ("open", "os.rename", "os.remove") and sys.argv[1] in str(arguments[0]):
        left[0] -= 1
        if not left[0]:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(count)
write_checkpoint(old.path, old.manifest, {}, {"weights": old.tensors["weights"] * 0 - 1}, 99, 0)
"""


def edit_manifest(folder, **changes):
    path = folder / "checkpoint.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def link_out(path):
    path.symlink_to(path.rename(path.parents[1] / path.name))


def weights_of(folder):
    (path,) = folder.glob("*.safetensors")
    return path


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("*/")), ids=lambda folder: folder.name)
def test_a_stored_checkpoint_plays_its_recorded_move(folder):
    recorded = json.loads((folder / "move.json").read_text())
    game = load_game(recorded["game"])
    position = Position.parse(game, recorded["moves"], recorded.get("setup", ""))
    move = load_agent(str(folder)).decide(position).move
    assert game.move_name(position.state, move) == recorded["move"]


@pytest.mark.parametrize(("change", "is_new"), [(2, False), (3, False), (4, False), (5, True)])
def test_a_kill_during_a_save_leaves_a_whole_checkpoint(walk, change, is_new):
    folder = walk().path
    before = read_checkpoint(folder).tensors["weights"][0]
    killed = subprocess.run([sys.executable, "-c", KILLED_SAVE, folder, str(change)])
    assert killed.returncode == -9
    after = read_checkpoint(folder)
    assert (after.manifest.steps, *after.tensors["weights"]) == (
        (99, -1) if is_new else (10, before)
    )
    write_checkpoint(folder, after.manifest, {}, {"weights": np.ones(2)}, 100, 0)
    assert weights_of(folder).name == read_checkpoint(folder).manifest.weights_file
    assert not list(folder.glob("*.new"))


def test_a_reader_overtaken_by_a_save_gets_the_new_checkpoint(walk, monkeypatch):
    folder, read_tensors = walk().path, storage._read_tensors
    manifest = read_checkpoint(folder).manifest

    def overtaken(*arguments):
        monkeypatch.setattr(storage, "_read_tensors", read_tensors)
        write_checkpoint(folder, manifest, {}, {"weights": np.arange(6).reshape(2, 3).T}, 99, 0)
        return read_tensors(*arguments)

    monkeypatch.setattr(storage, "_read_tensors", overtaken)
    found = read_checkpoint(folder)
    assert found.manifest.steps == 99
    assert found.tensors["weights"].tolist() == [[0, 3], [1, 4], [2, 5]]


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda folder: weights_of(folder).write_bytes(b"x"), "does not match its digest"),
        (lambda folder: weights_of(folder).unlink(), "safetensors: No such file"),
        (lambda folder: (folder / "checkpoint.json").write_text("{"), "is not JSON"),
        (lambda folder: (folder / "checkpoint.json").write_text("[]"), "is damaged"),
        (lambda folder: (folder / "checkpoint.json").write_text("[" * 10**5), "is not JSON"),
        (lambda folder: link_out(folder / "checkpoint.json"), "json is a link"),
        (lambda folder: link_out(weights_of(folder)), "safetensors is a link"),
        (lambda folder: edit_manifest(folder, seed=-1), "seed: Input should be"),
        (lambda folder: edit_manifest(folder, steps="many"), "steps: Input should be"),
        (lambda folder: edit_manifest(folder, weights_sha256="../x"), "weights_sha256"),
        (lambda folder: edit_manifest(folder, format=2, game=0), "format 2, which needs a newer"),
        (lambda folder: edit_manifest(folder, architecture={}), "lacks 'kind'"),
        (lambda folder: edit_manifest(folder, architecture={"kind": "os:system"}), "newer"),
    ],
)
def test_a_bad_checkpoint_is_refused_by_name(walk, harm, message):
    folder = walk().path
    harm(folder)
    with pytest.raises(InvalidInputError, match=message) as caught:
        load_agent(str(folder))
    assert str(folder) in caught.value.message


def test_every_spelling_of_a_path_gives_one_agent(walk, tmp_path, monkeypatch):
    folder = walk(out=tmp_path / "My Run").path
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for text in ("My Run", "./My Run/", "~/My Run", "My Run/checkpoint.json", str(folder)):
        assert load_agent(text).spec == str(folder)
    with pytest.raises(NotFoundError, match=r"no checkpoint at .*runs/lost: .* does not exist"):
        load_agent("runs/lost")
    with pytest.raises(NotFoundError, match=r"checkpoint\.json: No such file"):
        load_agent("My Run/tensorboard")
    with pytest.raises(NotFoundError, match="name one of the runs in it: My Run"):
        load_agent(".")


def test_tensors_of_every_type_and_layout_come_back_as_they_were(walk):
    folder, grid = walk().path, np.arange(6).reshape(2, 3)
    types = ("?", "u1", "i1", "i2", "f2", "i4", "f4", "i8", "f8")
    tensors = {kind: grid.astype(kind) for kind in types}
    tensors |= {"turned": grid.T, "sliced": grid[:, 1], "empty": grid[:0], "lone": np.array(2.5)}
    write_checkpoint(folder, read_checkpoint(folder).manifest, {}, tensors, 1, 0)
    found = read_checkpoint(folder).tensors
    assert found.keys() == tensors.keys()
    for name, array in tensors.items():
        np.testing.assert_array_equal(found[name], array, strict=True)


def test_a_save_makes_no_copy_of_the_weights(walk):
    folder, weights = walk().path, np.ones(1 << 20)
    manifest = read_checkpoint(folder).manifest
    tracemalloc.start()
    write_checkpoint(folder, manifest, {}, {"weights": weights}, 1, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < weights.nbytes / 10


def test_an_observation_that_is_no_array_is_blamed_on_the_rules():
    game = Script()
    game.observe = lambda state, seat: [0, 1]
    with pytest.raises(RulesError, match=r"observe must give a NumPy array, not \[0, 1\]"):
        GameIdentity.of(game)


def test_the_revision_follows_the_weights_and_not_the_path(walk, tmp_path):
    folder = walk().path
    revision = load_agent(str(folder)).revision
    assert load_agent(str(shutil.copytree(folder, tmp_path / "copy"))).revision == revision
    walk(steps=11, resume=True)
    assert load_agent(str(folder)).revision != revision


@pytest.mark.parametrize(
    ("trained", "same", "other"),
    [
        ("hex:size=5", " HEX : size = 5", "hex"),
        ("go:size=9,komi=7", "go:komi=7.0", "go:komi=6"),
        ("hearts", "hearts:pass=left", "hearts:pass=right"),
        ("gridworld", "gridworld:map=CLIFF,slip=0", "gridworld:map=cliff,slip=0.1"),
        ("gym:CartPole-v1", "GYM: CartPole-v1", "gym:MountainCar-v0"),
    ],
)
def test_only_an_equal_game_matches(walk, trained, same, other):
    agent = load_agent(str(walk(trained).path))
    assert agent.can_play(load_game(same))
    with pytest.raises(UnsupportedError, match=f"{agent.spec} was trained on .*, not {other}"):
        agent.check_game(load_game(other))
    with pytest.raises(UnsupportedError):
        agent.decide(Position.parse(load_game("tic_tac_toe")))


def test_a_users_game_may_move_but_not_change_its_rules(walk, tmp_path):
    agent = load_agent(str(walk(write_game(tmp_path / "here")).path))
    moved = load_game(str((tmp_path / "here").rename(tmp_path / "there") / "sticks.py"))
    assert agent.can_play(moved)
    assert games_learned([agent], [moved]) == {}
    for edit, cause in (("rules_version = '2'", "is now 2"), ("action_count = 9", "actions=9")):
        with pytest.raises(UnsupportedError, match=cause):
            agent.check_game(load_game(write_game(tmp_path / "edited", edit)))


def test_a_game_may_gain_an_observation_but_not_change_it(walk, tmp_path):
    def observing(size):
        edit = f"observation_shape = ({size},)"
        return write_game(tmp_path / f"sees_{size}", edit)

    blind = load_agent(str(walk(write_game(tmp_path / "blind")).path))
    assert blind.can_play(load_game(observing(2)))
    seeing = load_agent(str(walk(observing(3), out=tmp_path / "seeing").path))
    assert not seeing.can_play(load_game(observing(4)))


def test_a_map_may_move_but_not_be_edited(walk, tmp_path):
    (tmp_path / "map.txt").write_text("S..\n.#G\n")
    agent = load_agent(str(walk(f"gridworld:map={tmp_path}/map.txt").path))
    moved = (tmp_path / "map.txt").rename(tmp_path / "moved.txt")
    assert agent.can_play(load_game(f"gridworld:map={moved}"))
    moved.write_text("S#.\n..G\n")
    with pytest.raises(UnsupportedError, match="another map"):
        agent.check_game(load_game(f"gridworld:map={moved}"))


@pytest.mark.parametrize(
    "spec", ["{}/planted.py", "gym:planted:Any-v0", "gridworld:map={}/map.txt"]
)
def test_a_manifest_cannot_make_a_server_load_a_file(walk, tmp_path, monkeypatch, spec):
    folder = walk().path
    (folder / "planted.py").write_text("raise SystemExit('it ran')")
    (folder / "map.txt").write_text("SG\n")
    monkeypatch.syspath_prepend(folder)
    game = read_checkpoint(folder).manifest.game.model_dump()
    edit_manifest(folder, game=game | {"spec": spec.format(folder)})
    with pytest.raises(CounterplayError, match=r"alone cannot have .* name it with --game"):
        games_learned([load_agent(str(folder))], [])


def test_a_server_finds_a_game_from_a_file_that_this_user_trained_on(walk, tmp_path):
    (tmp_path / "map.txt").write_text("S.G\n")
    spec = f"gridworld:map={tmp_path / 'map.txt'}"
    assert list(games_learned([load_agent(str(walk(spec).path))], [])) == [spec]


@pytest.mark.parametrize("spec", ["hex:size=5", "gym:FrozenLake-v1,is_slippery=false"])
def test_a_server_finds_a_registered_game_by_itself(walk, spec):
    (game,) = games_learned([load_agent(str(walk(spec).path))], []).values()
    assert game.spec == load_game(spec).spec


def test_weights_that_the_user_has_named_are_never_deleted(walk, tmp_path):
    folder = walk().path
    (folder / "weights-best.safetensors").touch()
    walk(steps=20, resume=True)
    assert (folder / "weights-best.safetensors").exists()
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/weights-best.safetensors").touch()
    with pytest.raises(CounterplayError, match="already exists"):
        walk(out=tmp_path / "mine")
