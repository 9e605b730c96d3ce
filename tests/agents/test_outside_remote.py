import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import pytest

from counterplay.agents import Budget, Watch, load_agent
from counterplay.agents.agent import AgentFailedError
from counterplay.agents.outside import remote
from counterplay.errors import CounterplayError, UnavailableError, UnsupportedError
from counterplay.games import load_game
from counterplay.v1 import agent_service_pb2 as pb
from counterplay.v1 import agent_service_pb2_grpc as pb_grpc
from tests.agents.outside_support import opened, position
from tests.server.harness import server_thread


@contextmanager
def minimal_server(choose):
    """The spec of a server that has only ChooseMove."""

    class Servicer(pb_grpc.AgentServiceServicer):
        def ChooseMove(self, request, context):
            return pb.ChooseMoveResponse(move=choose(context))

    server = grpc.server(ThreadPoolExecutor(2))
    pb_grpc.add_AgentServiceServicer_to_server(Servicer(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield f"grpc://127.0.0.1:{port}"
    finally:
        server.stop(0).wait()


def wait_for_hang_up(context):
    ended = threading.Event()
    if context.add_callback(ended.set):
        ended.wait(30)


def test_a_remote_agent_decides_as_it_would_here():
    here, budget = position("connect_four", "4 4"), Budget(simulations=200)
    with server_thread() as (server, _), opened(f"grpc://{server.address}/uct") as agent:
        agent.prepare(here.game)
        theirs = agent.decide(here, budget, seed=5, candidate_count=3)
    ours = load_agent("uct").decide(here, budget, seed=5, candidate_count=3)
    assert theirs[:4] == ours[:4]
    assert [each.visits for each in theirs.candidates] == [each.visits for each in ours.candidates]


def test_a_server_hosts_an_outside_agent_and_prepare_checks_the_names():
    with (
        opened("openspiel:mcts:simulations=100") as bot,
        server_thread(agents={"peer": bot}) as (server, client),
    ):
        assert client.choose_move("tic_tac_toe", "a1 a2 b1 b2", agent="peer").move == "c1"
        for name, game, message in [("pear", "go", "did you mean"), ("peer", "2048", "not list")]:
            with pytest.raises(CounterplayError, match=message):
                load_agent(f"grpc://{server.address}/{name}").prepare(load_game(game))


@pytest.mark.parametrize(("move", "action"), [({"notation": "B2"}, 4), ({"action": 0}, 0)])
def test_either_spelling_of_the_move_will_do(move, action):
    with minimal_server(lambda _: pb.Move(**move)) as spec, opened(spec) as agent:
        agent.prepare(position().game)
        assert agent.decide(position()).move == action


@pytest.mark.parametrize(
    ("choose", "reason"),
    [
        (lambda _: pb.Move(action=9), "illegal_move"),
        (lambda _: pb.Move(), "illegal_move"),
        (lambda _: None, "illegal_move"),
        (lambda context: context.abort(grpc.StatusCode.INTERNAL, "broken"), "crash"),
        (wait_for_hang_up, "hang"),
    ],
)
def test_failures(choose, reason):
    watch = Watch(patience=0.2 if reason == "hang" else 30)
    with (
        minimal_server(choose) as spec,
        opened(spec) as agent,
        pytest.raises(AgentFailedError) as failure,
    ):
        agent.decide(position(), watch=watch)
    assert failure.value.reason == reason


def test_a_server_that_has_gone(monkeypatch):
    monkeypatch.setattr(remote, "_CONNECT_SECONDS", 0)
    with minimal_server(lambda _: pb.Move(action=0)) as spec:
        agent = load_agent(spec)
        agent.prepare(position().game)
    with pytest.raises(AgentFailedError, match="crash"):
        agent.decide(position())
    with pytest.raises(UnavailableError, match="cannot reach"):
        agent.prepare(position().game)


def test_refusals():
    with pytest.raises(CounterplayError, match="HOST:PORT"):
        load_agent("grpc://127.0.0.1")
    with pytest.raises(UnsupportedError, match="reveal"):
        load_agent("grpc://127.0.0.1:1").check_game(load_game("openspiel:kuhn_poker"))
