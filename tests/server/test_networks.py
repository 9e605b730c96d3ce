"""Hosted networks, through a server on a socket."""

import asyncio
import random
import sys
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from click.testing import CliRunner

from counterplay import AsyncClient, MoveRequest
from counterplay.agents import load_agent
from counterplay.agents.checkpoint import write_checkpoint
from counterplay.agents.checkpoint.agent import games_learned
from counterplay.agents.checkpoint.identity import GameIdentity
from counterplay.agents.checkpoint.manifest import Limits, Training
from counterplay.agents.network.batching import Batcher
from counterplay.agents.network.design import Design, Input
from counterplay.agents.network.torch_network import TorchNetwork
from counterplay.agents.warmup import first_choice
from counterplay.cli import main
from counterplay.errors import InvalidInputError, UnsupportedError
from counterplay.games import Position, load_game
from counterplay.games.cards import View
from tests.server.harness import Waiter, server_thread, wait_for

NETWORKS = {
    "four": ("connect_four", "q"),
    "pits": ("mancala", "q"),
    "kuhn": ("kuhn_poker", "policy"),
    "pole": ("gym:CartPole-v1", "policy"),
    "other-pole": ("gym:CartPole-v1", "q"),
    "pong": ("atari:pong", "q"),
}
POLE = np.zeros(4, np.float32)


def untrained(game, head, folder):
    """Its answers still depend on all of the input."""
    body = "atari2013" if Input.of(game).dtype == "uint8" else "mlp"
    design = Design.for_game(game, body=body, width=16, depth=1, head=head, value_unit=1.0)
    training = Training(
        game=GameIdentity.of(game), algorithm="dqn", config={}, run={}, seed=0, limits=Limits()
    )
    tensors = TorchNetwork(design, "cpu").tensors()
    write_checkpoint(folder, training, design.model_dump(), tensors, 0, 0)
    return load_agent(str(folder), "cpu")


@pytest.fixture(scope="module")
def agents(tmp_path_factory):
    return {
        name: untrained(load_game(spec), head, tmp_path_factory.mktemp(name))
        for name, (spec, head) in NETWORKS.items()
    }


@pytest.fixture(scope="module")
def waiter():
    return Waiter()


@pytest.fixture(scope="module")
def client(agents, waiter):
    games = games_learned(agents.values(), [])
    with server_thread(games=games, agents=agents | {"waiter": waiter}, workers=1) as (_, client):
        yield client


def positions(count):
    game, rng, found = load_game("connect_four"), random.Random(1), []
    position = Position.parse(game)
    while len(found) < count:
        found.append(position)
        position = position.after(rng.choice(position.legal_moves))
        position = Position.parse(game) if position.is_over else position
    return found


def observed(agents, position, name="four"):
    return dict(zip(("observation", "mask"), agents[name].inputs(position), strict=True))


def gist(*answers):
    moves = [each for answer in answers for each in (answer, *answer.candidates)]
    return [part for each in moves for part in (each.move, each.action, each.value)]


def like(*answers):
    """The size of a pass may change the last digits of a value."""
    return pytest.approx(gist(*answers), abs=1e-6)


def test_networks_are_listed_with_their_device_and_observation(client, agents):
    listed = {agent.name: agent for agent in client.list_agents()}
    pong = listed["pong"]
    assert (pong.device, pong.games) == ("cpu", ("atari:pong",))
    spec = pong.observation
    assert (spec.dtype, spec.shape, spec.action_count) == ("uint8", (4, 84, 84), 6)
    assert spec.format == agents["pong"].design.format
    assert (listed["random"].device, listed["random"].observation) == ("", None)


def test_an_observation_gets_the_answer_of_its_position(client, agents):
    played = set()
    for position in positions(60):
        options = {"agent": "four", "candidates": 7}
        answer = client.choose_move("connect_four", position.history(), **options)
        by_sight = client.choose_move("connect_four", **observed(agents, position), **options)
        own = agents["four"].decide(position)
        assert gist(by_sight) == like(answer)
        assert (answer.action, answer.move) == (own.move, position.move_name(own.move))
        assert sorted(each.action for each in answer.candidates) == list(position.legal_moves)
        assert (answer.agent_revision, answer.stop_reason) == (agents["four"].revision, "no_search")
        played.add(answer.move)
    assert len(played) > 1


