"""Hex's options, notation and snapshots."""

from types import MappingProxyType

import numpy as np

from counterplay.games import duel
from counterplay.games.board import PlacementGame, half_turn
from counterplay.games.cell_set import all_cells
from counterplay.games.game import bad_snapshot
from counterplay.games.hex import knowledge, rules
from counterplay.games.hex.rules import EMPTIES
from counterplay.games.rules import Rules
from counterplay.jit import Ints
from counterplay.specs import require_between


class Hex(PlacementGame):
    name = "hex"
    notation_help = (
        f"{PlacementGame.notation_help} x joins the top and bottom, o the sides. "
        "With swap=true, o may answer the first move with swap."
    )
    transforms = (half_turn,)
    # A network can then learn one seat's game, and play both.
    transposing_swaps_seats = True
    rules = Rules(
        duel.to_move,
        rules.legal_moves,
        rules.apply,
        duel.returns,
        rate_moves=knowledge.rate_moves,
        observe=rules.observe,
        allows=rules.allows,
        random_move=rules.random_move,
        informed_move=knowledge.informed_move,
        random_playout=rules.random_playout,
    )
    rates_tactics = True
    search_defaults = MappingProxyType(
        {"exploration": 0.0, "rave": 300, "bias": 1, "expand": 4, "order": False}
    )

    def __init__(self, size: int = 11, swap: bool = False) -> None:
        require_between(self.name, "size", size, 5, 19)
        self.size, self.swap, self.extra_move = size, swap, "swap" if swap else ""
        super().__init__(size, size)
        self.config = np.array([size, swap], np.int64)

    def start(self) -> Ints:
        boards = np.zeros((4, self.size + 2), np.int64)
        boards[0, [0, -1]] = boards[2, 0] = (1 << self.size) - 1 << 1
        boards[1, 1:-1], boards[3, 1:-1] = 1 | 2 << self.size, 1
        return np.concatenate([np.zeros(EMPTIES, np.int64), all_cells(self.cells), boards.ravel()])

    def arrange(self, board: Ints, seat: int) -> Ints:
        crosses, noughts = np.count_nonzero(board == 1), np.flatnonzero(board == 2)
        if not self.swap or crosses - len(noughts) != seat - 1:
            return super().arrange(board, seat)
        if not len(noughts):
            raise bad_snapshot("o cannot be to move on an empty board")
        # After a swap, o is a stone ahead. Which stone was swapped cannot be told, nor does it
        # matter, unless it is the one that won.
        for swapped in noughts[:2].tolist():
            start, rest = self.start(), board.copy()
            self.apply(start, swapped % self.size * self.size + swapped // self.size)
            self.apply(start, self.cells)
            rest.flat[swapped] = 0
            state = self.place_all(start, rest)
            if state is not None:
                return state
        raise self.overplayed()

    def diagram(self, state: Ints) -> str:
        lines = super().diagram(state).splitlines()
        return "\n".join(" " * max(0, row - 1) + line for row, line in enumerate(lines))
