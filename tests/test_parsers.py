"""Whatever a caller writes is refused with a user's error, or else is safe to play on from.

Inputs are real ones with a few edits, since most random text fails a parser's first check.
Compiled code runs with bounds checks here, so a bad index raises.
"""

import copy
import random
from contextlib import suppress
from functools import cache
from itertools import islice

import numpy as np
import pytest
from google.protobuf.message import DecodeError
from hypothesis import given
from hypothesis import strategies as st

from counterplay import MoveRequest
from counterplay.agents import NAMED_AGENTS, Budget, load_agent
from counterplay.agents.search.settings import OPTION_KINDS
from counterplay.agents.warmup import first_choice
from counterplay.clients.requests import batch_messages, inspection_message
from counterplay.errors import CounterplayError, InvalidInputError, UnsupportedError
from counterplay.games import BUILT_IN_GAMES, Position, load_built_in_game, load_game
from counterplay.games.cards import View
from counterplay.server.answers import describe_beliefs
from counterplay.server.call import Call
from counterplay.server.catalog import Catalog
from counterplay.server.limits import Limits
from counterplay.server.responses import describe_position
from counterplay.server.service import Service
from counterplay.specs import parse_duration
from counterplay.v1 import agent_service_pb2 as pb
from tests.games.support import random_game

CARD_GAMES = ("kuhn_poker", "leduc_poker", "hearts", "hearts:pass=none")
OPEN_GAMES = (
    *(name for name in BUILT_IN_GAMES if name not in CARD_GAMES),
    "hex:size=5,swap=true",
    "gomoku:size=4,connect=3",
    "go:size=5,komi=0",
    "2048:max_tile=32",
    "gridworld:map=keys,slip=0.2",
    "pettingzoo:classic/chess-v6",
    "openspiel:nim",
)
SEARCH = load_agent("mcts:simulations=6,memory=1")

scraps = (
    st.text("xo./ 0123456789abhzKQ+-=,:?", max_size=3)
    | st.text(max_size=3)
    | st.sampled_from(["pass", "swap", "deal:", "²", "٣", "\0", "ſ", "İ", "9" * 30, "9" * 5000])  # noqa: RUF001
)
values = (
    st.integers(-1, 20).map(str)
    | st.sampled_from([2**n + d for n in (6, 11, 15, 31, 63, 64) for d in (-1, 0)]).map(str)
    | (st.floats(0, 1) | st.floats()).map(str)
    | st.sampled_from(["true", "off", "auto", "none", "left", "lake", "weigh", "easy", "1ms", ""])
    | scraps
)


@cache
def played(spec):
    game = load_game(spec)
    return [here for seed in range(3) for here in islice(random_game(game, seed), 130)]


def a_position(data, specs):
    positions = played(data.draw(st.sampled_from(specs)))
    return positions[data.draw(st.integers(0, len(positions) - 1))]


def edited(data, items, strangers):
    """With up to three items dropped, swapped, repeated, replaced or added."""
    items = list(items)
    for _ in range(data.draw(st.integers(0, 3))):
        edit = data.draw(st.sampled_from(["swap", "repeat", "drop", "replace", "add"]))
        if not items:
            items.append(data.draw(strangers))
            continue
        one, other = (data.draw(st.integers(0, len(items) - 1)) for _ in range(2))
        if edit == "swap":
            items[one], items[other] = items[other], items[one]
        elif edit == "repeat":
            items[one] = items[other]
        elif edit == "drop":
            del items[one]
        else:
            items[one : one + (edit == "replace")] = [data.draw(strangers)]
    return items


def a_spec(data, name, options):
    keys = data.draw(st.lists(st.sampled_from([*options, "x"]), max_size=3, unique=True))
    spec = f"{name}:" + ",".join(f"{key}={data.draw(options.get(key, values))}" for key in keys)
    return "".join(edited(data, spec, scraps)) if data.draw(st.integers(0, 4)) == 4 else spec


def read_or_none(read, *arguments):
    try:
        return read(*arguments)
    except CounterplayError as error:
        assert error.reason.isupper()  # noqa: PT017
        assert len(error.message) < 900  # noqa: PT017
        return None


def play_on(here):
    game, rng = here.game, random.Random(0)
    assert describe_position(here).diagram
    if here.seat >= 0 and game.name in BUILT_IN_GAMES:
        assert np.isfinite(game.observe(here.state, here.seat)).all()
        assert SEARCH.decide(here).move in here.legal_moves
    for _ in range(8):
        assert bool(len(here.legal_moves)) != here.is_over
        if not here.is_over:
            here = here.after(rng.choice(here.legal_moves))


@given(st.data())
def test_moves_are_read_alike_at_once_and_one_by_one(data):
    here = a_position(data, OPEN_GAMES)
    others = [here.move_name(move) for move in here.legal_moves]
    moves = edited(data, here.history(), scraps | st.sampled_from([*others, "a1"]))

    def outcome(game):
        try:
            read = Position.parse(game, moves)
        except InvalidInputError as error:
            return None, error.message
        return read, (read.moves, read.seat, read.snapshot, list(read.legal_moves))

    read, gist = outcome(here.game)
    slow = copy.copy(here.game)
    slow.play_names = lambda state, names: []
    assert gist == outcome(slow)[1]
    if read is None:
        assert gist.startswith("moves[")
    else:
        play_on(read)


