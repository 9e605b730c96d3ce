"""A model's description, which a checkpoint stores, and the compiled model made from it."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.agents.learned.answers import Answers
from counterplay.agents.learned.knowledge import Knowledge
from counterplay.agents.learned.model import REPRESENTATIONS, SLOTS, VALUES, Layout, Model
from counterplay.agents.learned.table import make_table
from counterplay.games import Game, Position
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.link import Link
from counterplay.games.linking import linked

_MOST_TILES = 1 << 18
_NO_KEYS = np.zeros(0, np.int64)


class Design(NamedTuple):
    """Plain values, which read back from JSON."""

    representation: str = "table"
    values: str = "action"
    by_key: bool = False  # a table goes by the game's key, or the user's, not by the observation
    symmetry: bool = False
    initial: float = 0.0
    from_heuristic: bool = False
    discount: float = 1.0
    tilings: int = 0
    tiles: int = 0
    bounds: Any = ()  # [low, high] for each entry of the observation
    tuples: Any = ()  # for each: its cells, and those of the images that share its weights
    macros: Any = ()  # lists of moves
    feature_count: int = 0  # of the user's function
    in_game_units: bool = True  # false if shaping or sub-goals have shifted the values
    knowledge: str = ""  # the user's file, if playing needs it
    knowledge_digest: str = ""

    def to_json(self) -> dict[str, Any]:
        return {"kind": "linear", **self._asdict()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Design":
        return cls(**{key: value for key, value in stored.items() if key in cls._fields})

    def columns(self, game: Game[Any]) -> int:
        has_one = self.values != "action" or self.representation == "own"
        return 1 if has_one else game.action_count + len(self.macros)


def build_model(game: Game[Any], design: Design, table_rows: int) -> Model:
    """A model that has learned nothing. Memory is taken only as it is used."""
    kind, columns = design.representation, design.columns(game)
    shape = () if design.by_key or kind == "own" else observation_shape(game)
    seen_size, planes = math.prod(shape) if shape else 0, shape[0] if shape else 0
    tuples: list[int] = []
    if kind == "n-tuples":
        rows, room = 0, sum(map(len, design.tuples))
        for images in design.tuples:
            tuples += [part for cells in images for part in (rows, len(cells), *cells)]
            rows += (planes + 1) ** len(images[0])
    elif kind == "tiles":
        rows = min(design.tilings * (design.tiles + 1) ** seen_size, _MOST_TILES)
        room = design.tilings
    elif kind == "table":
        rows, room = table_rows, 1
    else:
        rows = room = design.feature_count if kind == "own" else seen_size + 1
    symmetries = game.symmetries() if design.symmetry and kind == "table" else ()
    low, high = np.array(design.bounds, float).reshape(-1, 2).T.copy()
    layout = Layout(
        REPRESENTATIONS.index(kind),
        VALUES.index(design.values),
        int(game.seat_count),
        int(game.action_count),
        int(columns),
        rows,
        room,
        seen_size,
        planes,
        design.tilings,
        design.tiles,
        float(design.initial),
        design.from_heuristic,
        float(design.discount),
    )
    return Model(
        layout,
        weights=np.zeros(rows * columns),
        table=make_table(_NO_KEYS, rows if kind == "table" else 0),
        cell_maps=np.array([each.cells for each in symmetries], np.int64).ravel(),
        move_maps=np.array([each.moves for each in symmetries], np.int64).ravel(),
        tuples=np.array(tuples, np.int64),
        low=low,
        scale=design.tiles / (high - low),
        macro_moves=np.array([move for macro in design.macros for move in macro], np.int64),
        macro_starts=np.cumsum([0, *map(len, design.macros)], dtype=np.int64),
    )


def observation_shape(game: Game[Any]) -> tuple[int, ...]:
    return tuple(getattr(game, "observation_shape", None) or game.observe(game.start(), 0).shape)


def model_tensors(model: Model) -> dict[str, NDArray[Any]]:
    """The rows in use."""
    keys, weights = model.table.keys, model.weights.reshape(-1, model.layout.columns)
    used = int(model.table.used[0])
    return {"keys": keys[:used], "weights": weights[:used] if len(keys) else weights}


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
        callbacks = partial(answers or Answers, knowledge=knowledge, feature_count=layout.rows)
    width = max(layout.seen_size, layout.room)
    with linked(position, slots, 0, False, bool, width=width, callbacks=callbacks) as link:
        yield link
