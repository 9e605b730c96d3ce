"""A server's life: warming up, holding its port and its memory, and stopping."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from counterplay import Client
from counterplay.cores import usable_cores
from counterplay.errors import UnavailableError
from tests.server.harness import (
    COUNTERPLAY,
    health,
    move_request,
    server_process,
    server_thread,
    wait_for,
)

needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def test_nothing_is_served_until_the_server_is_warm():
    with server_thread(taking_calls=False) as (server, client):
        assert health(server.address) == "NOT_SERVING"
        for call in (client.list_games, lambda: client.choose_move("connect_four")):
            with pytest.raises(UnavailableError) as caught:
                call()
            assert caught.value.reason == "WARMING_UP"
        server.warm_up()
        assert health(server.address) == "SERVING"


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_port_in_use_is_refused(server, host):
    port = server.address.rpartition(":")[2]
    command = [*COUNTERPLAY, "serve", "--host", host, "--port", port]
    second = subprocess.run(command, capture_output=True, text=True, timeout=30)
    assert second.returncode == 1
    assert second.stderr == f"Error: cannot listen on {server.address}: address already in use\n"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_first_requests_are_on_time_and_a_signal_drains_the_last(number):
    options = ("--workers=2", "--drain-time=1s")
    with server_process(*options) as server, Client(server.address) as client:
        client.wait_until_ready()
        for game in ("tic_tac_toe", "connect_four", "othello"):
            started = time.monotonic()
            client.choose_move(game, seconds=0.01, candidates=3)
            assert time.monotonic() - started < 0.25

        short, long = (client.analyze("othello", seconds=s, interval=0.02) for s in (0.6, 30))
        next(short), next(long)
        server.send_signal(number)
        wait_for(lambda: health(server.address) == "NOT_SERVING")
        with pytest.raises(UnavailableError) as caught:
            client.choose_move("othello")
        assert caught.value.reason == "DRAINING"
        assert list(short)[-1].stop_reason == "time_limit"
        assert list(long)[-1].stop_reason == "server_limit"
        assert server.wait(10) == 0


def living_processes(session):
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, _, in_session, *_ = path.read_text().rpartition(")")[2].split()
        except OSError:  # it ended while we looked
            continue
        if int(in_session) == session and state != "Z":
            found.append(path.parent.name)
    return found


@needs_proc
@pytest.mark.skipif(usable_cores() == 1, reason="one core compiles in one process")
@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 0), (signal.SIGKILL, -9)])
def test_no_compiler_outlives_a_server_stopped_while_warming_up(tmp_path, number, status):
    cold = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    with server_process(env=cold, start_new_session=True) as server:
        wait_for(lambda: len(living_processes(server.pid)) > 1)
        assert health(server.address) == "NOT_SERVING"
        server.send_signal(number)
        assert server.wait(30) == status
        wait_for(lambda: not living_processes(server.pid))


@needs_proc
def test_a_search_only_server_loads_no_torch(server):
    assert "libtorch" not in Path(f"/proc/{server.pid}/maps").read_text()


@needs_proc
def test_memory_is_flat_over_ten_thousand_requests(server, stub):
    requests = [
        move_request("connect_four", "4 4", simulations=20, candidates=3),
        move_request("tic_tac_toe", agent="uct", simulations=20),
        move_request("othello", simulations=2),
        move_request("othello", "a1"),
    ]

    def resident_bytes_after(count):
        for _ in range(count // len(requests)):
            calls = [stub.ChooseMove.future(request) for request in requests]
            assert [call.exception() is None for call in calls] == [True, True, True, False]
        pages = int(Path(f"/proc/{server.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE")

    warm = resident_bytes_after(500)
    assert resident_bytes_after(10_000) - warm < 5 * 2**20
