"""Both ends of the pipe to a child in Python: one line of JSON asks, and one answers."""

import faulthandler
import json
import os
import sys
from collections.abc import Callable
from typing import Any

from counterplay.agents.agent import AgentFailedError
from counterplay.agents.outside.agent import ProcessPlayer
from counterplay.agents.outside.deadline import Deadline
from counterplay.errors import quote
from counterplay.games import Position


class PythonPlayer(ProcessPlayer):
    """Runs a module that calls `answer_requests`."""

    def __init__(self, module: str, *arguments: str) -> None:
        super().__init__([sys.executable, "-P", "-u", "-m", module, *arguments])
        self._line: tuple[str, tuple[int, ...]] | None = None

    def call(self, method: str, deadline: Deadline, **arguments: Any) -> Any:
        self.process.send(json.dumps([method, arguments]))
        line = self.process.read_line(deadline)
        try:
            return json.loads(line)
        except ValueError:
            raise AgentFailedError("crash", f"it wrote {quote(line)} on the pipe") from None

    def load_game(self, deadline: Deadline, **arguments: Any) -> None:
        self._line = None
        self.call("load_game", deadline, **arguments)

    def news(self, position: Position) -> dict[str, Any]:
        """The moves that the child has not had, after a `setup` if it must start again."""
        setup, known = self._line or (None, ())
        self._line = position.setup, position.moves
        if setup == position.setup and position.moves[: len(known)] == known:
            return {"setup": None, "moves": [*map(int, position.moves[len(known) :])]}
        return {"setup": position.setup, "moves": [*map(int, position.moves)]}


def answer_requests(make_handler: Callable[[], object]) -> None:
    """Calls the handler's methods for the parent. An exception ends the process."""
    faulthandler.enable()
    # The pipes move out of the way, so that `print` and `input` cannot disturb them.
    with os.fdopen(os.dup(0), "rb") as requests, os.fdopen(os.dup(1), "wb") as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        handler = make_handler()
        for line in requests:
            method, arguments = json.loads(line)
            replies.write(json.dumps(getattr(handler, method)(**arguments)).encode() + b"\n")
            replies.flush()
