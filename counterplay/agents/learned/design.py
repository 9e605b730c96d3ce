"""A model's description, which a checkpoint stores. All that compiled code trusts is checked."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, FiniteFloat, TypeAdapter

from counterplay.agents.checkpoint.identity import ObservationFormat
from counterplay.games import Game

Representation = Literal["table", "one-hot", "tiles", "n-tuples", "own"]
Values = Literal["action", "after-state", "state"]
MOST_TILINGS, MOST_TILES = 256, 1000
_MOST_TILE_ROWS = 1 << 18
_MOST_WEIGHTS = 1 << 28
_Numbers = Annotated[list[int], Field(min_length=1)]


class Design(NamedTuple):
    representation: Representation = "table"
    values: Values = "action"
    by_key: bool = False  # a table goes by the game's key, or the user's, not by the observation
    symmetry: bool = False
    initial: FiniteFloat = 0.0
    from_heuristic: bool = False
    discount: Annotated[float, Field(ge=0, le=1)] = 1.0
    tilings: Annotated[int, Field(ge=0, le=MOST_TILINGS)] = 0
    tiles: Annotated[int, Field(ge=0, le=MOST_TILES)] = 0
    bounds: Sequence[list[FiniteFloat]] = ()  # [low, high] for each entry of the observation
    # For each: its cells, and those of the images that share its weights.
    tuples: Sequence[Annotated[list[_Numbers], Field(min_length=1)]] = ()
    macros: Sequence[_Numbers] = ()
    feature_count: Annotated[int, Field(ge=0)] = 0  # of the user's function
    subgoal_reward: FiniteFloat = 0.0  # if the value of a move that ends the game must count it
    in_game_units: bool = True  # false if shaping or sub-goals have shifted the values
    knowledge: str = ""  # the user's file, if playing needs it
    knowledge_digest: str = ""

    def to_json(self) -> dict[str, Any]:
        return {"kind": "linear", **self._asdict()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Design":
        """Raises pydantic's ValidationError."""
        return TypeAdapter(cls).validate_python({k: stored[k] for k in cls._fields if k in stored})

    @property
    def looks_ahead(self) -> bool:
        return self.values == "after-state" or self.from_heuristic

    def columns(self, game: Game[Any]) -> int:
        has_one = self.values != "action" or self.representation == "own"
        return 1 if has_one else game.action_count + len(self.macros)

    def seen_shape(self, game: Game[Any]) -> tuple[int, ...]:
        """Of the observation that it reads, or () if it reads none."""
        return () if self.by_key or self.representation == "own" else observation_shape(game)

    def feature_rows(self, shape: tuple[int, ...]) -> int:
        """How many features there are. A table's are not known beforehand."""
        match self.representation:
            case "n-tuples":
                return sum(tuple_rows(shape, images[0]) for images in self.tuples)
            case "tiles":
                sides = min(math.prod(shape), _MOST_TILE_ROWS.bit_length())
                return min(self.tilings * int((self.tiles + 1) ** sides), _MOST_TILE_ROWS)
            case "one-hot":
                return math.prod(shape) + 1
        return self.feature_count


def tuple_rows(shape: tuple[int, ...], cells: Sequence[int]) -> int:
    """A cell is marked in one of the planes, or in none."""
    return int((shape[0] + 1) ** len(cells))


def observation_shape(game: Game[Any]) -> tuple[int, ...]:
    shape = ObservationFormat.of(game).shape
    if shape is None and game.offers("observe"):  # no seat ever has a choice
        shape = game.observe(game.start(), 0).shape
    return () if shape is None else shape or (1,)


def misfit(game: Game[Any], design: Design) -> str:
    """Why no model of this design can play the game, or ""."""
    kind, shape = design.representation, design.seen_shape(game)
    size = math.prod(shape) if shape else 0
    if design.subgoal_reward and not (design.knowledge or game.offers("subgoals")):
        return f"{game.name} has no subgoals"
    if design.by_key and (kind != "table" or design.symmetry):
        return "only a table without symmetry can go by a key"
    if design.by_key and not (design.knowledge or game.offers("key")):
        return f"{game.name} has no key"
    if not size and not design.by_key and kind != "own":
        return f"representation={kind} needs {game.name} to have observe"
    if kind == "own" and not (design.feature_count and design.knowledge):
        return "representation=own needs at least one feature from a knowledge file"
    if design.looks_ahead and (game.search_refusal or game.hidden_information):
        cause = game.search_refusal or "it has hidden cards"
        return f"after-states and initial_from_heuristic try moves out on {game.name}, but {cause}"
    if not all(0 <= move < game.action_count for macro in design.macros for move in macro):
        return f"macros: each needs moves of {game.name}"
    if design.macros and (design.values != "action" or design.symmetry or kind == "own"):
        return "macros need values=action, no symmetry, and features other than own"
    if design.symmetry and not _has_sound_symmetries(game, size):
        return f"each symmetry of {game.name} must reorder its observation, and its moves"
    spans = [pair[1] - pair[0] if len(pair) == 2 else 0 for pair in design.bounds]
    if len(spans) != size * (kind == "tiles") or min(spans, default=1) <= 0:
        return "tiles need a low and a higher bound for each entry of the observation"
    if kind == "tiles" and not (design.tilings and design.tiles):
        return "tiles need at least one grid of one tile"
    if kind == "n-tuples" and (cause := tuples_misfit(shape, design.tuples)):
        return cause
    if design.feature_rows(shape) * design.columns(game) > _MOST_WEIGHTS:
        return f"representation={kind} would need more than {_MOST_WEIGHTS:,} weights"
    return ""


def tuples_misfit(shape: tuple[int, ...], tuples: Sequence[Sequence[Sequence[int]]]) -> str:
    if len(shape) != 3:
        return f"n-tuples need an observation of planes, rows and columns, not {shape}"
    cells = shape[1] * shape[2]
    is_sound = all(
        0 < len(image) == len(images[0]) and 0 <= min(image) <= max(image) < cells
        for images in tuples
        for image in images
    )
    return "" if tuples and is_sound else f"tuples: each needs cells from 0 to {cells - 1}"


def _has_sound_symmetries(game: Game[Any], size: int) -> bool:
    return all(
        sorted(each.cells) == list(range(size))
        and sorted(each.moves) == list(range(game.action_count))
        for each in game.symmetries()
    )
