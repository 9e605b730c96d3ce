"""Checks requests, and turns them into positions and jobs."""

import random
import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache, partial
from typing import Any

from google.protobuf.duration_pb2 import Duration

from counterplay.agents import Budget
from counterplay.errors import InvalidInputError, UnsupportedError, quote
from counterplay.games import CompiledGame, Game, Position
from counterplay.games.cards import CardGame, View, bad_view
from counterplay.seeds import fresh_seed
from counterplay.server.answers import describe_beliefs
from counterplay.server.call import Call
from counterplay.server.catalog import Catalog
from counterplay.server.failures import InField
from counterplay.server.hosted_network import HostedNetwork
from counterplay.server.job import Job, plan_allowance
from counterplay.server.limits import Limits, require_at_most
from counterplay.server.network_job import NetworkJob
from counterplay.server.pairing import pair
from counterplay.server.practice import PracticeGame, Referee
from counterplay.server.recent import RecentPositions
from counterplay.v1 import agent_service_pb2 as pb

_DEFAULT_REPORT_SECONDS = 0.1
_SHORTEST_REPORT_SECONDS = 0.01
_LONG_HISTORY = 500
_PAIRINGS_KEPT = 256
_NO_BUDGET = Budget()
_AT_ONCE = nullcontext()
_IN_GAME, _IN_AGENT, _IN_LEVEL = InField("game: "), InField("agent: "), InField("level: ")
_IN_POSITION, _IN_VIEW = InField("position: "), InField("view: ")
_WITHIN_POSITION = InField("position.")


