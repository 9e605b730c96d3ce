"""A tournament's results in the terminal."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Group, RenderableType
from rich.live import Live
from rich.table import Column, Table
from rich.text import Text

from counterplay.cli.output import console
from counterplay.tournament import Pairing, Progress, Results, Standing

_LOG_SECONDS = 10
_MOST_PAIRINGS_SHOWN = 10


@contextmanager
def live_standings() -> Iterator[Callable[[Progress], None]]:
    """A table that redraws itself on a terminal, and a line now and then in a log."""
    screen = console(stderr=True)
    bar = bars.Progress(bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn())
    task, logged = bar.add_task("", total=None), time.monotonic()

    def show(progress: Progress) -> None:
        nonlocal logged
        if screen.is_terminal:
            bar.update(task, completed=progress.played, total=progress.planned)
            live.update(Group(summary(progress.results), bar), refresh=True)
        elif time.monotonic() - logged >= _LOG_SECONDS:
            screen.print(f"{progress.played:,} of {progress.planned:,} games")
            logged = time.monotonic()

    with Live(Text("Getting ready"), console=screen, auto_refresh=False, transient=True) as live:
        yield show


def summary(results: Results) -> RenderableType:
    games, distinct = results.games, results.distinct_games
    lines = [f"{results.game}: {games:,} games, {distinct:,} distinct, seed {results.seed}"]
    if distinct < 0.8 * games:
        lines.append("Many games are repeats, so the intervals speak for these few lines only.")
    lines += [
        f"{each.agent} against {each.opponent}: "
        f"{each.score:.1%} ({_record(each)}), Elo {_elo(each)}"
        for each in results.pairings
        if len(results.pairings) <= _MOST_PAIRINGS_SHOWN
    ]
    if test := results.sprt:
        verdict = (
            f"{getattr(test, test.accepted):g} Elo is accepted" if test.accepted else "undecided"
        )
        lines.append(
            f"SPRT [{test.elo0:g}, {test.elo1:g}]: {verdict}; "
            f"LLR {test.llr:.2f} ({test.lower:.2f} to {test.upper:.2f})"
        )
    return Group(_table(results), *map(Text, lines))


def _table(results: Results) -> Table:
    columns: dict[str, Callable[[Standing], str]] = {
        "games": lambda each: f"{each.games:,}",
        "score": lambda each: f"{each.score:.1%}",
        "Elo (95%)": _elo,
        "W-D-L": _record,
    }
    if results.scored_in_points:
        columns["return (95%)"] = _mean_return
    if any(each.forfeits for each in results.standings):
        columns["forfeits"] = lambda each: f"{each.forfeits:,}"
    numbers = (Column(heading, justify="right", overflow="fold") for heading in columns)
    table = Table(Column("agent", overflow="fold"), *numbers, box=None, pad_edge=False)
    for each in results.standings:
        table.add_row(Text(each.agent), *(cell(each) for cell in columns.values()))
    return table


def _record(each: Standing | Pairing) -> str:
    return f"{each.wins}-{each.draws}-{each.losses}"


def _interval(middle: float, low: float | None, high: float | None, style: str) -> str:
    bounds = (
        "-inf" if low is None else f"{low:{style}}",
        "inf" if high is None else f"{high:{style}}",
    )
    return f"{middle:{style}} ({bounds[0]} to {bounds[1]})"


def _elo(each: Standing | Pairing) -> str:
    return _interval(each.elo, each.elo_low, each.elo_high, "z.0f")


def _mean_return(each: Standing) -> str:
    if each.mean_return is None:
        return "-"
    style = "z,.0f" if abs(each.mean_return) >= 1000 else "z.2f"
    return _interval(each.mean_return, each.return_low, each.return_high, style)
