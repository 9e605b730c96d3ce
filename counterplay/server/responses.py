"""Writes decisions, positions, games and agents as the schema's messages."""

from collections.abc import Sequence

from google.protobuf.duration_pb2 import Duration

from counterplay.agents import Budget, Candidate, Decision
from counterplay.games import BUILT_IN_GAMES, OVER, Position
from counterplay.games.cards import View
from counterplay.server.catalog import Catalog
from counterplay.server.limits import Limits
from counterplay.specs import format_option
from counterplay.v1 import agent_service_pb2 as pb


def duration(seconds: float) -> Duration:
    whole, nanos = divmod(round(seconds * 1e9), 10**9)
    return Duration(seconds=whole, nanos=nanos)


def describe_decision(
    position: Position,
    decision: Decision,
    report: pb.SearchReport,
    beliefs: Sequence[pb.CardBelief],
) -> pb.ChooseMoveResponse:
    return pb.ChooseMoveResponse(
        move=_move(position, decision.move),
        value=decision.value,
        candidates=[_candidate(position, each) for each in decision.candidates],
        report=report,
        beliefs=beliefs,
    )


def describe_beliefs(view: View, unseen: str) -> list[pb.CardBelief]:
    return [
        pb.CardBelief(card=view.game.deck[card], seats=chances[:-1], deck=chances[-1])
        for card, chances in view.game.dealer(view.sight, unseen).beliefs().items()
    ]


def describe_position(position: Position) -> pb.InspectPositionResponse:
    seat: int | None = position.seat
    moves, returns = position.legal_moves, position.returns if position.is_over else None
    if isinstance(position, View):  # say nothing that is true of its stand-in deal alone
        seat = position.known_seat
        moves = moves if seat == position.sight.seat else ()
        returns = position.certain(lambda world: [*world.returns]) if seat == OVER else None
    return pb.InspectPositionResponse(
        next_seat=None if seat is None or seat < 0 else seat,
        game_over=seat == OVER,
        legal_moves=[_move(position, move) for move in moves],
        returns=returns,
        setup=position.snapshot,
        diagram=position.diagram,
    )


def describe_games(catalog: Catalog) -> pb.ListGamesResponse:
    response = pb.ListGamesResponse()
    for name in catalog.game_names:
        game = catalog.game(name)
        # The operator has fixed the options of any other game.
        options = game.option_defaults() if name in BUILT_IN_GAMES else {}
        response.games.add(
            name=name,
            options={key: format_option(value) for key, value in options.items()},
            seat_count=game.seat_count,
            hidden_information=game.hidden_information,
            notation_help=game.notation_help,
        )
    return response


def describe_agents(catalog: Catalog, limits: Limits) -> pb.ListAgentsResponse:
    return pb.ListAgentsResponse(
        agents=[
            pb.Agent(
                name=name,
                revision=agent.revision,
                games=catalog.games_played_by(agent),
                default_budget=_budget(agent.default_budget),
                max_budget=_budget(Budget(limits.max_seconds, limits.max_simulations)),
            )
            for name, agent in catalog.agents.items()
        ]
    )


def _move(position: Position, move: int) -> pb.Move:
    return pb.Move(notation=position.move_name(move), action=move)


def _candidate(position: Position, candidate: Candidate) -> pb.Candidate:
    line = candidate.continuation
    return pb.Candidate(
        move=_move(position, candidate.move),
        value=candidate.value,
        probability=candidate.probability,
        prior=candidate.prior,
        visits=candidate.visits,
        proven=candidate.proven,
        continuation=position.line_names((candidate.move, *line))[1:] if line else (),
    )


def _budget(budget: Budget) -> pb.Budget:
    return pb.Budget(
        max_duration=None if budget.seconds is None else duration(budget.seconds),
        max_simulations=budget.simulations,
    )
