"""Runs a tournament from its plan to its reports."""

import math
import tempfile
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

from counterplay.agents import Agent
from counterplay.cores import usable_cores
from counterplay.folders import require_unused, writing_to
from counterplay.games import Game, load_game
from counterplay.seeds import fresh_seed
from counterplay.specs import require_between
from counterplay.tournament import folder as storage
from counterplay.tournament.plan import Plan
from counterplay.tournament.planning import Tournament
from counterplay.tournament.record import GameRecord
from counterplay.tournament.referee import Referee
from counterplay.tournament.results import Results
from counterplay.tournament.tally import Tally
from counterplay.tournament.workers import Pool, dask_pool, local_pool, play_here, play_in_pool

_MOST_WORKERS = 1024
# Fitting ratings takes a core from the games, so it gets no more than this share of the time.
_REPORTING_SHARE = 0.01
_REPORTING_SECONDS = 0.5


class Progress(NamedTuple):
    played: int
    planned: int
    results: Results


def run_tournament(
    tournament: Tournament,
    out: str | Path | None = None,
    *,
    resume: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    gif: str | Path | None = None,
) -> Results:
    """Plays on all cores, or on the Dask cluster at `scheduler`. Without `out`, nothing is kept.

    `gif` is a file in which to save an animation of the first agent's best game.
    """
    workers = usable_cores() if workers is None else workers
    require_between("tournament", "workers", workers, 1, _MOST_WORKERS)
    with ExitStack() as stack:
        folder = Path(out or stack.enter_context(tempfile.TemporaryDirectory()))
        if gif is not None:
            from counterplay.tournament.report import animation  # slow to import

            animation.require_gif_path(Path(gif), folder)
        if resume and storage.has_plan(folder):
            seed = storage.read_plan(folder).seed
        else:
            require_unused(folder, storage.PLAN_FILE)
            seed = fresh_seed()
        pool = None
        if workers > 1 and not scheduler:
            workers = min(workers, _rough_game_count(tournament))
            pool = stack.enter_context(local_pool(workers, tournament.game))
        game = load_game(tournament.game)
        seed = seed if tournament.seed is None else tournament.seed
        plan, agents = stack.enter_context(tournament.entered(game, seed))
        if scheduler:
            pool = stack.enter_context(dask_pool(scheduler))
        games_file = stack.enter_context(storage.writing(folder, plan, resume))
        tally, played = _recount(folder, plan)
        stack.callback(tally.close)
        if out:
            stack.callback(_write_reports, folder, game, tally)  # after Ctrl-C too
        unplayed = (number for number in range(plan.game_count) if not tally.has(number))
        report_at = 0.0
        batches = stack.enter_context(closing(_play(pool, plan, game, agents, unplayed)))
        for records in () if tally.is_complete else batches:
            storage.append_games(games_file, records)
            played += len(records)
            for record in records:
                tally.add(record)
            if tally.is_complete:
                break
            if on_progress and (began := time.monotonic()) >= report_at:
                on_progress(Progress(played, plan.game_count, tally.results()))
                cost = time.monotonic() - began
                report_at = began + max(_REPORTING_SECONDS, cost / _REPORTING_SHARE)
        if gif is not None:
            best = animation.best_game(storage.read_games(folder), plan.entrants[0].name)
            animation.write_gif(gif, game, best)
        return tally.results()


def _rough_game_count(tournament: Tournament) -> int:
    """Workers start before there is a plan to tell."""
    entrants = len(tournament.agents)
    return max(1, tournament.games * max(entrants, math.comb(entrants, 2)))


def _play(
    pool: Pool | None, plan: Plan, game: Game[Any], agents: list[Agent], numbers: Iterable[int]
) -> Generator[list[GameRecord], None, None]:
    if pool is None:
        yield from play_here(Referee(plan, game, agents), numbers)
        return
    for agent in agents:
        agent.close()  # each worker starts its own
    yield from play_in_pool(pool, plan, agents, numbers)


def read_results(folder: str | Path) -> Results:
    """The results of the games stored in a tournament's folder, finished or not."""
    with closing(_recount(Path(folder), storage.read_plan(Path(folder)))[0]) as tally:
        return tally.results()


def _recount(folder: Path, plan: Plan) -> tuple[Tally, int]:
    tally, played = Tally(plan), 0
    for record in storage.read_games(folder):
        tally.add(record)
        played += 1
    return tally, played


def _write_reports(folder: Path, game: Game[Any], tally: Tally) -> None:
    from counterplay.tournament.report import write_csv, write_html  # workers have no use for it

    results = tally.results()
    with writing_to(folder):
        (folder / "results.json").write_text(results.to_json() + "\n")
        write_csv(folder / "standings.csv", results)
        write_html(folder / "report.html", results, game, storage.read_games(folder))
