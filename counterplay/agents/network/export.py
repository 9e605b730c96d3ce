"""Writes a network as an ONNX file, once it has answered as the original does."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from counterplay.agents.checkpoint import read_checkpoint
from counterplay.agents.checkpoint.agent import load_game_learned
from counterplay.agents.network.agent import NetworkAgent
from counterplay.agents.network.onnx_graph import build_model, output_names
from counterplay.agents.network.onnx_metadata import describe_network
from counterplay.agents.network.onnx_runtime import run_on_cpu
from counterplay.errors import CounterplayError, InvalidInputError, UnsupportedError
from counterplay.folders import replace_file
from counterplay.games import CHANCE, Game, Position

_POSITIONS = 256
# Of an output's largest number, or of 1. The two runtimes add in different orders.
_TOLERANCE = 1e-4


@dataclass(frozen=True, slots=True)
class Export:
    file: str
    game: str
    size: int  # in bytes
    outputs: tuple[str, ...]
    positions: int  # on which it was checked
    largest_difference: float  # from the original, in any output


def export_onnx(checkpoint: str | Path, file: str | Path, game: Game[Any] | None = None) -> Export:
    """`checkpoint` is a path, or "best" for the network shipped for `game`."""
    target = _checked_target(file)
    agent = _load_network(_shipped(game) if checkpoint == "best" else checkpoint)
    game = game or load_game_learned(agent)
    agent.check_game(game)
    positions = list(islice(_random_decisions(game), _POSITIONS))
    observations = np.stack([agent.inputs(position)[0] for position in positions])
    expected = _original_answers(agent, observations)

    model = build_model(agent.design, agent.checkpoint.tensors, in_bytes=False)
    first_answer = [output[0] for output in expected]
    onnx.helper.set_model_props(model, describe_network(agent, positions[0], first_answer))
    onnx.checker.check_model(model, full_check=True)
    contents = model.SerializeToString()
    difference = _difference(contents, observations, expected)
    replace_file(target, contents)
    outputs = tuple(output_names(agent.design))
    return Export(str(target), game.spec, len(contents), outputs, len(positions), difference)


def _checked_target(file: str | Path) -> Path:
    """No file of a checkpoint ends in .onnx, and a link is replaced rather than followed."""
    target = Path(file)
    try:
        if target.suffix.lower() != ".onnx":
            cause = "its name must end in .onnx"
        elif target.is_dir():
            cause = "it is a folder"
        elif not target.parent.is_dir():
            cause = "its folder does not exist"
        else:
            return target
    except OSError as error:
        cause = str(error.strerror)
    raise InvalidInputError("BAD_FILE", f"cannot export to {target}: {cause}")


def _shipped(game: Game[Any] | None) -> Path:
    from counterplay.agents.best import shipped_guides

    guides = shipped_guides()
    listed = f"the games with one: {', '.join(guides) or 'none'}"
    if game is None:
        raise InvalidInputError(
            "MISSING_GAME", f"best needs --game, to say which network to export; {listed}"
        )
    if game.spec not in guides:
        raise UnsupportedError("NO_NETWORK", f"best has no network for {game.spec}; {listed}")
    return Path(guides[game.spec]["guide"])


def _load_network(path: str | Path) -> NetworkAgent:
    checkpoint = read_checkpoint(path)
    if checkpoint.architecture.get("kind") != "network":
        raise UnsupportedError(
            "NO_NETWORK",
            f"the checkpoint {checkpoint.path} has no network to export: it was trained by "
            f"{checkpoint.algorithm}",
        )
    return NetworkAgent(checkpoint, "cpu")


def _random_decisions(game: Game[Any]) -> Iterator[Position]:
    """The positions of one random game after another in which a seat is to move."""
    rng = random.Random(0)
    while True:
        position = Position.parse(game)
        while not position.is_over and position.ply < game.move_limit:
            if position.seat == CHANCE:
                move = game.draw_outcome(position.state, rng)
            else:
                yield position
                move = rng.choice(position.legal_moves)
            position = position.after(move)


def _original_answers(agent: NetworkAgent, observations: NDArray[Any]) -> list[NDArray[Any]]:
    from counterplay.agents.network.torch_network import TorchNetwork

    original = TorchNetwork(agent.design, "cpu")
    original.load(agent.checkpoint.tensors)
    return original.predict(observations)


def _difference(model: bytes, observations: NDArray[Any], expected: list[NDArray[Any]]) -> float:
    """The largest, in a batch and alone, which is how an engine asks. Raises if it is too large."""
    predict, largest = run_on_cpu(model), 0.0
    for rows in (slice(None), slice(1)):
        for output, original in zip(predict(observations[rows]), expected, strict=True):
            difference = float(np.abs(output - original[rows]).max())
            if not difference <= _TOLERANCE * max(1.0, np.abs(original).max()):
                raise CounterplayError(
                    "EXPORT_DIFFERS",
                    f"nothing was written: the ONNX model is {difference:.1e} off the original",
                )
            largest = max(largest, difference)
    return largest
