"""Reads the values of moves from stored weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay.agents.learned.building import build_model, model_link
from counterplay.agents.learned.design import Design
from counterplay.agents.learned.features import value_choices
from counterplay.agents.learned.knowledge import Knowledge
from counterplay.agents.learned.model import START, STATE, Choices, Model, make_choices
from counterplay.agents.learned.table import make_table
from counterplay.games import Game, Position
from counterplay.games.link import COPY, Link, ask
from counterplay.jit import kernel
from counterplay.jit.pointers import lighten


class MoveValues:
    """For a design and tensors that are known to fit the game. It shares their memory."""

    def __init__(
        self,
        game: Game[Any],
        design: Design,
        tensors: Mapping[str, NDArray[Any]],
        knowledge: Knowledge,
    ) -> None:
        # A table with no room to spare never changes, so threads can share it.
        keys, weights = tensors["keys"], np.require(tensors["weights"], float, ["W"]).ravel()
        blank = build_model(game, design, len(keys))
        self._model = blank._replace(weights=weights, table=make_table(keys, len(keys)))
        self._knowledge = knowledge

    def __call__(self, position: Position) -> dict[int, float]:
        """Each legal move's value to the seat that makes it. A macro counts for its first move."""
        position.require_decision()
        choices = make_choices(self._model)
        with model_link(position, self._model, self._knowledge) as link:
            count = _value_position(self._model, choices, link, int(position.seat))
        pairs = zip(choices.moves[:count].tolist(), choices.values[:count].tolist(), strict=True)
        return dict(sorted(pairs, key=lambda pair: pair[1]))


@kernel
def _value_position(model: Model, choices: Choices, arrays: Link, seat: int) -> int:
    link = lighten(arrays)
    ask(link, COPY, STATE, START)
    return value_choices(lighten(model), lighten(choices), link, seat)
