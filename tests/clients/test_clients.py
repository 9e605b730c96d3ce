import asyncio
import math
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from counterplay import AsyncClient, Client, MoveRequest
from counterplay.errors import InvalidInputError, NotFoundError, UnavailableError
from counterplay.protocol import SERVICE_NAME


def test_three_lines_get_a_move_without_numba_or_torch(server):
    script = f"""
from counterplay import Client
client = Client({server.address!r})
print(client.choose_move("connect_four", ["1", "2", "1", "2", "1"]).move)
import sys
print(sorted(sys.modules.keys() & {{"numba", "numpy", "torch"}}))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1\n[]\n"


def test_the_asyncio_client_agrees_with_the_blocking_one(server, client):
    options = {"simulations": 200, "seed": 5, "candidates": 3}
    expected = client.choose_move("othello", "d3", **options).candidates

    async def converse():
        async with AsyncClient(server.address) as aio:
            await aio.wait_until_ready()
            assert (await aio.choose_move("othello", "d3", **options)).candidates == expected
            (item,) = await aio.choose_moves([MoveRequest("othello", "d3", **options)])
            assert item.candidates == expected
            answers = [answer async for answer in aio.analyze("othello", "d3", **options)]
            assert answers[-1].candidates == expected
            assert await aio.inspect("othello", "d3") == client.inspect("othello", "d3")
            assert await aio.list_agents() == client.list_agents()
            assert await aio.list_games() == client.list_games()
            with pytest.raises(NotFoundError) as caught:
                await aio.choose_move("chequers")
            assert caught.value.reason == "UNKNOWN_GAME"
            with pytest.raises(InvalidInputError, match=r"moves\[0\]"):
                await anext(aio.analyze("othello", "a1"))

    asyncio.run(converse())


def test_cancelling_a_task_or_closing_an_analysis_ends_its_search(server):
    async def converse():
        async with AsyncClient(server.address) as aio:
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(aio.choose_move("othello", seconds=30), 0.1)
            analysis = aio.analyze("othello", seconds=30, timeout=5)
            assert (await anext(analysis)).stop_reason is None
            await analysis.aclose()
            return await aio.choose_move("othello", simulations=99, timeout=2)

    assert asyncio.run(converse()).stop_reason == "simulation_limit"


@pytest.mark.parametrize(
    "options", [{"seed": 2**64}, {"seconds": math.nan}, {"seconds": math.inf}, {"seconds": 1e30}]
)
def test_a_value_that_the_schema_cannot_hold_is_invalid_input(client, options):
    with pytest.raises(InvalidInputError, match="does not fit"):
        client.choose_move("othello", **options)


@pytest.mark.parametrize("options", [{"moves": [4, 4]}, {"simulations": 1.5}, {"seconds": "1s"}])
def test_a_value_of_the_wrong_type_is_invalid_input(client, options):
    with pytest.raises(InvalidInputError, match="the wrong type"):
        client.choose_move("connect_four", **options)
    with pytest.raises(InvalidInputError, match="the wrong type"):
        client.choose_moves([MoveRequest("connect_four", **options)])


@pytest.mark.parametrize("address", ["http://127.0.0.1:8080", "50051", "", []])
def test_what_is_no_grpc_address_is_refused(address):
    with pytest.raises(InvalidInputError, match="give HOST:PORT"):
        Client(address)


def test_a_strangers_garbled_error_details_are_ignored():
    def refuse(request, context):
        context.set_trailing_metadata([("grpc-status-details-bin", b"\xff")])
        context.abort(grpc.StatusCode.NOT_FOUND, "no such thing")

    handlers = {"ListGames": grpc.unary_unary_rpc_method_handler(refuse)}
    service = grpc.method_handlers_generic_handler(SERVICE_NAME, handlers)
    stranger = grpc.server(ThreadPoolExecutor(1), [service])
    with Client(f"127.0.0.1:{stranger.add_insecure_port('127.0.0.1:0')}") as client:
        stranger.start()
        with pytest.raises(NotFoundError, match="no such thing"):
            client.list_games()
    stranger.stop(0)


def test_too_large_a_message_is_invalid_input(client):
    with pytest.raises(InvalidInputError) as caught:
        client.inspect("othello", setup="x" * 5 * 2**20)
    assert caught.value.reason == "MESSAGE_TOO_LARGE"


def test_a_server_that_is_absent_or_silent_is_unavailable():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{held.getsockname()[1]}"
        with Client(address) as absent:
            with pytest.raises(UnavailableError, match=f"cannot reach a server at {address}"):
                absent.list_games()
            with pytest.raises(UnavailableError, match="no server was ready"):
                absent.wait_until_ready(0.1)
    with socket.create_server(("127.0.0.1", 0)) as held:
        address = f"127.0.0.1:{held.getsockname()[1]}"
        with Client(address) as silent, pytest.raises(UnavailableError, match="the timeout"):
            silent.list_games(timeout=0.1)
