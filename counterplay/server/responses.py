"""Writes positions, practice games, games and agents as the schema's messages."""

from collections.abc import Iterable

from counterplay.agents import Budget
from counterplay.games import BUILT_IN_GAMES, OVER, Position
from counterplay.games.cards import CardGame, View
from counterplay.games.cards.stand_in import sight_of
from counterplay.server.answers import write_seconds
from counterplay.server.catalog import Catalog
from counterplay.server.hosted_network import HostedNetwork
from counterplay.server.limits import Limits
from counterplay.server.practice import PracticeGame
from counterplay.specs import format_option
from counterplay.v1 import agent_service_pb2 as pb


def describe_position(position: Position) -> pb.InspectPositionResponse:
    seat: int | None = position.seat
    moves, returns = position.legal_moves, position.returns if position.is_over else None
    if isinstance(position, View):  # say nothing that is true of its stand-in deal alone
        seat = position.known_seat
        moves = moves if seat == position.sight.seat else ()
        returns = position.certain(lambda world: [*world.returns]) if seat == OVER else None
    response = pb.InspectPositionResponse(
        next_seat=None if seat is None or seat < 0 else seat,
        game_over=seat == OVER,
        returns=returns,
        setup=position.snapshot,
        diagram=position.diagram,
    )
    _list_moves(response, position, moves)
    return response


def describe_practice(practice: PracticeGame, viewer: int) -> pb.RefereeGameResponse:
    position, shown = practice.position, practice.seen_by(viewer)
    game, is_over = position.game, position.is_over
    moves = position.legal_moves if position.seat == viewer or not game.hidden_information else ()
    response = pb.RefereeGameResponse(
        seed=practice.seed,
        inspection=pb.InspectPositionResponse(
            next_seat=None if is_over else position.seat,
            game_over=is_over,
            returns=position.returns if is_over else None,
            setup=shown.setup,
            diagram=shown.diagram,
        ),
        events=map(str, shown.events),
        scores=position.returns if game.running_rewards and not game.hidden_information else None,
    )
    _list_moves(response.inspection, position, moves)
    if not isinstance(game, CardGame):
        if not is_over:
            history = [event.name for event in practice.events]
            response.position.CopyFrom(pb.Position(setup=position.setup, moves=history))
    elif is_over:
        seats = range(game.seat_count)
        response.hands.extend(" ".join(game.hand_of(position.moves, seat)) for seat in seats)
    else:
        seat, hand, events = sight_of(position, position.seat)
        view = pb.PlayerView(seat=seat, setup=" ".join(hand), events=map(str, events))
        response.view.CopyFrom(view)
    return response


def describe_games(catalog: Catalog) -> pb.ListGamesResponse:
    response = pb.ListGamesResponse()
    for name in catalog.game_names:
        game = catalog.game(name)
        # The operator has fixed the options of any other game.
        options = game.option_defaults() if name in BUILT_IN_GAMES else {}
        least, most = game.return_range or (None, None)
        response.games.add(
            name=name,
            options={key: format_option(value) for key, value in options.items()},
            seat_count=game.seat_count,
            hidden_information=game.hidden_information,
            notation_help=game.notation_help,
            seat_names=[game.seat_name(seat) for seat in range(game.seat_count)],
            min_return=least,
            max_return=most,
        )
    return response


def describe_agents(catalog: Catalog, limits: Limits) -> pb.ListAgentsResponse:
    return pb.ListAgentsResponse(
        agents=[
            pb.Agent(
                name=name,
                revision=agent.revision,
                games=catalog.games_played_by(name),
                levels=agent.levels,
                default_budget=_budget(agent.default_budget),
                max_budget=_budget(Budget(limits.max_seconds, limits.max_simulations)),
                device=agent.device,
                observation=_observation_spec(catalog.networks.get(name)),
            )
            for name, agent in catalog.agents.items()
        ]
    )


def _list_moves(
    response: pb.InspectPositionResponse, position: Position, moves: Iterable[int]
) -> None:
    for action in moves:
        move = response.legal_moves.add()
        move.action, move.notation = action, position.move_name(action)


def _observation_spec(network: HostedNetwork | None) -> pb.ObservationSpec | None:
    if network is None:
        return None
    design = network.agent.design
    return pb.ObservationSpec(
        dtype=design.dtype, shape=design.shape, action_count=design.actions, format=design.format
    )


def _budget(budget: Budget) -> pb.Budget:
    message = pb.Budget(max_simulations=budget.simulations)
    if budget.seconds is not None:
        write_seconds(message.max_duration, budget.seconds)
    return message
