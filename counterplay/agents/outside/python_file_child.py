"""The process in which a user's agent runs."""

import base64
import sys
import traceback
from numbers import Integral
from pathlib import Path
from types import TracebackType
from typing import Any

import numpy as np

import counterplay
from counterplay.agents.agent import Budget
from counterplay.agents.outside.messages import answer_requests
from counterplay.agents.outside.seat_view import SeatView
from counterplay.agents.warmup import first_choice
from counterplay.errors import CounterplayError
from counterplay.games import Position, load_game
from counterplay.games.cards import CardGame, Event, Sight, View
from counterplay.user_files import bad_file, import_file

Limits = tuple[float | None, int | None]
# A move, or else a list that holds a description of what was returned in its place.
Answer = int | str | list[str]


class _Handler:
    def __init__(self) -> None:
        path = Path(sys.argv.pop())
        function = getattr(import_file(path), "choose_move", None)
        if not callable(function):
            raise bad_file(path, "it must define a function choose_move(position, budget, seed)")
        self._function = function
        self._spec: str | None = None

    def load_game(self, spec: str | None) -> None:
        if spec and spec != self._spec:
            self._game, self._spec = load_game(spec), spec
            Position.parse(self._game)  # compiles the rules, off the clock
            if isinstance(self._game, CardGame) and (first := first_choice(self._game)):
                self._game.view_for(first, first.seat)

    def choose(self, setup: str | None, moves: list[int], limits: Limits, seed: int) -> Answer:
        game = self._game
        if setup is not None:
            self._position = Position.parse(game, setup=setup)
        known = self._position
        for move in moves:
            game.apply(known.state, move)
        self._position = known = Position(game, known.state, known.setup, (*known.moves, *moves))
        # The function may do as it likes with its copy.
        copy = Position(game, game.copy(known.state), known.setup, known.moves)
        return self._ask(copy, limits, seed)

    def choose_from_sight(
        self, seat: int, hand: list[str], events: list[tuple[int, str]], limits: Limits, seed: int
    ) -> Answer:
        assert isinstance(self._game, CardGame)
        sight = Sight(seat, tuple(hand), tuple(map(Event._make, events)))
        return self._ask(View(self._game, sight), limits, seed)

    def choose_from_view(
        self, seat: int, names: list[tuple[int, str]], observation: Any, limits: Limits, seed: int
    ) -> Answer:
        if observation is not None:
            kind, shape, data = observation
            observation = np.frombuffer(base64.b64decode(data), kind).reshape(shape).copy()
        return self._ask(SeatView(seat, dict(names), observation), limits, seed)

    def _ask(self, seen: Position | SeatView, limits: Limits, seed: int) -> Answer:
        move = self._function(seen, Budget(*limits), seed)
        if isinstance(move, Integral) and not isinstance(move, bool):
            return int(move)
        return move if isinstance(move, str) else [f"{move!r:.60}"]


def _report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Prints the traceback from the author's first line on."""
    ours = (str(Path(counterplay.__file__).parent), "<frozen")
    while trace and trace.tb_frame.f_code.co_filename.startswith(ours):
        trace = trace.tb_next
    if trace is None and isinstance(error, CounterplayError):
        print(error, file=sys.stderr)
    else:
        traceback.print_exception(kind, error, trace)


if __name__ == "__main__":
    sys.excepthook = _report
    answer_requests(_Handler)
