"""Mistakes on Connect Four positions whose exact scores are known."""

import statistics
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import heading, on_cores, row, serving
from benchmarks.peers import openspiel_search, openspiel_state

SECONDS = 0.1


def mistakes(folder: Path | None) -> Iterator[str]:
    """A mistake turns a win into less, or a draw into a loss."""
    if folder is None:
        yield "Skipped: give --connect4."
        return
    yield heading("Mistakes at 100 ms", "`mcts`", "OpenSpiel")
    shares = []
    with serving(1) as client, on_cores(1):
        for path in sorted(folder.glob("*.tsv")):
            errors = []
            for seed, line in enumerate(path.read_text().splitlines()):
                moves, score, *scores = line.split("\t")
                if {np.sign(int(each)) for each in scores if each} == {np.sign(int(score))}:
                    errors.append([False, False])  # no move here is a mistake
                    continue
                ours = client.choose_move(
                    "connect_four", list(moves), agent="mcts", seconds=SECONDS, seed=seed
                ).action
                state = openspiel_state("connect_four", tuple(int(move) - 1 for move in moves))
                theirs = openspiel_search(state, SECONDS, seed).best_child().action
                errors.append(
                    [np.sign(int(scores[m])) != np.sign(int(score)) for m in (ours, theirs)]
                )
            shares.append(np.mean(errors, axis=0))
            yield row(path.stem, *(f"{share:.1%}" for share in shares[-1]))
    yield row("mean", *(f"{statistics.mean(side):.2%}" for side in zip(*shares, strict=True)))
