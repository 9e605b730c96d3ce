"""Gymnasium's spaces, which PettingZoo shares, as move numbers and plain arrays."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from counterplay.games.adapters.address import cannot_adapt
from counterplay.games.checked import MOST_LEGAL_MOVES

_MASK = "action_mask"


class Actions:
    """Numbers a space's actions from zero. One with several parts counts in row-major order."""

    def __init__(self, space: spaces.Space[Any]) -> None:
        self._space = space
        self._first: int | None = None  # of a space with one part
        if isinstance(space, spaces.Discrete):
            self._first = int(space.start)
            self._sizes = [int(space.n)]
        elif isinstance(space, spaces.MultiDiscrete):
            self._sizes = space.nvec.ravel().tolist()
        elif isinstance(space, spaces.MultiBinary):
            self._sizes = [2] * math.prod(space.shape)
        else:
            kind = "continuous" if isinstance(space, spaces.Box) else "not discrete"
            raise cannot_adapt(f"its actions are {kind} ({space}); only discrete ones are played")
        self.count = math.prod(self._sizes)
        if self.count > MOST_LEGAL_MOVES:
            raise cannot_adapt(f"it has {self.count:,} actions; the most is {MOST_LEGAL_MOVES:,}")

    def action(self, move: int) -> Any:
        if self._first is not None:
            return self._first + move
        space = self._space
        parts = np.array(np.unravel_index(move, self._sizes), space.dtype)
        return parts.reshape(space.shape or ()) + getattr(space, "start", 0)

    def legal(self, observation: Any, info: Mapping[str, Any]) -> Sequence[int]:
        """A `range` if the environment gives no mask."""
        masked = isinstance(observation, Mapping) and _MASK in observation
        mask = (observation if masked else info).get(_MASK)
        if mask is None:
            return range(self.count)
        if isinstance(mask, tuple) and len(self._sizes) > 1:  # a mask for each part
            mask = reduce(np.multiply.outer, mask)
        mask = np.asarray(mask)
        moves: list[int] = mask.ravel().nonzero()[0].tolist()
        if not moves or mask.size != self.count:
            raise cannot_adapt(
                f"its action mask allows {len(moves)} of {mask.size} actions in a game that "
                f"is not over and has {self.count}"
            )
        return moves


class Observations:
    """A `Box` keeps its shape. Other spaces are flattened, with one-hot codes for whole numbers."""

    def __init__(self, space: spaces.Space[Any]) -> None:
        self._keys: list[str] = []
        if isinstance(space, spaces.Dict) and _MASK in space.spaces:
            self._keys = [key for key in space.spaces if key != _MASK]
            parts = {key: space[key] for key in self._keys}
            space = space[self._keys[0]] if len(parts) == 1 else spaces.Dict(parts)
        if not space.is_np_flattenable:
            raise cannot_adapt(f"its observations have no fixed size ({space})")
        self._space = space
        self._least = int(space.start) if isinstance(space, spaces.Discrete) else None
        self._is_box = is_box = isinstance(space, spaces.Box)
        self.shape: tuple[int, ...] = (is_box and space.shape) or (spaces.flatdim(space),)
        # Pictures stay as bytes, a quarter of the size.
        self.dtype = np.uint8 if is_box and space.dtype == np.uint8 else np.float32

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The least and the greatest of each entry, as rows."""
        flat: Any = spaces.flatten_space(self._space)
        return np.stack([flat.low, flat.high], axis=1).astype(float)

    def unmasked(self, observation: Any) -> Any:
        if len(self._keys) == 1:
            return observation[self._keys[0]]
        return {key: observation[key] for key in self._keys} if self._keys else observation

    def array(self, observation: Any) -> NDArray[Any]:
        seen = self.unmasked(observation)
        if self._least is not None:  # `flatten` would take half as long as a toy game's step
            code = np.zeros(self.shape, self.dtype)
            code[seen - self._least] = 1
            return code
        numbers = seen if self._is_box else spaces.flatten(self._space, seen)
        return np.array(numbers, self.dtype, order="C").reshape(self.shape)
