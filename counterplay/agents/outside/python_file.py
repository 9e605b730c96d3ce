"""A user's agent: a Python file with a function `choose_move(position, budget, seed)`."""

import base64
import hashlib
from functools import cached_property
from pathlib import Path
from typing import Any

from counterplay.agents.agent import AgentFailedError, Budget, Decision
from counterplay.agents.outside.agent import OutsideAgent, Player, has_secrets, plain_decision
from counterplay.agents.outside.deadline import Deadline
from counterplay.agents.outside.messages import PythonPlayer
from counterplay.games import Game, Position
from counterplay.games.cards import View
from counterplay.user_files import read_file


class PythonFileAgent(OutsideAgent):
    def __init__(self, spec: str, path: Path) -> None:
        super().__init__(spec)
        self._path, self._source = path, read_file(path)

    def check_game(self, game: Game[Any]) -> None:
        """Any game will do: where there are secrets, it is sent its own seat's view alone."""

    @cached_property
    def revision(self) -> str:
        return hashlib.sha256(super().revision.encode() + self._source).hexdigest()[:12]

    def _start_player(self) -> Player:
        return _Script("counterplay.agents.outside.python_file_child", str(self._path))


class _Script(PythonPlayer):
    def begin(self, game: Game[Any], deadline: Deadline) -> None:
        self.load_game(deadline, spec=None if has_secrets(game) else game.spec)

    def choose(
        self, position: Position, budget: Budget, seed: int, count: int, deadline: Deadline
    ) -> Decision:
        if isinstance(position, View):
            method, seen = "choose_from_sight", position.sight._asdict()
        elif has_secrets(position.game):
            method, seen = "choose_from_view", _view(position)
        else:
            method, seen = "choose", self.news(position)
        limits = budget.seconds, budget.simulations
        answer = self.call(method, deadline, **seen, limits=limits, seed=seed)
        if not isinstance(answer, int | str):
            raise AgentFailedError(
                "illegal_move",
                f"choose_move returned {answer[0]}, not an action number or a move's notation",
            )
        return plain_decision(position, answer)


def _view(position: Position) -> dict[str, Any]:
    observation = None
    if position.game.offers("observe"):
        array = position.game.observe(position.state, position.seat)
        observation = array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()
    names = [(int(move), position.move_name(move)) for move in position.legal_moves]
    return {"seat": int(position.seat), "names": names, "observation": observation}
