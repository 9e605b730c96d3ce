"""PettingZoo's Go keeps its board size in module globals, which each new game overwrites."""

import sys
import threading
from collections.abc import Callable
from typing import Any

from counterplay.games.adapters.episode import Seat
from counterplay.games.adapters.pettingzoo_episode import PettingZooEpisode

GO_ID = "classic/go-v6"
GO_LOCK = threading.Lock()


class GoEpisode(PettingZooEpisode):
    """Puts its own size back before each step, so that one process can play several sizes."""

    def __init__(self, make: Callable[[], Any], seats: tuple[Seat, ...], seed: int) -> None:
        with GO_LOCK:
            super().__init__(make().unwrapped, seats, seed)

    def step(self, move: int) -> None:
        with GO_LOCK:
            if sys.modules["pettingzoo.classic.go.go_base"].N != self.env._N:
                self.env._overwrite_go_global_variables(self.env._N)
            super().step(move)
