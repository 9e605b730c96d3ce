"""The service's calls through each interface, beside a bare echo and the same work in process."""

import asyncio
import http.client
import random
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import grpc
from google.protobuf import json_format
from google.protobuf.message import Message

from benchmarks.harness import COUNTERPLAY, server_process
from benchmarks.load.tools import CHOOSE_MOVE, helper, move_request, positions, settle
from benchmarks.survey.gaps import Gap, table, timed
from counterplay import AsyncClient, Client, MoveRequest
from counterplay.agents import Agent, Budget, load_agent
from counterplay.clients.requests import batch_messages
from counterplay.cores import usable_cores
from counterplay.games import Position, load_game
from counterplay.games.cards import View
from counterplay.protocol import SERVICE_NAME
from counterplay.training import train

GO, CHESS = "go:size=19", "pettingzoo:classic/chess-v6"
IN_PROCESS = "An echo, and the work in process"
QUICK_REPEATS = 51

Echo = Callable[[bytes], object]


def gaps() -> Iterator[str]:
    yield from table(_gaps())


def _gaps() -> Iterator[Gap]:
    with tempfile.TemporaryDirectory() as folder:
        learned = str(Path(folder, "table"))
        train("tic_tac_toe", "q-learning", learned, steps=5000, seed=0, settings={"eval_games": 0})
        hosted = f"--game={CHESS}", f"--agent=table={learned}", "--http-port=0"
        with (
            server_process(usable_cores(), *hosted) as (process, address),
            Client(address) as client,
            helper("bare_echo") as (_, bare),
            grpc.insecure_channel(bare) as channel,
        ):
            assert process.stdout
            echo = channel.unary_unary(CHOOSE_MOVE)
            settle()
            yield from _moves(client, echo)
            yield _asyncio_move(address, bare)
            yield from _batches(client, echo, learned)
            yield from _whole_games(client, echo)
            yield from _json(process.stdout.readline().split("//")[-1].strip("/\n"))
    if shutil.which("gnugo"):
        yield _gtp()


def _played(spec: str, plies: int) -> Position:
    """Random moves. Of a large board's, never the last, which in Go is a pass."""
    here = start = Position.parse(load_game(spec))
    rng = random.Random(3)
    while here.ply < plies:
        moves = here.legal_moves
        here = here.after(rng.choice(moves[:-1] if spec == GO else moves))
        here = start if here.is_over else here
    return here


def _in_process(requests: Sequence[MoveRequest], agent: Agent, echo: Echo) -> Callable[[], None]:
    game, first = load_game(requests[0].game), requests[0]
    budget = Budget(simulations=first.simulations)
    data = batch_messages(requests)[0].SerializeToString()

    def work() -> None:
        echo(data)
        for each in requests:
            if each.seat is None:
                here = Position.parse(game, each.moves)
            else:
                here = View.read(game, each.seat, each.setup, each.moves)
            agent.decide(here, budget, 1, candidate_count=first.candidates)

    return work


def _move(job: str, call: Callable[..., object], echo: Echo, here: Position, **options: Any) -> Gap:
    asked = move_request(here, **options)
    ask = partial(call, asked.game, asked.moves, seat=asked.seat, setup=asked.setup, seed=1)
    bare = _in_process([asked], load_agent(asked.agent), echo)
    ours = timed(partial(ask, **options), QUICK_REPEATS)
    return Gap(job, ours, IN_PROCESS, timed(bare, QUICK_REPEATS))


def _moves(client: Client, echo: Echo) -> Iterator[Gap]:
    def analyze(*arguments: Any, **options: Any) -> object:
        return [*client.analyze(*arguments, **options)]

    go, hearts, choose = _played(GO, 300), _played("hearts", 102), client.choose_move
    search = {"agent": "mcts", "simulations": 100, "candidates": 362}
    yield _move("`heuristic` late in Hearts", choose, echo, hearts, agent="heuristic")
    yield _move("`random` after 300 moves of 19x19 Go", choose, echo, go, agent="random")
    yield _move("100 simulations there, with every candidate", choose, echo, go, **search)
    yield _move("The same as an analysis", analyze, echo, go, **search)


