"""Two CPU ranks on loopback."""

import json
import os
import signal
import socket
import sys
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import psutil
import pytest

from counterplay.agents.checkpoint import read_checkpoint
from tests.server.harness import wait_for
from tests.training.deep import ranks


def reserve_port(stack):
    """Bound and not listening: a server may take it, and no socket gets it by chance."""
    holder = stack.enter_context(socket.socket())
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return str(holder.getsockname()[1])


@contextmanager
def two_ranks(module, root):
    """Runs a module of `RUNS`, with its output in two files under `root`."""
    reserved = ExitStack()
    port, *ports = (reserve_port(reserved) for _ in range(1 + len(module.RUNS)))
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    command += ["--master-addr=127.0.0.1", f"--master-port={port}", "--local-addr=127.0.0.1"]
    command += ["-m", module.__name__, root, *ports]
    env = os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    with (
        reserved,
        (root / "out").open("w") as out,
        (root / "errors").open("w") as errors,
        psutil.Popen(command, env=env, stdout=out, stderr=errors) as launcher,
    ):
        try:
            yield launcher
        finally:
            if launcher.poll() is None:
                for process in [*launcher.children(), launcher]:
                    process.kill()


@pytest.fixture(scope="module")
def launch(tmp_path_factory):
    root = tmp_path_factory.mktemp("ranks")
    with two_ranks(ranks, root) as launcher:
        wait_for(lambda: (root / "under way").exists() or launcher.poll() is not None, 180)
        assert launcher.poll() is None, (root / "errors").read_text()
        workers = launcher.children()
        launcher.send_signal(signal.SIGINT)
        launcher.wait(25)  # after 30 s it would kill the ranks
    assert len(workers) == 2
    assert not any(worker.is_running() for worker in workers)
    notes = [json.loads((root / f"rank{rank}.json").read_text()) for rank in (0, 1)]
    return SimpleNamespace(
        root=root,
        notes={name: [each[name] for each in notes] for name in ranks.RUNS},
        out=(root / "out").read_text(),
        errors=(root / "errors").read_text(),
    )


def statuses(launch, name):
    return [each["status"] for each in launch.notes[name]]


@pytest.mark.parametrize("name", ["dqn", "dqn resumed", "ppo", "ppo resumed", "reinforce"])
def test_the_ranks_play_their_own_games_and_keep_equal_weights(launch, name):
    first, second = launch.notes[name]
    assert first["games"] != second["games"]
    assert first | {"games": 0} == second | {"games": 0}
    assert (first["status"], first["steps"]) == (0, ranks.RUNS[name][3])
    assert first["updates"] > 0


@pytest.mark.parametrize("name", ["dqn", "ppo"])
def test_a_resumed_team_goes_on_and_only_rank_0_reports(launch, name):
    before, after = launch.notes[name][1], launch.notes[f"{name} resumed"][1]
    assert after["updates"] == 2 * before["updates"]
    assert read_checkpoint(launch.root / name).manifest.steps == 400
    assert launch.out.splitlines().count(str(launch.root / name)) == 2


def test_a_bad_setting_or_a_divergence_is_reported_once_and_frees_the_other_rank(launch):
    assert statuses(launch, "bad setting") == statuses(launch, "diverged") == [1, 0]
    assert launch.errors.count("resnet needs planes") == launch.errors.count("has diverged") == 1
    assert not (launch.root / "bad").exists()


def test_a_rank_that_fails_in_mid_round_leaves_none_waiting(launch):
    assert statuses(launch, "rank 0 fails") == ["failed", 1]
    assert statuses(launch, "rank 1 fails") == [1, "failed"]
    assert launch.errors.count("another rank has stopped") == 2


def test_ctrl_c_saves_the_run_and_ends_both_ranks(launch):
    first, second = launch.notes["interrupted"]
    assert statuses(launch, "interrupted") == [130, 0]
    assert first["weights"] == second["weights"]
    assert read_checkpoint(launch.root / "interrupted").manifest.steps == first["steps"] > 100
