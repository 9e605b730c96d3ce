"""Text diagrams that suit any environment."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from counterplay.games.adapters.episode import Episode

# Gymnasium's grids mark the player only by the background colour of a cell.
_HIGHLIGHTED_CELL = re.compile(r"\x1b\[4[0-7](?:;1)?m(?:\x1b\[[0-9;]*m)*.")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_MOST_NUMBERS_SHOWN = 400


def picture_of_observation(episode: Episode, seat: int) -> str:
    seen = episode.observation(seat)
    if seen is None:
        return f"{episode.seats[seat].name} is not in the game."
    return _describe("observation", episode.seats[seat].observations.unmasked(seen))


def _describe(label: str, value: Any) -> str:
    if isinstance(value, Mapping):
        return "\n".join(_describe(key, part) for key, part in value.items())
    if isinstance(value, np.ndarray):
        if value.size > _MOST_NUMBERS_SHOWN:
            return f"{label}: {' x '.join(map(str, value.shape))} numbers, too many to show"
        value = np.array2string(value, precision=3, suppress_small=True, prefix=f"{label}: ")
    return f"{label}: {value}"


def picture_of_rendering(episode: Episode, seat: int) -> str:
    """The environment's own text, which shows everything, so only for one that hides nothing."""
    return _COLOUR.sub("", _HIGHLIGHTED_CELL.sub("@", episode.env.render())).strip("\n")


def renders_text(env: Any) -> bool:
    return "ansi" in env.metadata.get("render_modes", ())
