import itertools
import random
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from counterplay.agents import Budget, StopReason, Watch, load_agent
from counterplay.errors import InvalidInputError
from counterplay.games import BUILT_IN_GAMES, Position, load_game
from tests.games.support import loses_at_once, position, random_game, solve, wins_at_once

MCTS, UCT = load_agent("mcts"), load_agent("uct")
DUELS = [name for name in BUILT_IN_GAMES if load_game(name).return_range == (-1, 1)]


def simulations(count):
    return Budget(simulations=count)


def a_decision(spec):
    played = random_game(load_game(spec), 1)
    return next(
        here for here in played if here.moves[1:] and here.seat >= 0 and here.legal_moves[1:]
    )


def is_small(here):
    """Whether few enough moves are left to try every line."""
    if here.game.name == "mancala":
        return sum(map(int, re.findall(r"\d+", here.snapshot)[:12])) <= 9
    return here.game.name != "connect_four" or len(here.moves) >= 30


def test_mcts_never_errs_at_tic_tac_toe():
    solved = {}
    solve(position("tic_tac_toe"), solved)
    unfinished = [(here, value) for here, value in solved.values() if not here.is_over]
    assert len(unfinished) == 4520
    for here, value in unfinished:
        decision = MCTS.decide(here, simulations(100_000))
        assert solved[here.after(decision.move).snapshot][1] == value
        if decision.stop_reason != StopReason.ONLY_MOVE:
            assert decision.stop_reason == StopReason.SOLVED
            assert decision.value == value * (1 - 2 * here.seat)


@pytest.mark.parametrize(("game", "plies"), [("connect_four", 9), ("othello", 8), ("mancala", 4)])
@pytest.mark.parametrize("options", ["", "width=1", "rave=100,expand=3,minimax=0.5"])
def test_proofs_agree_with_minimax(game, plies, options):
    agent, proved = load_agent(f"mcts:{options}"), 0
    games = (list(random_game(load_game(game), seed)) for seed in itertools.count())
    for here in itertools.islice(filter(is_small, (each[-plies:][0] for each in games)), 10):
        solved = {}
        decision = agent.decide(here, simulations(200_000), candidate_count=64)
        for candidate in decision.candidates:
            if candidate.proven:
                exact = solve(here.after(candidate.move), solved)
                assert candidate.value == exact * (1 - 2 * here.seat)
                proved += 1
        assert solve(here.after(decision.move), solved) == solve(here, solved)
    assert proved >= 10


@pytest.mark.parametrize("game", DUELS)
@pytest.mark.parametrize("options", ["", "width=1,bias=1000"])
def test_one_simulation_takes_a_win_and_blocks_a_loss(game, options):
    agent, tested = load_agent(f"mcts:{options}"), 0
    for seed in range(6 if load_game(game).action_count > 70 else 60):
        for here in list(random_game(load_game(game), seed))[-3:-1]:
            move = agent.decide(here, simulations(1), seed).move
            if any(wins_at_once(here, each) for each in here.legal_moves):
                assert wins_at_once(here, move)
                tested += 1
            elif loses_at_once(here, move):
                assert all(loses_at_once(here, each) for each in here.legal_moves)
    assert tested


def test_the_quickest_win_and_the_slowest_loss():
    for seed in range(10):
        winning = position("connect_four", "4 4 3 3")  # 2 and 5 make an open three
        assert winning.move_name(MCTS.decide(winning, simulations(10_000), seed).move) in "25"
        lost = position("tic_tac_toe", "a1 b1 a2")  # blocking at a3 only delays the end
        decision = MCTS.decide(lost, simulations(10_000), seed)
        assert (lost.move_name(decision.move), decision.value) == ("a3", -1)


@pytest.mark.parametrize("game", BUILT_IN_GAMES)
@pytest.mark.parametrize("agent", [UCT, MCTS], ids=["uct", "mcts"])
def test_a_timed_answer_repeats_from_its_seed_and_simulations(game, agent):
    here = a_decision(game)
    agent.decide(here, simulations(1))
    timed = agent.decide(here, Budget(seconds=0.01), seed=-5, candidate_count=9)
    again = agent.decide(here, simulations(timed.simulations), seed=-5, candidate_count=9)
    assert again._replace(stop_reason=None) == timed._replace(stop_reason=None)
    for candidate in timed.candidates:
        after = here
        for move in (candidate.move, *candidate.continuation):
            after = after.after(move)  # raises if illegal


