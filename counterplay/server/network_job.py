"""Checked requests for a network's move. They need no worker, and many share one pass."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from counterplay.agents import Decision
from counterplay.errors import InvalidInputError
from counterplay.server.answers import write_decision, write_effort
from counterplay.server.call import Call
from counterplay.server.failures import describe_failure
from counterplay.server.hosted_network import HostedNetwork
from counterplay.server.workers import Workers
from counterplay.v1 import agent_service_pb2 as pb


@dataclass(slots=True)
class NetworkJob:
    call: Call
    network: HostedNetwork
    row: bytes
    mask: bytes
    move_name: Callable[[int], str]
    seed: int
    candidate_count: int
    beliefs: Sequence[pb.CardBelief] = ()

    def run(self, workers: Workers, **reporting: object) -> pb.ChooseMoveResponse:
        """As `Job.run`, though one pass has no progress to report."""
        self.call.require_caller()
        started, response = time.monotonic(), pb.ChooseMoveResponse()
        (decision,) = _decide([self])
        self.write_effort(response.report, started)
        self.write(decision, response)
        return response

    def write_effort(self, report: pb.SearchReport, started: float) -> None:
        """What all the answers of one pass share."""
        write_effort(report, self.network.name, self.network.agent, self.call, started)
        report.stop_reason = pb.STOP_REASON_NO_SEARCH

    def write(self, decision: Decision, response: pb.ChooseMoveResponse) -> None:
        if len(decision.candidates) > self.candidate_count:  # another in its pass asked for more
            decision = decision._replace(candidates=decision.candidates[: self.candidate_count])
        response.report.seed = self.seed
        write_decision(response, decision, self.beliefs, self.move_name)


def answer_together(jobs: Sequence[NetworkJob], results: Sequence[pb.MoveResult]) -> None:
    """Fills in a result for each job. All are for one network, and from one call."""
    started = time.monotonic()
    try:
        jobs[0].call.require_caller()
        decisions = _decide(jobs)
    except BaseException as error:
        # Bad numbers are looked for in all rows at once, so halving finds the rows at fault.
        if isinstance(error, InvalidInputError) and (half := len(jobs) // 2):
            answer_together(jobs[:half], results[:half])
            answer_together(jobs[half:], results[half:])
            return
        failure = describe_failure(error)
        for result in results:
            result.error.CopyFrom(failure)
        return
    jobs[0].write_effort(report := pb.SearchReport(), started)
    for job, decision, result in zip(jobs, decisions, results, strict=True):
        try:
            (response := result.response).report.MergeFrom(report)
            job.write(decision, response)
        except BaseException as error:  # a user's rules name the moves
            result.error.CopyFrom(describe_failure(error))


def _decide(jobs: Sequence[NetworkJob]) -> list[Decision]:
    network = jobs[0].network
    rows, masks = network.tensors.stack([job.row for job in jobs], [job.mask for job in jobs])
    return network.agent.decide_observations(
        rows, masks, [job.seed for job in jobs], max([job.candidate_count for job in jobs])
    )
