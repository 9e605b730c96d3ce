"""Checks requests, and turns them into positions and jobs."""

import random
import threading
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from google.protobuf.duration_pb2 import Duration

from counterplay.agents import Budget
from counterplay.errors import InvalidInputError, UnsupportedError, quote
from counterplay.games import Game, Position
from counterplay.games.cards import CardGame, View, bad_view
from counterplay.server.call import Call
from counterplay.server.catalog import Catalog
from counterplay.server.failures import InField
from counterplay.server.job import Job, plan_allowance
from counterplay.server.limits import Limits, require_at_most
from counterplay.server.responses import describe_beliefs
from counterplay.v1 import agent_service_pb2 as pb

_DEFAULT_REPORT_SECONDS = 0.1
_SHORTEST_REPORT_SECONDS = 0.01
_LONG_HISTORY = 500


class RequestReader:
    def __init__(self, catalog: Catalog, limits: Limits) -> None:
        self._catalog = catalog
        self._limits = limits
        # A replay holds the GIL, so many at once finish no sooner and crowd out health checks.
        self._long_replay = threading.Lock()

    def job(self, request: pb.ChooseMoveRequest, call: Call) -> Job:
        game = self._game(request.game)
        with InField("agent: "):
            name, agent = self._catalog.agent(request.agent)
            agent.check_game(game)
        if request.level.strip():
            raise InvalidInputError(
                "UNKNOWN_LEVEL",
                f"level: unknown level {quote(request.level)}; agent {name!r} has no levels",
            )
        if request.HasField("observation"):
            raise UnsupportedError(
                "OBSERVATION_UNSUPPORTED",
                f"observation: agent {name!r} takes no observations; send a position",
            )
        if request.candidate_count < 0:
            raise InvalidInputError(
                "BAD_CANDIDATE_COUNT",
                f"candidate_count: must be zero or more, not {request.candidate_count}",
            )
        budget = _read_budget(request.budget) or agent.default_budget
        position = self._replay(game, request)
        with InField("view: " if isinstance(position, View) else "position: "):
            position.require_decision()
        beliefs = []
        if request.include_beliefs:
            if not isinstance(position, View):
                raise bad_view(f"include_beliefs: {game.name} is not a card game")
            beliefs = describe_beliefs(position, agent.unseen)
        return Job(
            call=call,
            agent_name=name,
            agent=agent,
            position=position,
            allowance=plan_allowance(budget, call, self._limits),
            seed=request.seed if request.HasField("seed") else random.getrandbits(48),
            candidate_count=min(request.candidate_count, game.action_count),
            beliefs=beliefs,
        )

    def position(self, request: pb.InspectPositionRequest) -> Position:
        return self._replay(self._game(request.game), request)

    def check_batch(self, requests: Sequence[pb.ChooseMoveRequest]) -> None:
        """Refuses too much work before doing any. Each budget counts as the server would cut it."""
        limits = self._limits
        require_at_most(
            limits.max_batch_size, len(requests), "items", "requests", "BATCH_TOO_LARGE"
        )
        moves, seconds, simulations = 0, 0.0, 0
        for request in requests:
            budget = request.budget
            moves += len(request.position.moves) + len(request.view.events)
            seconds += min(max(_seconds(budget.max_duration), 0), limits.max_seconds)
            simulations += min(max(budget.max_simulations, 0), limits.max_simulations)
        for limit, amount, unit in (
            (limits.max_batch_history, moves, "moves"),
            (limits.max_batch_seconds, seconds, "seconds"),
            (limits.max_batch_simulations, simulations, "simulations"),
        ):
            require_at_most(limit, amount, f"{unit} in all", "requests", "TOO_MUCH_WORK")

    def _game(self, spec: str) -> Game[Any]:
        if not spec.strip():
            raise InvalidInputError("MISSING_GAME", "game: required, such as 'connect_four'")
        require_at_most(self._limits.max_game_spec, len(spec), "characters", "game", "BAD_OPTION")
        with InField("game: "):
            return self._catalog.game(spec)

    def _replay(
        self, game: Game[Any], request: pb.ChooseMoveRequest | pb.InspectPositionRequest
    ) -> Position:
        if isinstance(game, CardGame):
            return _read_view(game, request)
        if request.HasField("view"):
            raise bad_view(f"view: {game.name} is not a card game; send a position")
        moves = request.position.moves
        require_at_most(
            self._limits.max_history, len(moves), "moves", "position.moves", "HISTORY_TOO_LONG"
        )
        turn = self._long_replay if len(moves) > _LONG_HISTORY else nullcontext()
        with turn, InField("position."):
            return Position.parse(game, moves, request.position.setup)


def _read_view(
    game: CardGame[Any], request: pb.ChooseMoveRequest | pb.InspectPositionRequest
) -> View:
    if not request.HasField("view"):
        raise bad_view(
            f"view: required, since {game.name} has hidden cards; in place of a position, give a "
            "seat, its hand as the setup, and the events that it has seen"
        )
    if not request.view.HasField("seat"):
        raise bad_view(f"view.seat: required, from 0 to {game.seat_count - 1}")
    with InField("view."):
        return View.read(game, request.view.seat, request.view.setup, request.view.events)


def read_report_interval(request: pb.AnalyzePositionRequest) -> float:
    seconds = _seconds(request.report_interval)
    if seconds < 0:
        raise InvalidInputError(
            "BAD_REPORT_INTERVAL", f"report_interval: must be zero or more seconds, not {seconds}"
        )
    return max(seconds or _DEFAULT_REPORT_SECONDS, _SHORTEST_REPORT_SECONDS)


def _read_budget(budget: pb.Budget) -> Budget:
    seconds = _seconds(budget.max_duration) if budget.HasField("max_duration") else None
    simulations = budget.max_simulations if budget.HasField("max_simulations") else None
    # Budget checks its time first.
    field = "max_duration" if seconds is not None and seconds < 0 else "max_simulations"
    with InField(f"budget.{field}: "):
        return Budget(seconds, simulations)


def _seconds(duration: Duration) -> float:
    return duration.seconds + duration.nanos / 1e9
