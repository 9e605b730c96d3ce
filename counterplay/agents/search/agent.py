"""Runs the search in slices of about a millisecond, since compiled code cannot be interrupted."""

import math
from collections.abc import Callable, Mapping, Sequence
from time import perf_counter
from typing import Any
from weakref import WeakKeyDictionary

from counterplay.agents.agent import (
    MAX_SIMULATIONS,
    Agent,
    Budget,
    Candidate,
    Decision,
    StopReason,
    Watch,
)
from counterplay.agents.search.kernel import simulate
from counterplay.agents.search.report import report
from counterplay.agents.search.settings import IMPROVEMENTS, Settings, Traits, settings_for
from counterplay.agents.search.tree import SLOTS, Search, borrow_arena
from counterplay.errors import UnsupportedError
from counterplay.games import Game, Position
from counterplay.games.callbacks import InterruptedSearchError
from counterplay.games.cards import View
from counterplay.games.cards.dealer import NO_DEAL
from counterplay.games.linking import linked

_SLICE_SECONDS = 0.001
# Simulations can slow down as the tree grows, so a slice is never much larger than the last.
_SLICE_GROWTH = 8
# Even with no time left, plain Python rules get this long to see a win or a blunder.
_SHORTEST_SEARCH_SECONDS = 0.003


class SearchAgent(Agent):
    def __init__(
        self, spec: str, improved: bool, options: Mapping[str, Any], default_budget: Budget
    ) -> None:
        self.spec = spec
        self.default_budget = default_budget
        self._improved = improved
        self._options = dict(options)
        self.unseen = self._options.pop("unseen", "weigh" if improved else "track")
        self._plans: WeakKeyDictionary[Game[Any], tuple[Settings, Traits]] = WeakKeyDictionary()

    def check_game(self, game: Game[Any]) -> None:
        if game.search_refusal:
            raise UnsupportedError(
                "CANNOT_SEARCH", f"{self.spec} cannot play {game.spec}: {game.search_refusal}"
            )

    def _plan(self, game: Game[Any]) -> tuple[Settings, Traits]:
        if game not in self._plans:
            self.check_game(game)
            defaults = {**IMPROVEMENTS, **game.search_defaults} if self._improved else {}
            settings = settings_for(game, {**defaults, **self._options})
            self._plans[game] = settings, Traits.of(game, settings)
        return self._plans[game]

    def _decide(
        self,
        position: Position,
        budget: Budget,
        seed: int,
        candidate_count: int,
        watch: Watch | None,
    ) -> Decision:
        deadline = perf_counter() + (math.inf if budget.seconds is None else budget.seconds)
        settings, traits = self._plan(position.game)
        if len(moves := position.legal_moves) == 1:
            only = (Candidate(moves[0], probability=1.0),)
            return Decision(moves[0], StopReason.ONLY_MOVE, candidates=only[:candidate_count])

        def interruption() -> StopReason | None:
            if watch and watch.cancelled.is_set():
                return StopReason.CANCELLED
            return StopReason.TIME_LIMIT if perf_counter() >= deadline else None

        latest_stop = max(deadline, perf_counter() + _SHORTEST_SEARCH_SECONDS)
        is_cancelled = watch.cancelled.is_set if watch else bool

        def must_stop() -> bool:
            return perf_counter() >= latest_stop or is_cancelled()

        deal = (
            position.game.dealer(position.sight, self.unseen).table
            if isinstance(position, View)
            else NO_DEAL
        )
        limit = min(budget.simulations or MAX_SIMULATIONS, MAX_SIMULATIONS)
        with borrow_arena(settings.memory) as arena:
            try:
                with linked(position, SLOTS, seed, bool(settings.rave), must_stop) as link:
                    search = arena.carve(link, settings, traits, deal)
                    reason = _run(
                        search, moves, limit, deadline, interruption, watch, candidate_count
                    )
            except InterruptedSearchError:
                reason = interruption() or StopReason.TIME_LIMIT
            return report(search, moves, reason, candidate_count)


def _run(
    search: Search,
    moves: Sequence[int],
    limit: int,
    deadline: float,
    interruption: Callable[[], StopReason | None],
    watch: Watch | None,
    candidate_count: int,
) -> StopReason:
    done, size = 0, 1
    now = reported = perf_counter()
    while True:
        began, done = now, min(done + size, limit)
        if simulate(search, done):
            return StopReason.SOLVED
        if done == limit:
            return StopReason.SIMULATION_LIMIT
        if reason := interruption():
            return reason
        now = perf_counter()
        fitting = size * min(_SLICE_SECONDS, deadline - now) / max(now - began, 1e-7)
        size = max(1, int(min(fitting, size * _SLICE_GROWTH)))
        if watch and watch.report and now - reported >= watch.interval:
            watch.report(report(search, moves, None, candidate_count))
            now = reported = perf_counter()