@given(st.data())
def test_snapshots(data):
    here = a_position(data, OPEN_GAMES)
    setup = "".join(edited(data, here.snapshot, scraps))
    if read := read_or_none(Position.parse, here.game, (), setup):
        assert Position.parse(here.game, (), read.snapshot).snapshot == read.snapshot
        play_on(read)


@given(st.data())
def test_views(data):
    here = a_position(data, CARD_GAMES)
    game, seat = here.game, data.draw(st.integers(0, here.game.seat_count - 1))
    if len(here.moves) < game.deal_length:
        here = first_choice(game)
    sight, cards = View.of(here, seat).sight, st.sampled_from([*game.deck, "?"])
    hand, events = sight.hand, [str(event) for event in sight.events]
    names = cards | st.sampled_from(["check", "bet", "raise", "call", "fold"]) | scraps
    actors = st.sampled_from(["0", "1", "2", "3", "deal"]) | scraps
    match data.draw(st.sampled_from(["events", "events", "hand", "seat"])):
        case "events":
            events = edited(data, events, st.builds("{}:{}".format, actors, names) | scraps)
        case "hand":
            hand = edited(data, hand, cards | scraps)
        case "seat":
            seat = data.draw(st.integers(-1, 4))
    if view := read_or_none(View.read, game, seat, " ".join(hand), events):
        assert describe_position(view).diagram
        for belief in describe_beliefs(view, "weigh"):
            assert sum(belief.seats) + belief.deck == pytest.approx(1)
        if view.seat == seat:
            assert SEARCH.decide(view).move in view.legal_moves


@given(st.data())
def test_specs_of_games(data):
    name = data.draw(st.sampled_from(BUILT_IN_GAMES))
    options = dict.fromkeys(load_game(name).option_defaults(), values)
    if name == "gridworld":
        rows = st.lists(st.text("S.G#KDPC", min_size=3, max_size=3), max_size=3)
        options["rows"] = rows.map(lambda rows: "/".join(["S.G", *rows])) | values
    if game := read_or_none(load_built_in_game, a_spec(data, name, options)):
        assert load_built_in_game(game.spec).spec == game.spec
        play_on(first_choice(game) or Position.parse(game))


@given(st.data())
def test_specs_of_agents(data):
    name = data.draw(st.sampled_from([*NAMED_AGENTS, "cfr", "openspiel"]))
    options = dict.fromkeys([*OPTION_KINDS, "level", "time", "simulations"], values)
    del options["memory"]  # which an edit could turn into gigabytes
    if agent := read_or_none(load_agent, a_spec(data, name, options), "cpu"):
        assert load_agent(agent.spec).spec == agent.spec
        games = ["tic_tac_toe", "hex:size=5", "2048", "gridworld", "kuhn_poker"]
        here = first_choice(load_game(data.draw(st.sampled_from(games))))
        with suppress(UnsupportedError):
            agent.check_game(here.game)
            assert agent.decide(here, Budget(simulations=30)).move in here.legal_moves


@given(st.builds("{}{}".format, values, st.sampled_from(["ms", " S", "m", "h", ""]) | scraps))
def test_durations(text):
    seconds = read_or_none(parse_duration, text)
    assert seconds is None or Budget(seconds).seconds >= 0


@cache
def service():
    made = Service(Catalog(), Limits(workers=1, max_simulations=5))
    made.admission.open()
    return made


SOUND = [
    MoveRequest("connect_four", "4 4 3", seconds=0.5, simulations=9, seed=1, candidates=2),
    MoveRequest("tic_tac_toe", "c3", setup="x.o/.x./... o", agent="uct"),
    MoveRequest("hex:size=5", "a1", level="easy"),
    MoveRequest("leduc_poker", "0:raise", seat=1, setup="K", beliefs=True),
    MoveRequest("connect_four", observation=np.zeros(2, np.uint8), mask=[1, 0]),
]
CALLS = [
    *(("choose_move", request.to_message()) for request in SOUND),
    ("batch_choose_moves", *batch_messages(SOUND)),
    ("inspect_position", inspection_message("leduc_poker", ["0:raise"], "K", 1)),
    ("referee_game", pb.RefereeGameRequest(game="kuhn_poker", seed=1, moves=["bet"], viewer=1)),
]


@given(st.data())
def test_whole_requests(data):
    method, message = data.draw(st.sampled_from(CALLS))
    try:
        request = message.FromString(
            bytes(edited(data, message.SerializeToString(), st.integers(0, 255)))
        )
    except DecodeError:
        return
    answer = read_or_none(getattr(service(), method), request, Call())
    if method == "batch_choose_moves" and answer:
        assert len(answer.results) == len(request.requests)
        assert "INTERNAL" not in [result.error.reason for result in answer.results]
    elif method == "choose_move" and answer:
        assert answer.move.notation
