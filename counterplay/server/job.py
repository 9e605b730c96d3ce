"""One checked request for a move: how long it may think, and the thinking itself."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from counterplay.agents import Budget, Decision, StopReason, Watch
from counterplay.games import Position
from counterplay.server.answers import write_decision, write_effort
from counterplay.server.call import Call
from counterplay.server.limits import Limits
from counterplay.server.pairing import Pairing
from counterplay.server.shift import Shift
from counterplay.server.workers import Workers
from counterplay.v1 import agent_service_pb2 as pb

# Kept back from a time budget for the search's last slice and for writing the answer.
_RESERVE_SHARE = 0.02
_LONGEST_RESERVE_SECONDS = 0.002

_STOP_REASONS = {
    None: pb.STOP_REASON_UNSPECIFIED,
    StopReason.SOLVED: pb.STOP_REASON_SOLVED,
    StopReason.ONLY_MOVE: pb.STOP_REASON_ONLY_MOVE,
    StopReason.NO_SEARCH: pb.STOP_REASON_NO_SEARCH,
    # A caller who cancelled sees nothing, so whoever reads this was cut short by a shutdown.
    StopReason.CANCELLED: pb.STOP_REASON_SERVER_LIMIT,
}


class Allowance(NamedTuple):
    """The tightest limits on a search, each with the reason to report if it is reached."""

    ends: float
    time_reason: pb.StopReason
    simulations: int
    simulation_reason: pb.StopReason
    is_timed: bool  # whether the caller gave a time budget, which others may shrink


def plan_allowance(budget: Budget, call: Call, limits: Limits) -> Allowance:
    seconds, time_reason = limits.max_seconds, pb.STOP_REASON_SERVER_LIMIT
    if budget.seconds is not None and budget.seconds <= seconds:
        seconds, time_reason = budget.seconds, pb.STOP_REASON_TIME_LIMIT
    ends = call.arrived + seconds - min(seconds * _RESERVE_SHARE, _LONGEST_RESERVE_SECONDS)
    if call.answer_by < ends:
        ends, time_reason = call.answer_by, pb.STOP_REASON_DEADLINE
    simulations, simulation_reason = limits.max_simulations, pb.STOP_REASON_SERVER_LIMIT
    if budget.simulations is not None and budget.simulations <= simulations:
        simulations, simulation_reason = budget.simulations, pb.STOP_REASON_SIMULATION_LIMIT
    return Allowance(ends, time_reason, simulations, simulation_reason, budget.seconds is not None)


@dataclass(slots=True)
class Job:
    call: Call
    pairing: Pairing
    position: Position
    allowance: Allowance
    seed: int
    candidate_count: int
    beliefs: Sequence[pb.CardBelief] = ()

    def run(
        self,
        workers: Workers,
        *,
        turns: int = 1,
        report: Callable[[pb.ChooseMoveResponse], None] | None = None,
        interval: float = 0.0,
        into: pb.ChooseMoveResponse | None = None,
    ) -> pb.ChooseMoveResponse:
        """Waits for a worker if it needs one, then thinks for one of `turns` parts of its time."""
        if self.pairing.searches:
            decision, started = self._search(workers, turns, report, interval)
        elif self.pairing.glances:
            with workers.glances:
                started = time.monotonic()
                seconds = max(self.allowance.ends - started, 0)
                decision = self._decide(Budget(seconds), Watch(self.call.when_stopped()))
        else:
            started = time.monotonic()
            decision = self._decide(None, None)
        return self._answer(decision, started, into)

    def _search(
        self,
        workers: Workers,
        turns: int,
        report: Callable[[pb.ChooseMoveResponse], None] | None,
        interval: float,
    ) -> tuple[Decision, float]:
        """The decision, and when its search started."""
        allowance, started = self.allowance, self.call.arrived
        shift = Shift(workers, self.call, allowance.ends, allowance.is_timed, turns)
        tell = None if report is None else lambda now: report(self._answer(now, started))
        watch = Watch(self.call.when_stopped(), tell, interval, carry_on=shift.carry_on)
        while True:
            with shift:
                started = time.monotonic()
                decision = self._decide(Budget(shift.seconds, allowance.simulations), watch)
            if not shift.must_restart:
                return decision, started

    def _decide(self, budget: Budget | None, watch: Watch | None) -> Decision:
        self.call.require_caller()
        return self.pairing.agent.decide(
            self.position, budget, self.seed, candidate_count=self.candidate_count, watch=watch
        )

    def _answer(
        self, decision: Decision, started: float, into: pb.ChooseMoveResponse | None = None
    ) -> pb.ChooseMoveResponse:
        response, position = pb.ChooseMoveResponse() if into is None else into, self.position
        report = response.report
        write_effort(report, self.pairing.name, self.pairing.agent, self.call, started)
        report.seed, report.simulations = self.seed, decision.simulations
        report.stop_reason = self._stop_reason(decision)
        write_decision(response, decision, self.beliefs, position.move_name, position.line_names)
        return response

    def _stop_reason(self, decision: Decision) -> pb.StopReason:
        reason = decision.stop_reason
        if reason is StopReason.TIME_LIMIT:
            return self.allowance.time_reason
        if reason is StopReason.SIMULATION_LIMIT:
            if decision.simulations < self.allowance.simulations:  # a level's own limit
                return pb.STOP_REASON_SIMULATION_LIMIT
            return self.allowance.simulation_reason
        return _STOP_REASONS[reason]
