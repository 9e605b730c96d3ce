"""Answers the items of a batch, each on time and none at another's expense."""

import bisect
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from counterplay.server.call import Call
from counterplay.server.failures import describe_failure
from counterplay.server.job import Job
from counterplay.server.requests import RequestReader
from counterplay.server.workers import Workers
from counterplay.v1 import agent_service_pb2 as pb


def answer_batch(
    requests: Sequence[pb.ChooseMoveRequest], call: Call, reader: RequestReader, workers: Workers
) -> pb.BatchChooseMovesResponse:
    results: dict[int, pb.MoveResult] = {}
    searches: list[tuple[int, Job]] = []
    for index, request in enumerate(requests):
        if call.abandoned:
            return pb.BatchChooseMovesResponse()
        try:
            job = reader.job(request, call)
        except BaseException as error:
            results[index] = pb.MoveResult(error=describe_failure(error))
            continue
        if job.searches:
            searches.append((index, job))
        else:
            results[index] = _result(job, workers, turns=1)

    searches.sort(key=lambda search: search[1].allowance.ends)
    spans = [max(job.allowance.ends - call.arrived, 0) for _, job in searches]
    waiting = enumerate(searches)

    def work() -> None:
        # Each item queues for a worker afresh, so other calls get in between.
        for rank, (index, job) in waiting:
            if not call.abandoned:
                results[index] = _result(job, workers, _turns(spans, rank, workers.count))

    with ThreadPoolExecutor(workers.count, "batch") as threads:
        for _ in searches[: workers.count]:
            threads.submit(work)
    return pb.BatchChooseMovesResponse(results=[results[index] for index in sorted(results)])


def _turns(spans: Sequence[float], rank: int, worker_count: int) -> int:
    """Every budget runs from the batch's arrival, so items due at about one time split it."""
    rivals = bisect.bisect_right(spans, 2 * spans[rank]) - rank
    return math.ceil(rivals / worker_count)


def _result(job: Job, workers: Workers, turns: int) -> pb.MoveResult:
    try:
        return pb.MoveResult(response=job.run(workers, turns=turns))
    except BaseException as error:
        return pb.MoveResult(error=describe_failure(error))
