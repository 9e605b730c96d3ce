"""Go over GTP: komi, handicaps, moves out of turn, and the count."""

import math
from collections.abc import Callable, Sequence

from counterplay.agents import Budget
from counterplay.errors import InvalidInputError
from counterplay.games import Position
from counterplay.games.board import BoardGame
from counterplay.games.go.rules import double_lead
from counterplay.jit import Ints, kernel
from counterplay.server.gtp.engine import Engine
from counterplay.server.gtp.players import Player
from counterplay.server.gtp.wire import failure, read_count, read_number

_SMALLEST_FIXED_HANDICAP_BOARD = 7


class GoEngine(Engine[Position | None]):
    empty_board = None

    def __init__(self, game: BoardGame, player: Player, budget: Budget, seed: int) -> None:
        super().__init__(game, player, budget, seed)
        self._komi: float = vars(game)["komi"]

    def own_commands(self) -> dict[str, Callable[..., str | None]]:
        return {
            "komi": self.komi,
            "fixed_handicap": self.fixed_handicap,
            "place_free_handicap": self.place_free_handicap,
            "set_free_handicap": self.set_free_handicap,
        }

    def after(self, seat: int, vertex: str) -> Position:
        position = self.position_for(seat)
        return position.after(position.parse_move(vertex))

    def position_for(self, seat: int) -> Position:
        position = self._position()
        if position.is_over:
            # Play goes on from a snapshot. The last move is kept, as it may be a pass or take a ko.
            setup, moves = position.setup, position.history()
            before = Position.parse(self.game, moves[:-1], setup)
            position = Position.parse(self.game, moves[-1:], before.snapshot)
        # A made-up pass would have the agent think that it can end the game by passing too.
        return position if position.seat == seat else self._with_turn(position, seat)

    def diagram(self) -> str:
        return self._position().diagram

    def final_score(self) -> str:
        position = self._position()
        area = _double_lead(self.game.config, position.state) / 2 + vars(self.game)["komi"]
        lead = area - self._komi
        return f"{'B' if lead > 0 else 'W'}+{abs(lead):g}" if lead else "0"

    def game_of_size(self, size: int) -> BoardGame:
        return self.game_with(size=size, komi=_playable_komi(self._komi, size))

    def komi(self, points: str) -> None:
        self._komi = read_number(points)
        self.game = self.game_of_size(self.game.rows)

    def fixed_handicap(self, stones: str) -> str:
        count, size = read_count(stones), self.game.rows
        if size < _SMALLEST_FIXED_HANDICAP_BOARD or len(_star_points(size, count)) < count:
            raise failure("invalid number of stones", f"too many for a board of size {size}")
        return self.place_free_handicap(stones)

    def place_free_handicap(self, stones: str) -> str:
        """The protocol lets an engine place fewer stones than it is offered."""
        count, start = read_count(stones), Position.parse(self.game)
        self._check_handicap(count)
        vertices = [start.move_name(cell) for cell in _star_points(self.game.rows, count)]
        self.set_free_handicap(*vertices)
        return " ".join(vertices)

    def set_free_handicap(self, *vertices: str) -> None:
        self._check_handicap(len(vertices))
        position = Position.parse(self.game)
        for vertex in vertices:
            try:
                move = position.parse_move(vertex)
            except InvalidInputError as error:
                raise failure("bad vertex list", error) from None
            if move == self.game.cells:
                raise failure("bad vertex list", "a pass is not a stone")
            position = self._with_turn(position.after(move), 0)
        self.records = [self._with_turn(position, 1)]

    def _check_handicap(self, count: int) -> None:
        if self.game.board(self._position().state).any():
            raise failure("board not empty")
        if not 2 <= count < self.game.cells:
            raise failure("invalid number of stones", f"give from 2 to {self.game.cells - 1}")

    def _position(self) -> Position:
        position = self.records[-1] or Position.parse(self.game)
        if position.game is self.game:
            return position
        return Position.parse(self.game, position.history(), position.setup)  # with a new komi

    def _with_turn(self, position: Position, seat: int) -> Position:
        rows = position.snapshot.split()[0]
        return Position.parse(self.game, setup=f"{rows} {self.game.seat_name(seat)}")


def _playable_komi(komi: float, size: int) -> float:
    """One that our rules take, and that picks the same winner: areas are whole numbers."""
    halved = (math.floor(komi) + math.ceil(komi)) / 2
    return min(max(halved, -size * size), size * size)


def _star_points(size: int, count: int) -> Sequence[int]:
    """The protocol's fixed handicap, or as much of it as this board has room for."""
    near = 3 if size >= 12 else 2 if size >= _SMALLEST_FIXED_HANDICAP_BOARD else 1
    middle, far = size // 2, size - 1 - near
    count = min(count, 9 if size % 2 and size >= 9 else 4)
    points = [(near, near), (far, far), (far, near), (near, far)]
    points += [(middle, near), (middle, far), (near, middle), (far, middle)]
    if count > 4 and count % 2:
        points[count - 1 :] = [(middle, middle)]
    return [row * size + column for row, column in points[:count]]


@kernel
def _double_lead(config: Ints, state: Ints) -> int:
    return double_lead(config, state)
