"""A run's metrics and evaluations, as JSON Lines and for TensorBoard."""

import json
import math
import shutil
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from counterplay.folders import bad_folder, replace_file, writing_to

METRICS_FILE, EVALUATIONS_FILE, BOARD_FOLDER = "metrics.jsonl", "evaluations.jsonl", "tensorboard"

Row = dict[str, Any]  # "steps", "seconds", and a number for each figure


def figures(row: Row) -> dict[str, float]:
    return {name: value for name, value in row.items() if name not in ("steps", "seconds")}


def read_rows(path: Path) -> list[Row]:
    """A last line cut short by a kill is no row."""
    rows = []
    for number, line in enumerate(path.read_bytes().split(b"\n")[:-1], 1):
        try:
            row = json.loads(line)
            numbers = {name: float(value) for name, value in row.items()}
            rows.append({**numbers, "steps": int(row["steps"])})
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
            raise bad_folder(f"{path}: line {number} is damaged: {error}") from None
    return rows


class Series:
    """One file of rows, which TensorBoard shows under `group`."""

    def __init__(self, path: Path, steps: int, board: RecordWriter, group: str) -> None:
        self.path, self._board, self._group = path, board, group
        self.steps = 0  # of the last row
        self.latest: dict[str, float] = {}
        path.touch()
        kept = [row for row in read_rows(path) if row["steps"] <= steps]
        replace_file(path, b"".join(map(_line, kept)))
        for row in kept:
            self._show(row)
        self._file = path.open("ab")

    def add(self, steps: int, seconds: float, values: Mapping[str, float]) -> None:
        finite = {name: float(value) for name, value in values.items() if math.isfinite(value)}
        row = {"steps": int(steps), "seconds": round(seconds, 6), **finite}
        with writing_to(self.path.parent):
            self._file.write(_line(row))
            self._file.flush()
            self._show(row)

    def close(self) -> None:
        self._file.close()

    def _show(self, row: Row) -> None:
        self.steps = row["steps"]
        self.latest = self.latest | figures(row)
        event = Event(wall_time=time.time(), step=self.steps)
        for name, value in figures(row).items():
            event.summary.value.add(tag=f"{self._group}/{name}", simple_value=value)
        self._board.write(event.SerializeToString())


class Journal:
    """Opens at a checkpoint's `steps`. Later rows are dropped, since those steps are run again."""

    def __init__(self, folder: Path, steps: int) -> None:
        self._folder = folder
        # Written anew from the rows that are kept, so that both always tell the same story.
        shutil.rmtree(folder / BOARD_FOLDER, ignore_errors=True)
        events = folder / BOARD_FOLDER / f"events.out.tfevents.{int(time.time())}.counterplay"
        with writing_to(folder), ExitStack() as opened:
            events.parent.mkdir()
            board = self._board = opened.enter_context(closing(RecordWriter(events.open("wb"))))
            board.write(Event(file_version="brain.Event:2").SerializeToString())
            self.metrics, self.evaluations = (
                opened.enter_context(closing(Series(folder / name, steps, board, group)))
                for name, group in ((METRICS_FILE, "train"), (EVALUATIONS_FILE, "eval"))
            )
            self._opened = opened.pop_all()

    def flush(self) -> None:
        with writing_to(self._folder):
            self._board.flush()

    def close(self) -> None:
        with writing_to(self._folder):
            self._opened.close()


def _line(row: Row) -> bytes:
    return f"{json.dumps(row)}\n".encode()
