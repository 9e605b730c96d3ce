"""Go's options, notation and snapshots."""

import numpy as np

from counterplay.games import duel
from counterplay.games.board import BoardGame, render_grid
from counterplay.games.duel import EMPTY, TURN
from counterplay.games.game import bad_snapshot
from counterplay.games.go import chains, knowledge, rules
from counterplay.games.go.patterns import pattern_bits
from counterplay.games.rules import Rules
from counterplay.jit import Ints
from counterplay.specs import bad_option, require_between

_SEARCH = {"exploration": 0.0, "rave": 800, "bias": 0.4, "expand": 4, "skip": False, "order": False}
# Only a large board has too many moves to weigh them all.
_PRUNING = {"width": 12, "widening": 1.15, "skip": True}


class Go(BoardGame):
    name = "go"
    notation_help = "As in GTP: D4, with no column I and row 1 at the bottom, or pass."
    column_letters = "ABCDEFGHJKLMNOPQRST"
    extra_move = "pass"
    rules = Rules(
        duel.to_move,
        rules.legal_moves,
        rules.apply,
        duel.returns,
        rate_moves=knowledge.rate_moves,
        observe=rules.observe,
        random_move=rules.random_move,
        informed_move=knowledge.informed_move,
        allows=rules.allows,
    )

    def __init__(self, size: int = 9, komi: float = 7.5, max_moves: int | None = None) -> None:
        require_between(self.name, "size", size, 5, 19)
        require_between(self.name, "komi", komi, -size * size, size * size)
        if komi % 0.5:
            raise bad_option(f"go: komi must be a whole number or a half, not {komi}")
        longest = 2 * size * size if max_moves is None else max_moves
        require_between(self.name, "max_moves", longest, 2, 8 * size * size)
        self.size, self.komi, self.max_moves = size, komi, max_moves
        super().__init__(size, size)
        self.search_defaults = _SEARCH | (_PRUNING if size > 9 else {})
        self.observation_shape = (4, size, size)
        stride, history = size + 1, 1 << (2 * longest).bit_length()
        self._points = (stride * np.arange(1, size + 1)[:, None] + np.arange(1, size + 1)).ravel()
        empties_at = chains.field((size + 2) * stride + 1, 0)
        self._state_size = empties_at + self.cells + history
        config = np.zeros(chains.PATTERNS, np.int64)
        header = [size, stride, 2 * komi, longest, empties_at, empties_at + self.cells, history - 1]
        config[: chains.POINT_OF + self.cells] = [*header, *self._points]
        config[chains.MOVE_AT + np.append(self._points, 0)] = range(self.action_count)
        self.config = np.append(config, pattern_bits())

    def start(self) -> Ints:
        state, empties_at = np.zeros(self._state_size, np.int64), self.config[chains.EMPTIES_AT]
        points = self._point_fields(state)
        points[:, chains.COLOUR], points[:, chains.HEAD] = chains.EDGE, range(len(points))
        points[self._points, chains.COLOUR] = EMPTY
        points[self._points, chains.PLACE] = range(self.cells)
        state[empties_at : empties_at + self.cells] = self._points
        state[chains.EMPTY_COUNT] = self.cells
        return state

    def _point_fields(self, state: Ints) -> Ints:
        return state[chains.POINTS : self.config[chains.EMPTIES_AT]].reshape(-1, chains.FIELDS)

    def row_texts(self, state: Ints) -> list[str]:
        return super().row_texts(state)[::-1]

    def diagram(self, state: Ints) -> str:
        header = self.column_letters[: self.size]
        return render_grid(header, self.row_labels()[::-1], self.row_texts(state))

    def arrange(self, board: Ints, seat: int) -> Ints:
        """Any board will do, as with handicap stones. It has no past, so no ko is forbidden."""
        state, contents = self.start(), board[::-1].ravel()
        history = state[self.config[chains.HISTORY_AT] :]
        for move in np.flatnonzero(contents).tolist():
            history[:] = 0
            state[TURN], state[chains.PLIES] = contents[move] - 1, 0
            self.apply(state, move)
        state[TURN], state[chains.PLIES], state[chains.LAST] = seat, 0, 0
        points = self._point_fields(state)
        breathless = points[points[self._points, chains.HEAD], chains.LIBERTIES] == 0
        captured = self.board(state).ravel() != contents
        if len(dead := np.flatnonzero((contents != EMPTY) & (breathless | captured))):
            raise bad_snapshot(f"the stone at {self.move_name(state, dead[0])} has no liberty")
        return state