def test_threads_and_processes_give_the_same_answer():
    def answer(seed):
        return repr(MCTS.decide(position("othello"), simulations(3000), seed, candidate_count=4))

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(answer, [1, 2] * 8))
    assert set(answers[::2]) == {answer(1)} != set(answers[1::2])
    program = (
        "from counterplay.agents import *; from counterplay.games import *;"
        "print(load_agent('mcts').decide(Position.parse(load_game('othello')),"
        " Budget(simulations=3000), 1, candidate_count=4))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == answer(1)


def test_uct_tries_every_move_once_and_proves_nothing():
    decision = UCT.decide(
        position("connect_four", "1 2 1 2 1 2"), simulations(7), candidate_count=7
    )
    assert [(each.visits, each.proven) for each in decision.candidates] == [(1, False)] * 7


@pytest.mark.parametrize(
    ("game", "moves"),
    [
        ("connect_four", "4 4"),
        ("othello", "d3 c3"),
        ("mancala", "c2 f2"),
        ("hex:size=5", "c3"),
        ("hex:size=6", "c3 a1"),
        ("hex:size=5,swap=true", ""),
    ],
)
def test_uct_playouts_are_uniform(game, moves):
    """The compiled shortcut against plain random games, by the mean result."""
    start = position(game, moves)
    fast, plain = (
        load_agent(f"uct:exploration=100,expand=1000000,playout={plies}")
        .decide(start, simulations(100_000), candidate_count=64)
        .candidates
        for plies in (10_000, 9_999)
    )
    means = [sum(c.value for c in side) / len(side) for side in (fast, plain)]
    assert means[0] == pytest.approx(means[1], abs=0.02)


def test_a_full_tree_stops_growing_and_search_goes_on():
    decision = load_agent("uct:memory=1").decide(position("connect_four"), simulations(300_000))
    assert (decision.simulations, decision.move) == (300_000, 3)


def test_a_search_reports_and_can_be_cancelled():
    reports, cancelled = [], threading.Event()

    def hear(decision):
        reports.append(decision.simulations)
        if len(reports) == 3:
            cancelled.set()

    watch = Watch(cancelled, hear, interval=0.005)
    decision = MCTS.decide(position("othello"), Budget(seconds=600), watch=watch)
    assert decision.stop_reason == StopReason.CANCELLED
    assert reports[0] < reports[1] < reports[2] <= decision.simulations


def test_no_time_still_gives_a_sound_move():
    decision = MCTS.decide(position("connect_four", "1 2 1 2 1"), Budget(seconds=0))
    assert (decision.move, decision.stop_reason) == (0, StopReason.TIME_LIMIT)


def test_random_is_uniform_and_seeded():
    agent, start = load_agent("random"), position("connect_four")
    moves = [agent.decide(start, seed=seed).move for seed in range(7000)]
    assert all(900 < moves.count(move) < 1100 for move in range(7))
    assert agent.decide(start, seed=3).move == moves[3]


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("mcts:simulation=5", "did you mean 'simulations'"),
        ("mcts:simulations=0", "at least 1"),
        ("mcts:exploration=nan", "finite number"),
        ("mcts:memory=0", "from 1 to"),
        ("uct:solve=maybe", "true or false"),
        ("uct:solve", "key=value"),
        ("random:seed=1", "no option"),
    ],
)
def test_a_bad_option_names_its_cause(spec, cause):
    with pytest.raises(InvalidInputError, match=cause):
        load_agent(spec)


@pytest.mark.parametrize("spec", ["gomoku:size=7,connect=4", "hex:size=5", "go:size=5"])
def test_the_move_is_the_same_however_many_candidates_are_asked_for(spec):
    rng, here = random.Random(spec), Position.parse(load_game(spec))
    while not here.is_over:
        for name, simulations in itertools.product(("uct", "mcts"), (1, 30, 400)):
            ask = partial(load_agent(name).decide, here, Budget(simulations=simulations))
            assert ask() == ask(candidate_count=100)._replace(candidates=())
        here = here.after(rng.choice(here.legal_moves))
