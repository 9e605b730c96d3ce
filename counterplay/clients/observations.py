"""Writes an array as the schema's Observation. Only this part of the client needs NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from counterplay.errors import InvalidInputError

# NumPy takes microseconds to work out a type's name.
_NAMES = {np.dtype(code): np.dtype(code).name for code in "?bBhHiIlLqQefd"}


def observation_fields(observation: ArrayLike, mask: ArrayLike | None) -> dict[str, Any]:
    """The type and shape go as they are, for the server to check."""
    array = np.asarray(observation)
    if (name := _NAMES.get(array.dtype) or _NAMES.get(array.dtype.newbyteorder("="))) is None:
        raise InvalidInputError(
            "BAD_OBSERVATION", f"observation: must be an array of numbers, not of {array.dtype}"
        )
    return {
        "dtype": name,
        "shape": array.shape or (1,),
        "data": array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes(),
        "action_mask": None if mask is None else _entries(mask),
    }


def _entries(mask: ArrayLike) -> list[bool]:
    array = np.asarray(mask)
    # A list of legal actions is a likely mistake, and would pass for a mask of another meaning.
    is_flags = array.dtype == bool or (array.dtype.kind in "iuf" and (array == (array != 0)).all())
    if array.ndim != 1 or not array.size or not is_flags:
        raise InvalidInputError(
            "BAD_OBSERVATION", "mask: must be a flat array with true or false (1 or 0) by action"
        )
    entries: list[bool] = array.astype(bool, copy=False).tolist()
    return entries
