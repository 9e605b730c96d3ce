"""The built-in games and the search, through Python and the `move` command."""

import random
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import pyspiel

from benchmarks.harness import COUNTERPLAY, on_cores
from benchmarks.peers import openspiel_state
from benchmarks.survey.gaps import Gap, table, timed
from counterplay.agents import Budget, load_agent
from counterplay.agents.outside import openspiel_child
from counterplay.agents.outside.openspiel import IsmctsSettings, MctsSettings, openspiel_name
from counterplay.agents.search.kernel import simulate
from counterplay.agents.search.plan import Plan
from counterplay.agents.search.tree import NO_LEAVES, borrow_arena
from counterplay.games import CHANCE, Position, load_game
from counterplay.games.cards import View


def gaps() -> Iterator[str]:
    with on_cores(1):
        yield from table(_gaps())


def _gaps() -> Iterator[Gap]:
    for spec, plies in (("go", 30), ("go:size=19", 300), ("hex:size=19", 200)):
        yield _reading(spec, plies)
    for spec, plies in (("go:size=19", 300), ("hex:size=19", 200), ("gomoku:size=19", 30)):
        yield _beside_openspiel(spec, plies, 1000)
    for simulations in (100, 1000):
        yield _late_hearts(simulations)
    for spec, plies in (("connect_four", 4), ("go:size=19", 300)):
        for simulations in (100, 1000):
            yield _beside_the_kernel(spec, plies, simulations)
    short, long = (partial(_played, f"bandit:pulls={n}", 2 * n - 2) for n in (500, 5000))
    yield Gap("10,000 plies by `Position.after`", timed(long), "10 x 1,000", 10 * timed(short))
    libraries = timed(partial(_run, sys.executable, "-c", "import numba, grpc"), 3)
    for game in ("othello", "connect_four"):
        seconds = timed(partial(_run, *COUNTERPLAY, "move", game, "--simulations=100"), 3)
        yield Gap(f"`counterplay move {game}`", seconds, "`import numba, grpc`", libraries)


def _run(*command: str) -> None:
    subprocess.run(command, check=True, capture_output=True)


def _played(spec: str, plies: int) -> Position:
    """After random moves, with a choice to make."""
    rng = random.Random(spec)
    while True:
        here = Position.parse(load_game(spec))
        while not here.is_over:
            if here.ply >= plies and here.seat != CHANCE and len(here.legal_moves) > 1:
                return here
            here = here.after(rng.choice(here.legal_moves))


def _reading(spec: str, plies: int) -> Gap:
    """The peer is given action numbers, and does not check them."""
    here = _played(spec, plies)
    theirs = pyspiel.load_game(openspiel_name(here.game))

    def replay() -> None:
        state = theirs.new_initial_state()
        for move in here.moves:
            state.apply_action(move)

    ours = timed(partial(Position.parse, here.game, here.history()), 99)
    return Gap(f"Read {plies} moves of `{spec}`", ours, "OpenSpiel", timed(replay, 99))


def _beside_openspiel(spec: str, plies: int, simulations: int) -> Gap:
    here, agent = _played(spec, plies), load_agent(f"uct:simulations={simulations}")
    history, state = here.history(), openspiel_state(spec, here.moves)
    search = partial(openspiel_child.mcts_search, state, MctsSettings(), 0, simulations=simulations)
    ours = timed(lambda: agent.decide(Position.parse(here.game, history)))
    job = f"`uct`, {simulations:,} simulations after {plies} moves of `{spec}`"
    return Gap(job, ours, "OpenSpiel", timed(search, 3))


def _late_hearts(simulations: int) -> Gap:
    here, agent = _played("hearts:pass=none", 88), load_agent(f"mcts:simulations={simulations}")
    view = View.of(here, here.seat)
    sent = view.game, view.seat, view.snapshot, [str(event) for event in view.sight.events]
    state, settings = openspiel_child.openspiel_state(view), IsmctsSettings()
    search = partial(openspiel_child.ismcts_move, state, settings, 0, simulations=simulations)
    job = f"`mcts`, {simulations:,} simulations from the text of a Hearts view, trick 10"
    return Gap(job, timed(lambda: agent.decide(View.read(*sent)), 21), "OpenSpiel", timed(search))


def _beside_the_kernel(spec: str, plies: int, simulations: int) -> Gap:
    here, agent = _played(spec, plies), load_agent("mcts")
    plan = Plan.of(here.game, True, {})
    with (
        borrow_arena(plan.settings.memory) as arena,
        plan.begin(here, 0, arena, NO_LEAVES) as search,
    ):
        fresh, luck = search.tally.copy(), search.link.rng.copy()

        def alone() -> None:
            search.tally[:], search.link.rng[:], arena.stamp = fresh, luck, arena.stamp + 1
            simulate(search._replace(stamp=arena.stamp), simulations, False)

        kernel = timed(alone, 21)
    ours = timed(partial(agent.decide, here, Budget(simulations=simulations)), 21)
    return Gap(f"`mcts`, {simulations:,} simulations in `{spec}`", ours, "The kernel", kernel)
