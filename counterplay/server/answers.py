"""Writes a decision into the schema's answer.

In place, since making each message and copying it in costs more than a quick agent's move.
"""

import time
from collections.abc import Callable, Iterable, Sequence

from google.protobuf.duration_pb2 import Duration

from counterplay.agents import Agent, Decision
from counterplay.games.cards import View
from counterplay.server.call import Call
from counterplay.v1 import agent_service_pb2 as pb


def write_seconds(duration: Duration, seconds: float) -> None:
    duration.seconds, duration.nanos = divmod(round(seconds * 1e9), 10**9)


def write_effort(
    report: pb.SearchReport, name: str, agent: Agent, call: Call, started: float
) -> None:
    report.agent, report.agent_revision = name, agent.revision
    write_seconds(report.queue_duration, started - call.arrived)
    write_seconds(report.search_duration, time.monotonic() - started)


def write_decision(
    response: pb.ChooseMoveResponse,
    decision: Decision,
    beliefs: Sequence[pb.CardBelief],
    move_name: Callable[[int], str],
    line_names: Callable[[Iterable[int]], list[str]] | None = None,
) -> None:
    move = response.move
    move.action, move.notation = decision.move, move_name(decision.move)
    if decision.value is not None:
        response.value = decision.value
    for each in decision.candidates:
        candidate = response.candidates.add()
        move = candidate.move
        move.action, move.notation = each.move, move_name(each.move)
        candidate.probability = each.probability
        candidate.visits, candidate.proven = each.visits, each.proven
        if each.value is not None:
            candidate.value = each.value
        if each.prior is not None:
            candidate.prior = each.prior
        if each.continuation and line_names:
            candidate.continuation.extend(line_names((each.move, *each.continuation))[1:])
    if beliefs:
        response.beliefs.extend(beliefs)


def describe_beliefs(view: View, unseen: str) -> list[pb.CardBelief]:
    return [
        pb.CardBelief(card=view.game.deck[card], seats=chances[:-1], deck=chances[-1])
        for card, chances in view.game.dealer(view.sight, unseen).beliefs().items()
    ]