def test_moves_are_named_where_some_actions_are_never_moves(client, agents):
    start = Position.parse(load_game("mancala"))
    answer = client.choose_move("mancala", **observed(agents, start, "pits"), candidates=14)
    names = {move: start.move_name(move) for move in start.legal_moves}
    assert {each.action: each.move for each in answer.candidates} == names


def test_a_view_and_its_observation_draw_the_same_seeded_move(client, agents):
    view = View.read(load_game("kuhn_poker"), 1, "Q", ["0:bet"])
    seen, played = observed(agents, view, "kuhn"), set()
    for seed in range(12):
        answer = client.choose_move(
            "kuhn_poker", "0:bet", seat=1, setup="Q", agent="kuhn", seed=seed, beliefs=True
        )
        by_sight = client.choose_move("kuhn_poker", **seen, seed=seed)
        assert (by_sight.action, by_sight.move, by_sight.seed) == (answer.action, "", seed)
        assert [belief.card for belief in answer.beliefs] == ["J", "K"]
        played.add(answer.move)
    assert played == {"fold", "call"}


def test_the_mask_decides_and_a_game_without_illegal_moves_needs_none(client, agents):
    seen = observed(agents, positions(1)[0])["observation"]
    for action, mask in enumerate(np.eye(7, dtype=np.int8)):
        assert client.choose_move("connect_four", observation=seen, mask=mask).action == action
    assert client.choose_move("gym:CartPole-v1", observation=POLE, agent="pole").action in (0, 1)


@pytest.mark.parametrize(
    ("spec", "always_legal"),
    [
        ("gridworld", True),
        ("bandit", True),
        ("kuhn_poker", True),
        ("atari:pong", True),
        ("2048", False),
        ("gym:Taxi-v4", False),
        ("pettingzoo:classic/tictactoe-v3", False),  # whose first mask allows every move
    ],
)
def test_games_declare_whether_they_need_a_mask(spec, always_legal):
    assert load_game(spec).always_legal is always_legal


@pytest.mark.parametrize(
    ("change", "start"),
    [
        (lambda seen: {"observation": seen[None]}, "observation.shape: must be"),
        (lambda seen: {"observation": seen.astype(float)}, "observation.dtype: must be 'float32'"),
        (lambda seen: {"observation": seen + np.nan}, "observation.data: must be finite"),
        (lambda seen: {"observation": seen - np.inf}, "observation.data: must be finite"),
        (lambda seen: {"observation": np.full_like(seen, 3.4e38)}, "observation: its numbers"),
        (lambda seen: {"observation": {"observation": seen}}, "observation: must be an array"),
        (lambda seen: {"mask": [True] * 6}, "observation.action_mask: must have one entry"),
        (lambda seen: {"mask": [False] * 7}, "observation.action_mask: every entry is false"),
        (lambda seen: {"mask": None}, "observation.action_mask: required"),
        (lambda seen: {"mask": range(7)}, "mask: must be a flat array"),
        (lambda seen: {"observation": None}, "mask: needs an observation"),
        (lambda seen: {"moves": ["4"]}, "observation: takes the place of moves"),
        (lambda seen: {"beliefs": True}, "include_beliefs: "),
        (lambda seen: {"simulations": 0}, "budget.max_simulations: "),
    ],
)
def test_bad_input_is_refused_by_its_field(client, agents, change, start):
    sound = observed(agents, positions(1)[0])
    with pytest.raises(InvalidInputError) as refusal:
        client.choose_move("connect_four", **sound | change(sound["observation"]))
    assert refusal.value.message.startswith(start)


@pytest.mark.parametrize(
    ("game", "agent", "kind", "reason", "words"),
    [
        ("gym:CartPole-v1", "", InvalidInputError, "MISSING_AGENT", "pole, other-pole"),
        ("gym:CartPole-v1", "random", UnsupportedError, "OBSERVATION_UNSUPPORTED", "other-pole"),
        ("gym:CartPole-v1", "four", UnsupportedError, "WRONG_GAME", "trained on connect_four"),
        ("tic_tac_toe", "", UnsupportedError, "OBSERVATION_UNSUPPORTED", "no network"),
    ],
)
def test_an_observation_needs_one_network_of_its_game(client, game, agent, kind, reason, words):
    with pytest.raises(kind, match=words) as refusal:
        client.choose_move(game, observation=POLE, agent=agent)
    assert refusal.value.reason == reason


