import os
import signal
from concurrent.futures import ThreadPoolExecutor

from distributed import Client, LocalCluster

from counterplay.tournament import Tournament, run_tournament
from tests.server.harness import wait_for
from tests.tournament.test_runner import stored


def test_a_cluster_plays_the_same_games_though_a_worker_is_killed(tmp_path):
    wanted = Tournament("connect_four", ["uct", "mcts"], 400, simulations=300, seed=9)
    lines = tmp_path / "dask" / "games.jsonl"
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
        ThreadPoolExecutor(1) as pool,
    ):
        victim = min(client.run(os.getpid).values())
        run = pool.submit(run_tournament, wanted, lines.parent, scheduler=cluster.scheduler_address)
        wait_for(lambda: run.done() or (lines.exists() and lines.stat().st_size > 10_000), 120)
        os.kill(victim, signal.SIGKILL)
        assert len(lines.read_bytes().splitlines()) < 400
        assert run.result(120).games == 400
    run_tournament(wanted, tmp_path / "local")
    assert stored(tmp_path / "dask") == stored(tmp_path / "local")
