"""What a guide adds to search, and how strong the shipped agents are."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks.cards import penalties, penalty_row
from benchmarks.harness import heading, on_cores, row
from benchmarks.networks import trained
from benchmarks.strength import GNU_GO, play, result_row
from counterplay.agents.best import SHIPPED, shipped_guides
from counterplay.agents.checkpoint import read_checkpoint
from counterplay.agents.network.agent import stored_design
from counterplay.agents.network.onnx_graph import build_model
from counterplay.agents.network.onnx_runtime import run_on_cpu
from counterplay.training import train

_COLUMNS = ("W-D-L", "Score", "95% interval")
# Games against `mcts`, and against OpenSpiel, whose moves take a second.
_GAMES = {"connect_four": (100, 30), "othello": (60, 12), "hex": (40, 12), "go": (8, 0)}


def _guided(game: str) -> str:
    """With its shipped network, whether or not `best` uses that."""
    options = ",mix=0.25" if game == "othello" else ""
    return "best" if game in shipped_guides() else f"mcts:guide={SHIPPED / game}{options}"


def dqn_as_a_guide(runs: Path) -> Iterator[str]:
    dqn, _ = trained(runs / "dqn-1", "connect_four", "dqn", 1, 300)
    yield heading("Connect Four", *_COLUMNS)
    guided = f"mcts:guide={dqn},simulations=200"
    for label, rival in (
        ("`mcts`, 200 simulations each", "mcts:simulations=200"),
        ("its DQN", dqn),
    ):
        yield result_row(f"DQN guide against {label}", play("connect_four", [guided, rival], 1000))
    with tempfile.TemporaryDirectory() as folder:
        train("connect_four", "dqn", folder, steps=1, seed=1, settings={"eval_games": 0})
        for count, games in ((200, 400), (5000, 60)):
            result = play(
                "connect_four", [f"mcts:guide={folder}", "mcts"], games, simulations=count
            )
            yield result_row(f"Random weights against `mcts`, {count:,} simulations each", result)


def against_mcts(games: Iterable[str]) -> Iterator[str]:
    yield heading("The shipped network against `mcts`, 100 ms each", *_COLUMNS)
    for game in filter(_GAMES.__contains__, games):
        yield result_row(game, play(game, [_guided(game), "mcts"], _GAMES[game][0], seconds=0.1))


def against_openspiel(games: Iterable[str]) -> Iterator[str]:
    yield heading("`best` at 100 ms against OpenSpiel at 1 s", *_COLUMNS)
    for game in games:
        if count := _GAMES.get(game, (0, 0))[1]:
            yield result_row(game, play(game, ["best:time=100ms", "openspiel:mcts:time=1s"], count))


def against_engines() -> Iterator[str]:
    yield heading("`best` at 100 ms", *_COLUMNS)
    for game, engine, games, plies in (
        ("othello", "gtp-rhino --level=4", 20, 4),
        ("go", f"gnugo {GNU_GO}", 8, 0),
    ):
        if shutil.which(name := engine.split()[0]):
            result = play(game, ["best:time=100ms", f"gtp:{engine}"], games, opening_plies=plies)
            yield result_row(f"{game} against {name}", result)


def hearts(deals: int = 30) -> Iterator[str]:
    yield heading("One against three of `mcts`, 10 ms", "Its points", "Theirs", "Ratio")
    standings = penalties(_guided("hearts"), "mcts", deals, "hearts", seconds=0.01)
    yield penalty_row("The shipped network", *standings)


def call_costs() -> Iterator[str]:
    """The ways to run the shipped Connect Four network on one core."""
    import torch

    from benchmarks.peer_learning.threads import torch_threads
    from counterplay.agents.network.torch_network import TorchNetwork

    checkpoint = read_checkpoint(SHIPPED / "connect_four")
    design, ways = stored_design(checkpoint), {}
    for precision in (torch.float32, torch.bfloat16):
        network = TorchNetwork(design, "cpu", precision)
        network.load(checkpoint.tensors)
        ways[f"Torch, {str(precision).removeprefix('torch.')}"] = network.predict
    for label, in_bytes in (("float32", False), ("bytes", True)):
        model = build_model(design, checkpoint.tensors, in_bytes).SerializeToString()
        ways[f"ONNX Runtime, {label}"] = run_on_cpu(model)
    yield heading("Microseconds a position", "Batch of 1", "32", "256")
    with on_cores(1), torch_threads(1):
        for label, predict in ways.items():
            costs = []
            for size in (1, 32, 256):
                seen = np.random.default_rng(0).integers(2, size=(size, *design.shape)).astype("f4")
                predict(seen)
                calls, began = 0, perf_counter()
                while (elapsed := perf_counter() - began) < 0.3:
                    predict(seen)
                    calls += 1
                costs.append(f"{elapsed / calls / size * 1e6:.1f}")
            yield row(label, *costs)
