"""Makes the compiled model that a design describes, and moves its weights in and out."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay.agents.learned.answers import Answers
from counterplay.agents.learned.design import Design, tuple_rows
from counterplay.agents.learned.knowledge import Knowledge
from counterplay.agents.learned.model import REPRESENTATIONS, SLOTS, VALUES, Layout, Model
from counterplay.agents.learned.table import make_table
from counterplay.games import Game, Position
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.link import Link
from counterplay.games.linking import linked

_NO_KEYS = np.zeros(0, np.int64)
# On more cells, a move changes so few tuples that it pays to look at those alone.
_SMALL_BOARD = 64


def build_model(game: Game[Any], design: Design, table_rows: int) -> Model:
    """A model that has learned nothing, of a design that fits. Memory is taken as it is used."""
    kind, columns, shape = design.representation, design.columns(game), design.seen_shape(game)
    seen_size, planes = math.prod(shape) if shape else 0, shape[0] if shape else 0
    rows = table_rows if kind == "table" else design.feature_rows(shape)
    rooms = {"table": 1, "tiles": design.tilings, "n-tuples": sum(map(len, design.tuples))}
    tuples, first_row = [], 0
    for images in design.tuples if kind == "n-tuples" else ():
        tuples += [part for cells in images for part in (first_row, len(cells), *cells)]
        first_row += tuple_rows(shape, images[0])
    symmetries = game.symmetries() if design.symmetry and kind == "table" else ()
    low, high = np.array(design.bounds, float).reshape(-1, 2).T.copy()
    layout = Layout(
        REPRESENTATIONS.index(kind),
        VALUES.index(design.values),
        int(game.seat_count),
        int(game.action_count),
        int(columns),
        rows,
        rooms.get(kind, rows),
        seen_size,
        planes,
        design.tilings,
        design.tiles,
        float(design.initial),
        design.from_heuristic,
        float(design.discount),
        float(design.subgoal_reward),
    )
    return Model(
        layout,
        weights=np.zeros(rows * columns),
        table=make_table(_NO_KEYS, rows if kind == "table" else 0),
        cell_maps=np.array([each.cells for each in symmetries], np.int64).ravel(),
        move_maps=np.array([each.moves for each in symmetries], np.int64).ravel(),
        tuples=np.array(tuples, np.int64),
        **_tuples_by_cell(design, shape),
        low=low,
        scale=design.tiles / (high - low),
        macro_moves=np.array([move for macro in design.macros for move in macro], np.int64),
        macro_starts=np.cumsum([0, *map(len, design.macros)], dtype=np.int64),
    )


def _tuples_by_cell(design: Design, shape: tuple[int, ...]) -> dict[str, Any]:
    cell_count = math.prod(shape[1:])
    is_used = design.representation == "n-tuples" and design.values == "after-state"
    groups = design.tuples if is_used and cell_count > _SMALL_BOARD else ()
    touches = [
        (cell, which, (shape[0] + 1) ** power)
        for which, cells in enumerate(itertools.chain(*groups))
        for power, cell in enumerate(reversed(cells))
    ]
    cells, touched, place_values = np.array(sorted(touches), np.int64).reshape(-1, 3).T.copy()
    starts = np.searchsorted(cells, np.arange(cell_count + 1))
    return {"touch_starts": starts, "touched": touched, "place_values": place_values}


def model_tensors(model: Model) -> dict[str, NDArray[Any]]:
    """The rows in use."""
    keys, weights = model.table.keys, model.weights.reshape(-1, model.layout.columns)
    used = int(model.table.used[0])
    return {"keys": keys[:used], "weights": weights[:used] if len(keys) else weights}


def tensors_fit(game: Game[Any], design: Design, tensors: Mapping[str, NDArray[Any]]) -> bool:
    if not {"keys", "weights"} <= tensors.keys():
        return False
    keys, weights, is_table = tensors["keys"], tensors["weights"], design.representation == "table"
    rows = keys.size if is_table else design.feature_rows(design.seen_shape(game))
    shapes = ((rows * is_table,), (rows, design.columns(game)))
    return (keys.shape, weights.shape) == shapes and bool(np.isfinite(weights).all())


def with_tensors(model: Model, tensors: Mapping[str, NDArray[Any]]) -> Model:
    weights = tensors["weights"].ravel()
    model.weights[: len(weights)] = weights
    return model._replace(table=make_table(tensors["keys"], len(model.table.keys)))


@contextmanager
def model_link(
    position: Position,
    model: Model,
    knowledge: Knowledge,
    answers: Callable[..., Answers] | None = None,
    slots: int = SLOTS,
) -> Iterator[Link]:
    """Compiled rules run as they are, unless a user's function or `answers` needs Python."""
    layout, callbacks = model.layout, None
    if answers or any(knowledge) or not isinstance(position.game, CompiledGame):
        callbacks = partial(answers or Answers, knowledge=knowledge, layout=layout)
    width = max(layout.seen_size, layout.room, layout.actions + len(model.macro_starts))
    with linked(position, slots, 0, False, bool, width=width, callbacks=callbacks) as link:
        yield link
