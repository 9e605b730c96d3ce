"""How good the networks get in a given time, beside other libraries' learners."""

import json
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

from benchmarks.harness import heading, on_cores, row
from benchmarks.strength import SEED, play
from benchmarks.training import new_learner
from counterplay.cores import usable_cores
from counterplay.tournament import Tournament, read_games, run_tournament
from counterplay.training import train

SEEDS = (1, 2, 3)
PETTINGZOO = "pettingzoo:classic/connect_four-v3"
TWO_PLAYER_PONG = "pettingzoo:atari/pong-v3"
# What Stable-Baselines3 does on Atari.
LIKE_THE_PEER = {
    "network": "atari2015",
    "optimizer": "adam",
    "batch": 32,
    "update_every": 4,
    "double": False,
    "dueling": False,
    "n_step": 1,
    "priority": 0,
    "warm_up": 500,
    "epsilon_steps": 1,
}


def trained(
    folder: Path, game: str, algorithm: str, seed: int, seconds: float, **settings: object
) -> tuple[str, str]:
    """The path of a run on one core, and what it took. A run that is there already is kept."""
    manifest = folder / "checkpoint.json"
    if not manifest.exists():
        with on_cores(1):
            train(game, algorithm, folder, seconds=seconds, seed=seed, settings=settings)
    run = json.loads(manifest.read_text())
    return str(folder), f"{run['steps']:,} in {run['seconds'] / 60:.1f} min"


def _by_seat(game: str, agent: str, games: int, out: Path) -> str:
    """Against `random`, from the empty board."""
    match = Tournament(game, [f"own={agent}", "random"], games, seed=SEED, opening_plies=0)
    run_tournament(match, out, resume=out.exists())
    scores: tuple[list[float], list[float]] = [], []
    for record in read_games(out):
        seat = record.seats.index("own")
        scores[seat].append((record.returns[seat] + 1) / 2)
    return " / ".join(f"{sum(each) / len(each):.1%}" for each in scores)


def connect_four(runs: Path, seconds: float = 300) -> Iterator[str]:
    from benchmarks.peer_learning.connect_four import PEERS, train_peer

    opponents = (
        "`random`, first / second",
        "`uct:simulations=100`",
        "OpenSpiel DQN",
        "MaskablePPO",
    )
    yield heading("Connect Four", "Steps", *opponents)
    for algorithm in ("dqn", "ppo"):
        for seed in SEEDS:
            folder = runs / f"{algorithm}-{seed}"
            path, effort = trained(folder, "connect_four", algorithm, seed, seconds)
            peers = [runs / f"{name}-{seed}" / "player.py" for name in PEERS]
            for name, peer in zip(PEERS, peers, strict=True):
                if not peer.exists():
                    train_peer(name, peer.parent, seed)
            scores = [
                f"{play('connect_four', [path, rival], 400).score:.1%}"
                for rival in ("uct:simulations=100", *map(str, peers))
            ]
            easy = _by_seat("connect_four", path, 2000, runs / f"{folder.name}-games")
            yield row(f"`{algorithm}`, seed {seed}", effort, easy, *scores)


def pettingzoo(runs: Path, seconds: float = 45) -> Iterator[str]:
    yield heading("PettingZoo's Connect Four", "Steps", "`random`, first / second")
    for algorithm in ("dqn", "ppo"):
        folder = runs / f"pettingzoo-{algorithm}"
        path, effort = trained(folder, PETTINGZOO, algorithm, 1, seconds)
        easy = _by_seat(PETTINGZOO, path, 600, runs / f"{folder.name}-games")
        yield row(f"`{algorithm}`", effort, easy)


def atari_rate(seconds: float = 8) -> Iterator[str]:
    from benchmarks.peer_learning.stable_baselines import pong_dqn_rate

    yield heading("DQN on Pong, steps a second", "Counterplay", "Stable-Baselines3", "Ratio")
    for cores in range(1, min(2, usable_cores()) + 1):
        with on_cores(cores):
            learner = new_learner("atari:pong", "dqn", **LIKE_THE_PEER)
            learner.advance(600)
            steps, began = learner.steps, perf_counter()
            while (elapsed := perf_counter() - began) < seconds:
                learner.advance(learner.steps + 1)
            ours, theirs = (learner.steps - steps) / elapsed, pong_dqn_rate(cores, seconds)
            learner.close()
        label = f"{cores} core{'s' * (cores > 1)}"
        yield row(label, f"{ours:.0f}", f"{theirs:.0f}", f"{ours / theirs:.1f}")


def pong(runs: Path, seconds: float = 600, games: int = 10) -> Iterator[str]:
    yield heading("Pong", "Steps", "Result")
    for algorithm in ("dqn", "ppo"):
        folder = runs / f"pong-{algorithm}"
        path, effort = trained(folder, "atari:pong", algorithm, 1, seconds, eval_games=0)
        results = run_tournament(
            Tournament("atari:pong", [f"own={path}", "random"], games, seed=SEED)
        )
        (own,) = (each for each in results.standings if each.agent == "own")
        yield row(f"`{algorithm}`", effort, f"{own.mean_return:+.1f} over {own.games} games")


def two_player_pong(runs: Path, seconds: float = 300, games: int = 40) -> Iterator[str]:
    yield heading("Two-player Pong", "Steps", "W-D-L against `random`")
    path, effort = trained(runs / "pong-duel", TWO_PLAYER_PONG, "ppo", 1, seconds, eval_games=0)
    result = play(TWO_PLAYER_PONG, [path, "random"], games)
    yield row("`ppo`", effort, f"{result.wins}-{result.draws}-{result.losses}")
