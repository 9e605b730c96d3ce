"""Card games through a real server."""

import asyncio
import os
import random
from dataclasses import replace

import grpc
import pyspiel
import pytest

from counterplay import AsyncClient, Client, MoveRequest
from counterplay.errors import InvalidInputError
from counterplay.games import Position, load_game
from counterplay.games.cards import View, sample_world
from counterplay.v1 import agent_service_pb2 as pb
from tests.cards.tables import HAND, TRUMPS, as_request, random_position
from tests.server.harness import server_process, server_thread

SEEDED = {"simulations": 300, "seed": 7, "candidates": 13, "beliefs": True}
SITUATIONS = [("hearts", 4), ("hearts", 30), ("hearts:pass=none", 9), ("leduc_poker", 0)]


def untimed(answer):
    return replace(answer, queue_seconds=0, search_seconds=0)


@pytest.mark.parametrize(("spec", "plies"), SITUATIONS)
@pytest.mark.parametrize("agent", ["mcts", "best"])
def test_deals_that_look_the_same_get_the_same_answer(client, spec, plies, agent):
    here = random_position(spec, plies)
    sight = View.of(here, here.seat).sight
    worlds = (sample_world(here.game, sight, random.Random(seed)) for seed in range(99))
    other = next(world for world in worlds if world.diagram != here.diagram)
    answers = []
    for position in (here, other):
        asked = as_request(position) | SEEDED | {"agent": agent}
        *_, analysed = client.analyze(**asked)
        answers += [
            client.choose_move(**asked),
            analysed,
            *client.choose_moves([MoveRequest(**asked)]),
        ]
    assert len({*map(untimed, answers)}) == 1
    assert answers[0].beliefs
    assert not any(candidate.continuation for candidate in answers[0].candidates)


def test_two_servers_give_the_same_answers(client):
    batch = [
        MoveRequest(**as_request(random_position(*situation)), **SEEDED, agent=agent)
        for situation in SITUATIONS
        for agent in ("mcts", "best")
    ]
    with server_process(env=os.environ | {"PYTHONHASHSEED": "12345"}) as process:
        process.wait_until_ready()
        with Client(process.address) as second:
            theirs = second.choose_moves(batch)
    assert [*map(untimed, theirs)] == [*map(untimed, client.choose_moves(batch))]


def situations(here, state):
    if here.seat >= 0:
        yield state.information_state_string(), here
    for move in here.legal_moves:
        yield from situations(here.after(move), state.child(move))


@pytest.mark.parametrize(("name", "limit"), [("kuhn_poker", 0.001), ("leduc_poker", 0.002)])
def test_openspiel_finds_best_unexploitable(client, name, limit):
    theirs = pyspiel.load_game(name)
    positions = dict(situations(Position.parse(load_game(name)), theirs.new_initial_state()))
    answers = client.choose_moves(
        MoveRequest(**as_request(here), candidates=3) for here in positions.values()
    )
    policy = {
        key: [(each.action, each.probability) for each in answer.candidates]
        for key, answer in zip(positions, answers, strict=True)
    }
    print(f"{name}: exploitability {(value := pyspiel.exploitability(theirs, policy)):.3g}")
    assert 0 <= value <= limit


def test_beliefs_come_on_request_and_keep_a_known_void(client):
    events = "0:2C 1:AD 2:3C 3:4C 3:6C"  # seat 1 has no clubs

    def seat_1_holds_the_ace(agent):
        beliefs = client.choose_move(
            "hearts:pass=none", events, seat=0, setup=HAND, agent=agent, **SEEDED
        ).beliefs
        assert len(beliefs) == 35
        assert all(sum(each.seats) + each.deck == pytest.approx(1) for each in beliefs)
        return next(each.seats[1] for each in beliefs if each.card == "AC")

    assert seat_1_holds_the_ace("mcts") == seat_1_holds_the_ace("random") == 0
    assert not client.choose_move("kuhn_poker", seat=0, setup="Q").beliefs


