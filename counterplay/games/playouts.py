"""For a game outside compiled code whose own library can play a whole playout."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any


class PlaysOut(ABC):
    @abstractmethod
    def random_playouts(self, seed: int) -> Callable[[Any], object] | None:
        """What plays uniform moves to the end of a state, or None to have them made one by one."""
