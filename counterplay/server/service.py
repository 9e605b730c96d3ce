"""The calls, free of any transport. Each blocks its thread and raises plain exceptions."""

import logging
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from counterplay.agents import Agent
from counterplay.agents.warmup import make_trees, warm_up
from counterplay.games import Game
from counterplay.server.admission import Admission
from counterplay.server.analysis import stream_analysis
from counterplay.server.batch import answer_batch
from counterplay.server.call import Call
from counterplay.server.catalog import Catalog
from counterplay.server.limits import Limits
from counterplay.server.requests import RequestReader, read_report_interval
from counterplay.server.responses import (
    describe_agents,
    describe_games,
    describe_position,
    describe_practice,
)
from counterplay.server.workers import Workers
from counterplay.v1 import agent_service_pb2 as pb

# Each takes 24 MB, which an idle server on a large machine should not hold for every core.
_MOST_TREES_MADE_EARLY = 8

logger = logging.getLogger(__name__)


class Service:
    """Refuses every call until `warm_up` has returned."""

    def __init__(self, catalog: Catalog, limits: Limits) -> None:
        self.limits = limits
        self.capacity = limits.workers + limits.queue_size
        self.admission = Admission(self.capacity)
        self._catalog = catalog
        self._reader = RequestReader(catalog, limits)
        self._workers = Workers(limits.workers)

    def warm_up(self) -> None:
        """Does all that would make a first request late, then takes calls."""
        games = [self._catalog.game(name) for name in self._catalog.game_names]
        warm_up(games, list(self._catalog.agents.values()), _log_failure)
        make_trees(min(2 * self.limits.workers, _MOST_TREES_MADE_EARLY))
        for network in self._catalog.networks.values():
            try:
                _ = network.move_names
            except (Exception, SystemExit) as error:
                assert network.game is not None  # only its rules can raise
                _log_failure(network.game, error)
        _ = self._agent_list, self._game_list
        self.admission.open()

    def replace_agent(self, name: str, agent: Agent) -> None:
        """Calls in progress finish with the old agent. If this raises, nothing has changed."""
        catalog = self._catalog.with_agent(name, agent)
        listed = describe_agents(catalog, self.limits)
        self._catalog, self._reader = catalog, RequestReader(catalog, self.limits)
        self._agent_list = listed

    def choose_move(self, request: pb.ChooseMoveRequest, call: Call) -> pb.ChooseMoveResponse:
        with self.admission.admit(call):
            return self._reader.job(request, call).run(self._workers)

    def batch_choose_moves(
        self, request: pb.BatchChooseMovesRequest, call: Call
    ) -> pb.BatchChooseMovesResponse:
        with self.admission.admit(call):
            self._reader.check_batch(request.requests)
            return answer_batch(request.requests, call, self._reader, self._workers)

    def analyze_position(
        self, request: pb.AnalyzePositionRequest, call: Call
    ) -> Iterator[pb.AnalyzePositionResponse]:
        with self.admission.admit(call):
            interval = read_report_interval(request)
            job = self._reader.job(request.request, call)
            yield from stream_analysis(job, self._workers, interval)

    def inspect_position(
        self, request: pb.InspectPositionRequest, call: Call
    ) -> pb.InspectPositionResponse:
        with self.admission.admit(call):
            return describe_position(self._reader.position(request))

    def referee_game(self, request: pb.RefereeGameRequest, call: Call) -> pb.RefereeGameResponse:
        with self.admission.admit(call):
            return describe_practice(*self._reader.practice(request))

    def list_agents(self, request: pb.ListAgentsRequest, call: Call) -> pb.ListAgentsResponse:
        self.admission.require_open()
        return self._agent_list

    def list_games(self, request: pb.ListGamesRequest, call: Call) -> pb.ListGamesResponse:
        self.admission.require_open()
        return self._game_list

    @cached_property
    def _agent_list(self) -> pb.ListAgentsResponse:
        return describe_agents(self._catalog, self.limits)

    @cached_property
    def _game_list(self) -> pb.ListGamesResponse:
        return describe_games(self._catalog)


def _log_failure(game: Game[Any], error: BaseException) -> None:
    logger.error("%s failed while warming up, and its requests may too", game.spec, exc_info=error)