def test_a_network_named_best_is_the_default_among_several(agents):
    hosted = {"pole": agents["pole"], "best": agents["other-pole"]}
    with server_thread(games=games_learned(hosted.values(), []), agents=hosted) as (_, client):
        assert client.choose_move("gym:CartPole-v1", observation=POLE).agent == "best"


def record_passes(monkeypatch, agent, gate=None):
    passes, predict = [], agent.predict

    def recorded(rows):
        passes.append(len(rows))
        assert gate is None or gate.wait(10)
        return predict(rows)

    monkeypatch.setattr(agent, "predict", Batcher(recorded, lanes=1, most_rows=1000))
    return passes


def test_a_batch_is_one_pass_and_bad_items_fail_alone(client, agents, monkeypatch):
    batch = [
        MoveRequest("connect_four", each.history(), agent="four", candidates=index % 3)
        if index % 2
        else MoveRequest("connect_four", **observed(agents, each), seed=index)
        for index, each in enumerate(positions(40))
    ]
    alone = like(*(client.choose_moves([item])[0] for item in batch))
    passes = record_passes(monkeypatch, agents["four"])
    answers = client.choose_moves(batch)
    assert (gist(*answers), passes) == (alone, [40])
    assert [answer.seed for answer in answers[::2]] == list(range(0, 40, 2))

    seen, mask = batch[0].observation, batch[0].mask
    bad = [
        MoveRequest("connect_four", observation=seen + np.nan, mask=mask),
        MoveRequest("connect_four", observation=np.full_like(seen, 3.4e38), mask=mask),
        MoveRequest("connect_four", ["9"], agent="four"),
    ]
    others = [
        MoveRequest("gym:CartPole-v1", observation=POLE, agent="pole"),
        MoveRequest("connect_four", agent="waiter", seconds=0),
    ]
    results = client.choose_moves([*batch[:7], *bad, *others, *batch[7:]])
    assert gist(*results[:7], *results[12:]) == alone
    reasons = ["BAD_OBSERVATION", "BAD_OBSERVATION", "UNREADABLE_MOVE"]
    assert [error.reason for error in results[7:10]] == reasons
    assert [answer.agent for answer in results[10:12]] == ["pole", "waiter"]


def test_concurrent_calls_share_a_pass_while_a_search_holds_the_only_worker(
    client, agents, waiter, monkeypatch
):
    asked, gate = positions(9), threading.Event()
    expected = [agents["four"].decide(position).move for position in asked]
    passes = record_passes(monkeypatch, agents["four"], gate)
    while waiter.begun.acquire(blocking=False):
        pass

    async def ask():
        async with AsyncClient(client.address) as other:
            search = asyncio.create_task(other.choose_move("connect_four", agent="waiter"))
            assert await asyncio.to_thread(waiter.begun.acquire, timeout=10)
            calls = asyncio.gather(
                *(other.choose_move("connect_four", **observed(agents, each)) for each in asked)
            )
            await asyncio.to_thread(wait_for, lambda: len(agents["four"].predict._waiting) == 8)
            gate.set()
            answers = await calls
            assert search.cancel()
            return answers

    assert [answer.action for answer in asyncio.run(ask())] == expected
    assert passes == [1, 8]


def test_an_analysis_by_a_network_is_its_one_answer(client):
    (answer,) = client.analyze("connect_four", "4 4", agent="four", candidates=2)
    assert gist(answer) == like(
        client.choose_move("connect_four", "4 4", agent="four", candidates=2)
    )