class RequestReader:
    def __init__(self, catalog: Catalog, limits: Limits) -> None:
        self._catalog = catalog
        self._limits = limits
        self._pair = lru_cache(_PAIRINGS_KEPT)(partial(pair, catalog))
        self._positions, self._referee = RecentPositions(), Referee(limits.max_history)
        # A replay holds the GIL, so many at once finish no sooner and crowd out health checks.
        self._long_replay = threading.Lock()

    def job(self, request: pb.ChooseMoveRequest, call: Call) -> Job | NetworkJob:
        if request.HasField("observation"):
            return self._observation_job(request, call)
        self._check_spec(spec := request.game)
        # Stripped, so that no name that is kept can be long.
        pairing = self._pair(spec, request.agent.strip(), request.level.strip())
        game, agent = pairing.game, pairing.agent
        budget, seed, candidate_count = _read_options(request, game.action_count)
        position = self._replay(game, request)
        with _IN_VIEW if isinstance(position, View) else _IN_POSITION:
            position.require_decision()
        beliefs = []
        if request.include_beliefs:
            if not isinstance(position, View):
                raise bad_view(f"include_beliefs: {game.name} is not a card game")
            beliefs = describe_beliefs(position, agent.unseen)
        if network := pairing.network:
            seen, mask = network.agent.inputs(position)
            row = network.tensors.pack(seen)
            # A position may hold a whole emulator, so it is kept only if its moves' names need it.
            names = network.move_name if network.move_names else position.move_name
            return NetworkJob(
                call, network, row, mask.tobytes(), names, seed, candidate_count, beliefs
            )
        allowance = plan_allowance(budget or agent.default_budget, call, self._limits)
        return Job(call, pairing, position, allowance, seed, candidate_count, beliefs)

    def _observation_job(self, request: pb.ChooseMoveRequest, call: Call) -> NetworkJob:
        network = self._observer(request.game, request.agent)
        with _IN_LEVEL:  # a network has none
            self._catalog.at_level(network.name, request.level)
        _, seed, count = _read_options(request, network.agent.design.actions)
        if request.include_beliefs:
            raise bad_view("include_beliefs: needs a view, not an observation")
        row, mask = network.tensors.read(request.observation, network.needs_mask)
        return NetworkJob(call, network, row, mask, network.move_name, seed, count)

    def _observer(self, spec: str, agent: str) -> HostedNetwork:
        """With no agent named: the default one if it fits, or else the game's only network."""
        self._check_spec(spec)
        with _IN_GAME:
            fitting = self._catalog.networks_for(spec)
        with _IN_AGENT:
            name, _ = self._catalog.agent(agent)
        named = self._catalog.networks.get(name)
        if named and named in fitting:
            return named
        if not agent.strip() and len(fitting) == 1:
            return fitting[0]
        names = ", ".join(network.name for network in fitting)
        if not agent.strip() and fitting:
            raise InvalidInputError(
                "MISSING_AGENT", f"agent: required, since several take this observation: {names}"
            )
        if named and agent.strip():
            raise UnsupportedError(
                "WRONG_GAME", f"agent: {name!r} was trained on {named.game_spec}, not {quote(spec)}"
            )
        advice = f"name one that does ({names})" if fitting else "no network here plays it"
        raise UnsupportedError(
            "OBSERVATION_UNSUPPORTED",
            f"observation: agent {name!r} takes no observations of {quote(spec)}; {advice}",
        )

    def position(self, request: pb.InspectPositionRequest) -> Position:
        return self._replay(self._game(request.game), request)

    def practice(self, request: pb.RefereeGameRequest) -> tuple[PracticeGame, int]:
        """The game so far, and the seat to show it to."""
        game, moves = self._game(request.game), request.moves
        if not 0 <= request.viewer < game.seat_count:
            raise InvalidInputError(
                "BAD_SEAT", f"viewer: must be from 0 to {game.seat_count - 1}, not {request.viewer}"
            )
        if moves and not request.HasField("seed"):
            raise InvalidInputError(
                "MISSING_SEED", "seed: required with moves; send the one from the first answer"
            )
        seed = request.seed if request.HasField("seed") else fresh_seed()
        with self._turn_to_replay(moves, "moves"):
            practice = self._referee.replay(game, seed, moves[:])
        mover = max(practice.position.seat, 0)
        return practice, request.viewer if request.HasField("viewer") else mover

    def check_batch(self, requests: Sequence[pb.ChooseMoveRequest]) -> None:
        """Refuses too much work before doing any. Each budget counts as the server would cut it."""
        limits = self._limits
        require_at_most(
            limits.max_batch_size, len(requests), "items", "requests", "BATCH_TOO_LARGE"
        )
        moves, seconds, simulations = 0, 0.0, 0
        for request in requests:
            if (situation := request.WhichOneof("situation")) == "position":
                moves += len(request.position.moves)
            elif situation == "view":
                moves += len(request.view.events)
            if request.HasField("budget"):
                budget = request.budget
                seconds += min(max(_seconds(budget.max_duration), 0), limits.max_seconds)
                simulations += min(max(budget.max_simulations, 0), limits.max_simulations)
        for limit, amount, unit in (
            (limits.max_batch_history, moves, "moves"),
            (limits.max_batch_seconds, seconds, "seconds"),
            (limits.max_batch_simulations, simulations, "simulations"),
        ):
            require_at_most(limit, amount, f"{unit} in all", "requests", "TOO_MUCH_WORK")

    def _check_spec(self, spec: str) -> None:
        if not spec.strip():
            raise InvalidInputError("MISSING_GAME", "game: required, such as 'connect_four'")
        require_at_most(self._limits.max_game_spec, len(spec), "characters", "game", "BAD_OPTION")

    def _game(self, spec: str) -> Game[Any]:
        self._check_spec(spec)
        with _IN_GAME:
            return self._catalog.game(spec)

    def _replay(
        self, game: Game[Any], request: pb.ChooseMoveRequest | pb.InspectPositionRequest
    ) -> Position:
        if isinstance(game, CardGame):
            return _read_view(game, request)
        if request.HasField("view"):
            raise bad_view(f"view: {game.name} is not a card game; send a position")
        position = request.position
        moves = position.moves
        parse = Position.parse if isinstance(game, CompiledGame) else self._positions.parse
        with self._turn_to_replay(moves, "position.moves"), _WITHIN_POSITION:
            return parse(game, moves[:], position.setup)

    def _turn_to_replay(self, moves: Sequence[str], field: str) -> AbstractContextManager[Any]:
        require_at_most(self._limits.max_history, len(moves), "moves", field, "HISTORY_TOO_LONG")
        return self._long_replay if len(moves) > _LONG_HISTORY else _AT_ONCE


def _read_options(request: pb.ChooseMoveRequest, action_count: int) -> tuple[Budget, int, int]:
    """The budget, the seed and the number of candidates."""
    if (count := request.candidate_count) < 0:
        raise InvalidInputError(
            "BAD_CANDIDATE_COUNT", f"candidate_count: must be zero or more, not {count}"
        )
    return (
        _read_budget(request.budget) if request.HasField("budget") else _NO_BUDGET,
        request.seed if request.HasField("seed") else random.getrandbits(48),
        min(count, action_count),
    )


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