def _asyncio_move(address: str, bare: str) -> Gap:
    async def connect() -> tuple[AsyncClient, grpc.aio.Channel]:
        return AsyncClient(address), grpc.aio.insecure_channel(bare)

    def blocking(call: Callable[..., Any]) -> Callable[..., object]:
        async def awaited(*arguments: Any, **options: Any) -> object:
            return await call(*arguments, **options)

        return lambda *arguments, **options: runner.run(awaited(*arguments, **options))

    with asyncio.Runner() as runner:
        client, channel = runner.run(connect())
        choose, echo = blocking(client.choose_move), blocking(channel.unary_unary(CHOOSE_MOVE))
        gap = _move("`random` there, by asyncio", choose, echo, _played(GO, 300), agent="random")
        runner.run(client.close())
        runner.run(channel.close())
    return gap


def _batches(client: Client, echo: Echo, learned: str) -> Iterator[Gap]:
    for count, spec, name, simulations in (
        (100, "connect_four", "heuristic", None),
        (1000, "connect_four", "heuristic", None),
        (1000, "connect_four", "mcts", 16),
        (1000, "tic_tac_toe", "table", None),
    ):
        options = {"agent": name, "simulations": simulations}
        items = [move_request(here, **options) for here in positions(spec, count)]
        bare = _in_process(items, load_agent(learned if name == "table" else name), echo)
        who = "a Q table" if name == "table" else f"`{name}`"
        job = f"A batch of {count:,} for {who}" + f", {simulations} simulations" * bool(simulations)
        yield Gap(job, timed(partial(client.choose_moves, items)), IN_PROCESS, timed(bare))


def _whole_games(client: Client, echo: Echo) -> Iterator[Gap]:
    def call_by_call(
        job: str, end: Position, call: Callable[..., object], work: Callable[[Position], object]
    ) -> Gap:
        names = end.history()

        def ours() -> None:
            for count in range(len(names)):
                call(end.game.spec, names[:count])

        def bare() -> None:
            here = Position.parse(end.game)
            for name in names:
                echo(b"move")
                work(here)
                here = here.after(here.parse_move(name))

        return Gap(job, timed(ours, 3), IN_PROCESS, timed(bare, 3))

    def show(here: Position) -> object:
        return here.diagram, here.snapshot, [*map(here.move_name, here.legal_moves)]

    referee, choose = partial(client.referee, seed=1), partial(client.choose_move, agent="random")
    for plies in (30, 300):
        job = f"{plies} moves of 19x19 Go refereed, a call each"
        yield call_by_call(job, _played(GO, plies), referee, show)
    job = "150 moves of chess chosen, a call each"
    yield call_by_call(job, _played(CHESS, 150), choose, load_agent("random").decide)


def _json(address: str) -> Iterator[Gap]:
    def gap(job: str, method: str, message: Message, repeats: int) -> Gap:
        def post(kind: str, body: bytes) -> None:
            headers = {"Content-Type": f"application/{kind}"}
            connection.request("POST", f"/{SERVICE_NAME}/{method}", body, headers)
            reply = connection.getresponse()
            assert reply.status == 200, reply.read()
            reply.read()

        text = partial(post, "json", json_format.MessageToJson(message, indent=None).encode())
        binary = partial(post, "proto", message.SerializeToString())
        return Gap(job, timed(text, repeats), "Binary, over HTTP", timed(binary, repeats))

    long = move_request(_played(GO, 300), agent="random").to_message()
    items = [move_request(here, agent="random") for here in positions("connect_four", 1000)]
    with closing(http.client.HTTPConnection(address)) as connection:
        yield gap("JSON: `random` after 300 moves of Go", "ChooseMove", long, QUICK_REPEATS)
        yield gap(
            "JSON: a batch of 1,000 for `random`", "BatchChooseMoves", *batch_messages(items), 5
        )


def _gtp() -> Gap:
    plays = [f"play {'bw'[ply % 2]} {name}" for ply, name in enumerate(_played(GO, 300).history())]

    def seconds(*command: str) -> float:
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as engine:

            def converse() -> None:
                assert engine.stdin
                assert engine.stdout
                for line in ("clear_board", *plays):
                    print(line, file=engine.stdin, flush=True)
                    assert engine.stdout.readline().startswith("=")
                    engine.stdout.readline()

            return timed(converse)

    ours = seconds(*COUNTERPLAY, "gtp", f"--game={GO}", "--agent=random")
    return Gap("GTP: 300 `play` commands", ours, "GNU Go", seconds("gnugo", "--mode=gtp"))
