"""Answers the items of a batch, each on time and none at another's expense."""

import bisect
import math
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from counterplay.server.call import Call
from counterplay.server.failures import describe_failure
from counterplay.server.hosted_network import HostedNetwork
from counterplay.server.job import Job
from counterplay.server.network_job import NetworkJob, answer_together
from counterplay.server.requests import RequestReader
from counterplay.server.workers import Workers
from counterplay.v1 import agent_service_pb2 as pb

_READING_SECONDS = 0.002  # before another batch has its turn


def answer_batch(
    requests: Sequence[pb.ChooseMoveRequest], call: Call, reader: RequestReader, workers: Workers
) -> pb.BatchChooseMovesResponse:
    response = pb.BatchChooseMovesResponse()
    searches: list[tuple[pb.MoveResult, Job]] = []
    by_network: defaultdict[HostedNetwork, list[tuple[NetworkJob, pb.MoveResult]]]
    by_network = defaultdict(list)
    with closing(workers.reading.in_turns(requests, _READING_SECONDS)) as items:
        for request in items:
            if call.abandoned:
                return pb.BatchChooseMovesResponse()
            result = response.results.add()
            try:
                job = reader.job(request, call)
            except BaseException as error:
                result.error.CopyFrom(describe_failure(error))
                continue
            if isinstance(job, NetworkJob):
                by_network[job.network].append((job, result))
            elif job.pairing.searches:
                searches.append((result, job))
            else:
                _answer(job, result, workers, turns=1)
    for pairs in by_network.values():
        answer_together(*zip(*pairs, strict=True))
    if searches:
        _search(searches, call, workers)
    return response


def _search(searches: list[tuple[pb.MoveResult, Job]], call: Call, workers: Workers) -> None:
    searches.sort(key=lambda search: search[1].allowance.ends)
    spans = [max(job.allowance.ends - call.arrived, 0) for _, job in searches]
    waiting = enumerate(searches)

    def work() -> None:
        # Each item queues for a worker afresh, so other calls get in between.
        for rank, (result, job) in waiting:
            if not call.abandoned:
                _answer(job, result, workers, _turns(spans, rank, workers.count))

    with ThreadPoolExecutor(workers.count, "batch") as threads:
        for _ in searches[: workers.count]:
            threads.submit(work)


def _turns(spans: Sequence[float], rank: int, worker_count: int) -> int:
    """Every budget runs from the batch's arrival, so items due at about one time split it."""
    rivals = bisect.bisect_right(spans, 2 * spans[rank]) - rank
    return math.ceil(rivals / worker_count)


def _answer(job: Job, result: pb.MoveResult, workers: Workers, turns: int) -> None:
    try:
        job.run(workers, turns=turns, into=result.response)
    except BaseException as error:
        result.error.CopyFrom(describe_failure(error))