@pytest.mark.parametrize(
    ("game", "seat", "hand", "events", "known"),
    [
        ("kuhn_poker", 0, "Q", "", (0, 2, False, ())),
        ("kuhn_poker", 0, "Q", "0:bet", (1, 0, False, ())),
        ("kuhn_poker", 0, "Q", "0:bet 1:fold", (None, 0, True, (1, -1))),
        ("kuhn_poker", 0, "Q", "0:bet 1:call", (None, 0, True, ())),
        ("kuhn_poker", 0, "K", "0:bet 1:call", (None, 0, True, (2, -2))),
        ("leduc_poker", 0, "K", "0:check 1:check", (None, 0, False, ())),
        ("hearts:pass=none", 2, HAND, "", (2, 1, False, ())),
        ("hearts:pass=none", 2, HAND.replace("2C", "3C"), "", (None, 0, False, ())),
        ("hearts:pass=none", 2, HAND, "2:2C", (3, 0, False, ())),
    ],
)
def test_inspection_says_only_what_the_seat_knows(client, game, seat, hand, events, known):
    info = client.inspect(game, events, seat=seat, setup=hand)
    assert (info.next_seat, len(info.legal_moves), info.is_over, info.returns) == known
    assert sorted(info.setup.split()) == sorted(hand.split())


@pytest.mark.parametrize(
    ("situation", "message"),
    [
        ({}, "view: required"),
        ({"position": {"moves": ["J", "Q"]}}, "view: required"),
        ({"view": {"setup": "J"}}, "view.seat: required"),
        ({"view": {"seat": -1, "setup": "J"}}, "view.seat: must be"),
        ({"view": {"seat": 0}}, "view.setup: "),
        ({"view": {"seat": 0, "setup": "J", "events": ["1:bet"]}}, "view.events[0]: '1:bet'"),
    ],
)
def test_a_bad_situation_is_an_invalid_argument(stub, situation, message):
    for call, kind in (
        (stub.ChooseMove, pb.ChooseMoveRequest),
        (stub.InspectPosition, pb.InspectPositionRequest),
    ):
        with pytest.raises(grpc.RpcError) as caught:
            call(kind(game="kuhn_poker", **situation))
        assert caught.value.code() == grpc.StatusCode.INVALID_ARGUMENT
        assert caught.value.details().startswith(message)


def test_a_view_with_no_move_to_choose_fails_alone_in_a_batch(client):
    lines = ("0:raise", "0:raise 1:call", "0:raise 1:fold", "")
    batch = [MoveRequest("leduc_poker", events, seat=0, setup="K") for events in lines]
    *errors, answer = client.choose_moves(batch)
    assert [each.reason for each in errors] == ["NOT_YOUR_TURN", "CHANCE_TO_MOVE", "GAME_OVER"]
    assert "after 0:raise" in errors[0].message
    assert answer.move in ("check", "raise")


def test_beliefs_need_a_card_game(client):
    with pytest.raises(InvalidInputError, match="include_beliefs"):
        client.choose_move("othello", beliefs=True)


def test_the_asyncio_client_sends_views(server):
    async def ask():
        async with AsyncClient(server.address) as client:
            view = {"game": "kuhn_poker", "moves": ["0:bet"], "seat": 1, "setup": "K"}
            return await client.inspect(**view), await client.choose_move(**view, beliefs=True)

    info, answer = asyncio.run(ask())
    assert (info.next_seat, answer.move) == (1, "call")
    assert [(each.card, each.seats, each.deck) for each in answer.beliefs] == [
        (card, (0.5, 0), 0.5) for card in "JQ"
    ]


def test_a_users_card_game_is_served():
    asked = as_request(random_position(TRUMPS, 5)) | {"game": "trumps"}
    with server_thread(games={TRUMPS: load_game(TRUMPS)}) as (_, client):
        legal = [move.notation for move in client.inspect(**asked).legal_moves]
        assert client.choose_move(**asked, simulations=20).move in legal


def test_every_spelling_of_a_game_shares_its_equilibrium():
    assert load_game(" Leduc_Poker") is load_game("leduc_poker")
