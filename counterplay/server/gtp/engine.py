"""The commands that Go and Hex share."""

import inspect
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from importlib.metadata import version
from typing import Generic, TypeVar

from counterplay.agents import Budget
from counterplay.agents.outside.gtp_boards import as_board
from counterplay.errors import InvalidInputError, UnsupportedError
from counterplay.games import Position, load_built_in_game
from counterplay.games.board import BoardGame
from counterplay.seeds import derive_seed
from counterplay.server.gtp.clock import Clock, TimeSettings
from counterplay.server.gtp.players import Player
from counterplay.server.gtp.wire import failure, read_count, read_number, read_seat
from counterplay.specs import format_spec

Record = TypeVar("Record")


class Engine(ABC, Generic[Record]):
    """GTP lets either colour move at any time, and our rules do not.

    So each game keeps a `Record` of the board, and makes from it a position for the colour asked.
    """

    empty_board: Record

    def __init__(self, game: BoardGame, player: Player, budget: Budget, seed: int) -> None:
        player.prepare(game)
        self.game = game
        self._player, self._budget, self._seed = player, budget, seed
        self._time_settings: TimeSettings | None = None
        self.clear_board()
        # Each takes its arguments as text, and gives its reply's text if it has any.
        self.commands: dict[str, Callable[..., str | None]] = {
            "protocol_version": lambda: "2",
            "name": lambda: "Counterplay",
            "version": lambda: version("counterplay"),
            "known_command": lambda name: str(name in self.commands).lower(),
            "list_commands": lambda: "\n".join(sorted(self.commands)),
            "quit": lambda: None,
            "boardsize": self.boardsize,
            "clear_board": self.clear_board,
            "play": self.play,
            "genmove": self.genmove,
            "reg_genmove": self.reg_genmove,
            "undo": self.undo,
            "showboard": lambda: f"\n{self.diagram()}",
            "final_score": self.final_score,
            "time_settings": self.time_settings,
            "time_left": self.time_left,
            "set_random_seed": self.set_random_seed,
            **self.own_commands(),
        }
        self._signatures = {name: inspect.signature(each) for name, each in self.commands.items()}

    @abstractmethod
    def own_commands(self) -> dict[str, Callable[..., str | None]]: ...

    @abstractmethod
    def after(self, seat: int, vertex: str) -> Record:
        """The record once `seat` has played there. Raises if it may not."""

    @abstractmethod
    def position_for(self, seat: int) -> Position:
        """The board with `seat` to move, unless there can be no more moves."""

    @abstractmethod
    def diagram(self) -> str: ...

    @abstractmethod
    def final_score(self) -> str: ...

    def vertex(self, position: Position, move: int, seat: int) -> str:
        """The controller's name for a move in `position_for(seat)`."""
        return position.move_name(move)

    def run(self, name: str, arguments: list[str]) -> str:
        if (command := self.commands.get(name)) is None:
            raise failure("unknown command")
        signature = self._signatures[name]
        try:
            signature.bind(*arguments)
        except TypeError:
            wanted = " ".join(signature.parameters).upper() or "no arguments"
            raise failure("syntax error", f"{name} takes {wanted}") from None
        return command(*arguments) or ""

    def game_with(self, **changes: object) -> BoardGame:
        options = {key: getattr(self.game, key) for key in self.game.option_defaults()}
        return as_board(load_built_in_game(format_spec(self.game.name, options | changes)))

    def game_of_size(self, size: int) -> BoardGame:
        return self.game_with(size=size)

    def boardsize(self, size: str, height: str = "") -> None:
        """HexGui sends both sides."""
        side = read_count(size)
        if height and read_count(height) != side:
            raise failure("unacceptable size", "the board must be square")
        try:
            game = self.game_of_size(side)
            self._player.prepare(game)
        except (InvalidInputError, UnsupportedError) as error:
            raise failure("unacceptable size", error) from None
        self.game = game
        self.clear_board()

    def clear_board(self) -> None:
        self.records = [self.empty_board]
        self._reset_clocks()

    def play(self, colour: str, vertex: str) -> None:
        seat = read_seat(colour)
        try:
            resigns = vertex.lower() == "resign"
            self.records.append(self.records[-1] if resigns else self.after(seat, vertex))
        except InvalidInputError as error:
            raise failure("illegal move", error) from None

    def genmove(self, colour: str) -> str:
        started, seat = time.monotonic(), read_seat(colour)
        vertex = self.reg_genmove(colour)
        if vertex != "resign":
            self.play(colour, vertex)
        if clock := self._clocks.get(seat):
            clock.spend(time.monotonic() - started)
        return vertex

    def reg_genmove(self, colour: str) -> str:
        seat = read_seat(colour)
        position = self.position_for(seat)
        if position.is_over:
            return "resign"
        clock = self._clocks.get(seat)
        allowance = clock.allowance(len(position.legal_moves) // 2) if clock else None
        limits = (each for each in (self._budget.seconds, allowance) if each is not None)
        seconds = min(limits, default=None)
        seed = derive_seed(self._seed, len(self.records))
        move = self._player.choose(position, Budget(seconds, self._budget.simulations), seed)
        return self.vertex(position, move, seat)

    def undo(self) -> None:
        if len(self.records) == 1:
            raise failure("cannot undo")
        self.records.pop()

    def time_settings(self, main_time: str, period: str, stones: str) -> None:
        settings = TimeSettings(read_number(main_time), read_number(period), read_count(stones))
        if min(settings.main, settings.period) < 0:
            raise failure("syntax error", "a time cannot be negative")
        self._time_settings = settings
        self._reset_clocks()

    def time_left(self, colour: str, seconds: str, stones: str = "0") -> None:
        seat, left, count = read_seat(colour), read_number(seconds), read_count(stones)
        if self._time_settings is None:  # then this is all that is known of the clock
            self._clocks[seat] = Clock(TimeSettings(left))
        self._clocks[seat].set_left(left, count)

    def set_random_seed(self, seed: str) -> None:
        self._seed = read_count(seed)

    def _reset_clocks(self) -> None:
        settings = self._time_settings
        self._clocks = {seat: Clock(settings) for seat in (0, 1)} if settings else {}
