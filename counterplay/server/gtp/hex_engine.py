"""Hex in HexGui's dialect of GTP. Black joins the top and the bottom."""

from collections.abc import Callable, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from counterplay.agents.outside.gtp_boards import COLOURS
from counterplay.errors import InvalidInputError, quote
from counterplay.games import Position
from counterplay.games.board import render_grid
from counterplay.server.gtp.engine import Engine
from counterplay.server.gtp.wire import failure

_ANALYZE_COMMANDS = "param/Game Parameters/param_game\nstring/Final Score/final_score"


class HexRecord(NamedTuple):
    black: tuple[int, ...] = ()  # cells, oldest first
    white: tuple[int, ...] = ()
    swapped: bool = False

    def lead(self) -> int:
        return len(self.black) - len(self.white)

    def stone_count(self) -> int:
        return len(self.black) + len(self.white)


class HexEngine(Engine[HexRecord]):
    empty_board = HexRecord()
    _latest: Position | None = None  # the next is usually a move or two on from it

    def own_commands(self) -> dict[str, Callable[..., str | None]]:
        return {"hexgui-analyze_commands": lambda: _ANALYZE_COMMANDS, "param_game": self.param_game}

    def after(self, seat: int, vertex: str) -> HexRecord:
        record, name = self.records[-1], vertex.lower()
        if name == "pass":
            return record
        if name in ("swap", "swap-pieces", "swap-sides"):
            if record.stone_count() != 1 or record.swapped:
                raise InvalidInputError("ILLEGAL_MOVE", "only the second move can be a swap")
            if name == "swap-sides":  # the players change colours, and the board stays
                return record._replace(swapped=True)
            return HexRecord(self._mirror(record.white), self._mirror(record.black), swapped=True)
        cell = Position.parse(self.game).parse_move(vertex)
        if cell in record.black + record.white:
            raise InvalidInputError("ILLEGAL_MOVE", f"{name} is taken")
        if seat:
            return record._replace(white=(*record.white, cell))
        return record._replace(black=(*record.black, cell))

    def position_for(self, seat: int) -> Position:
        """The order of stones does not matter, so they are replayed as if in turn."""
        record, game = self.records[-1], self.game
        if record.swapped and record.stone_count() == 1 == seat:
            game = self.game_with(swap=False)  # or the agent could swap a second time
        if record.lead() == seat:
            moves = _alternate(record.black, record.white)
        elif self._is_mirrored(seat):
            moves = _alternate(self._mirror(record.white), self._mirror(record.black))
        elif record.lead() == seat - 1:
            swap = [*self._mirror(record.white[:1]), game.cells]
            moves = swap + _alternate(record.black, record.white[1:])
        else:
            raise failure(
                f"{COLOURS[seat]} cannot be to move",
                f"Hex is played in turn, and black has {len(record.black)} stones "
                f"to white's {len(record.white)}",
            )
        position = self._latest
        if not (position and position.game is game and _leads_to(position, moves)):
            position = Position.parse(game)
        for move in moves[position.ply :]:
            if not position.is_over:
                position = position.after(move)
        self._latest = position
        return position

    def vertex(self, position: Position, move: int, seat: int) -> str:
        if move == self.game.cells:
            return "swap-pieces"
        return position.move_name(self._mirror([move])[0] if self._is_mirrored(seat) else move)

    def diagram(self) -> str:
        """Drawn from the stones, since no position has those of one colour far ahead."""
        record, size = self.records[-1], self.game.rows
        marks = "".join(
            "x" if cell in record.black else "o" if cell in record.white else "."
            for cell in range(size * size)
        )
        rows = [marks[start : start + size] for start in range(0, size * size, size)]
        header, *lines = render_grid(
            self.game.column_letters[:size], self.game.row_labels(), rows
        ).splitlines()
        return "\n".join([header, *(" " * row + line for row, line in enumerate(lines))])

    def final_score(self) -> str:
        seat = int(self.records[-1].lead() > 0)
        position = self.position_for(seat)
        if not position.is_over:
            raise failure("cannot score", "neither colour has joined its edges")
        return "B+" if position.returns[self._is_mirrored(seat)] > 0 else "W+"

    def param_game(self, name: str = "", value: str = "") -> str:
        if not name:
            return f"[bool] allow_swap {vars(self.game)['swap']:d}"
        if name != "allow_swap" or value not in ("0", "1"):
            wrong = quote(f"{name} {value}".strip())
            raise failure("syntax error", f"{wrong} is not allow_swap 0 or allow_swap 1")
        self.game = self.game_with(swap=value)
        return ""

    def _is_mirrored(self, seat: int) -> bool:
        """If white began and no swap can explain it, the agent sees the colours exchanged."""
        record = self.records[-1]
        return record.lead() == seat - 1 and not (self.game.extra_move and record.white)

    def _mirror(self, cells: Sequence[int]) -> tuple[int, ...]:
        size = self.game.rows
        return tuple(cell % size * size + cell // size for cell in cells)


def _leads_to(position: Position, moves: list[int]) -> bool:
    return [*position.moves] == moves[: position.ply]


def _alternate(first: Sequence[int], second: Sequence[int]) -> list[int]:
    return [cell for cell in chain(*zip_longest(first, second)) if cell is not None]