def test_more_atari_frames_than_one_message_holds_are_answered_in_order(client, agents):
    frames = np.random.default_rng(0).integers(0, 256, (160, 4, 84, 84), np.uint8)
    assert frames.nbytes > 4 * 2**20
    batch = [MoveRequest("atari:pong", observation=frame) for frame in frames]
    own = agents["pong"].decide_observations(frames, np.ones((160, 6), bool), range(160))

    async def ask():
        async with AsyncClient(client.address) as other:
            return await other.choose_moves(batch, timeout=30)

    names = [*map(first_choice(load_game("atari:pong")).move_name, range(6))]
    for answers in (client.choose_moves(batch, timeout=30), asyncio.run(ask())):
        assert [each.value for each in answers] == pytest.approx([d.value for d in own], abs=1e-4)
        assert [each.move for each in answers] == [names[decision.move] for decision in own]


def test_a_network_is_hosted_without_its_games_library(agents, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "ale_py", None)
    monkeypatch.delitem(sys.modules, "counterplay.games.adapters.from_atari")
    games = games_learned([agents["pong"]], [])
    assert "observations only" in caplog.text
    with server_thread(games=games, agents={"pong": agents["pong"]}) as (_, client):
        assert client.list_agents()[-1].games == ("atari:pong",)
        answer = client.choose_move("atari:pong", observation=np.zeros((4, 84, 84), np.uint8))
        assert (answer.agent, answer.move, answer.action in range(6)) == ("pong", "", True)
        with pytest.raises(UnsupportedError, match="send an observation"):
            client.choose_move("atari:pong", agent="pong")


@pytest.mark.parametrize("name", ["four", "pole", "pong"])
def test_a_remote_agent_plays_as_the_network_does(client, agents, name):
    remote = load_agent(f"grpc://{client.address}/{name}")
    position = first_choice(load_game(NETWORKS[name][0]))
    for _ in range(5):
        theirs, own = remote.decide(position), agents[name].decide(position)
        assert (theirs.move, theirs.value) == (own.move, pytest.approx(own.value))
        position = position.after(own.move)
    remote.close()


def test_a_remote_agent_that_is_no_network_is_sent_no_secrets(client):
    with pytest.raises(UnsupportedError, match="takes no observations"):
        load_agent(f"grpc://{client.address}/random").prepare(load_game("atari:pong"))


def test_no_hosted_agent_reads_cards_through_the_seed_of_another_librarys_game(tmp_path):
    """A practice game's `turn` has that seed, and the page sends it on."""
    game = load_game("openspiel:kuhn_poker")
    hosted = {"network": untrained(game, "q", tmp_path)}
    with server_thread(games={game.spec: game}, agents=hosted) as (_, client):
        answers = defaultdict(set)
        for setup in (f"seed={seed}" for seed in range(20)):
            card = game.observe(Position.parse(game, setup=setup).state, 0).tobytes()
            for agent in client.list_agents():
                options = {"setup": setup, "agent": agent.name, "seed": 1, "candidates": 2}
                if game.spec in agent.games:
                    answer = client.choose_move(game.spec, **options)
                    answers[agent.name, card].add((answer.move, answer.value, answer.candidates))
                else:
                    with pytest.raises(UnsupportedError):
                        client.choose_move(game.spec, **options)
    assert {name for name, _ in answers} == {"random", "network"}
    assert [len(each) for each in answers.values()] == [1] * 6


def test_threads_may_share_a_network(client, agents):
    asked = positions(64)
    with ThreadPoolExecutor(16) as threads:
        answers = threads.map(
            lambda each: client.choose_move("connect_four", each.history(), agent="four"), asked
        )
        assert [each.action for each in answers] == [agents["four"].decide(p).move for p in asked]


@pytest.mark.parametrize(
    "command", [("serve", "--port=0"), ("move", "connect_four"), ("play", "connect_four")]
)
def test_an_absent_device_is_an_error(command):
    result = CliRunner().invoke(main, [*command, "--device=cuda:999"])
    assert result.exit_code == 1
    assert "the device cuda:999 is not there" in result.stderr


def test_move_runs_a_network_on_the_chosen_device(agents):
    command = ["move", "connect_four", "--agent", agents["four"].spec, "--device=cpu"]
    start = positions(1)[0]
    assert CliRunner().invoke(main, command).stdout.strip() == start.move_name(
        agents["four"].decide(start).move
    )
    assert "cannot go with" in CliRunner().invoke(main, [*command, "--server=127.0.0.1:1"]).stderr
