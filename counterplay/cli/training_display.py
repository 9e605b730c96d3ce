"""A training run in the terminal."""

import json
import textwrap
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click
from rich.console import Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from counterplay.cli.output import console, print_json
from counterplay.games import load_game
from counterplay.training import Progress, Result
from counterplay.training.settings import bounds_of, fields_of, gather, with_defaults

_LOG_SECONDS = 10
_ADVICE = {
    "interrupted": "Stopped and saved. Add --resume to continue.",
    "already_done": (
        "Nothing to do: the run has finished, or has already reached its limit. "
        "--time and --steps are totals, and count what is done."
    ),
}


@contextmanager
def live_progress() -> Iterator[Callable[[Progress], None]]:
    """Figures that redraw themselves on a terminal, and a line now and then in a log."""
    screen, logged = console(stderr=True), time.monotonic()

    def show(progress: Progress) -> None:
        nonlocal logged
        if screen.is_terminal:
            share = progress.share_done
            bar = ProgressBar(None if share is None else 1, share or 0, width=40)
            live.update(Group(*map(Text, _lines(progress)), bar), refresh=True)
        elif time.monotonic() - logged >= _LOG_SECONDS:
            click.echo("; ".join(_lines(progress)), err=True)
            logged = time.monotonic()

    with Live(Text("Getting ready"), console=screen, auto_refresh=False, transient=True) as live:
        yield show


def print_result(result: Result, as_json: bool) -> None:
    if result.stop in _ADVICE:
        click.echo(_ADVICE[result.stop], err=True)
    if as_json:
        print_json(vars(result) | {"path": str(result.path)})
    else:
        first, *rest = _lines(result)
        click.echo("\n".join([f"{first}, seed {result.seed}", *rest, str(result.path)]))


def print_settings(
    game: str, algorithm: str, file: str | None, overrides: Mapping[str, Any], as_json: bool
) -> None:
    """What a run would use, in a form that `--config` reads."""
    values = with_defaults(load_game(game), algorithm, gather(algorithm, file, overrides)).values()
    listed = {
        name: {"value": values[name], "description": field.description, "bounds": bounds_of(field)}
        for name, field in fields_of(algorithm).items()
    }
    if as_json:
        print_json(listed)
        return
    for name, each in listed.items():
        bounds = each["bounds"] and f"{each['bounds'].capitalize()}."
        about = f"{each['description'] or name} {bounds}"
        click.echo(textwrap.fill(about, 100, initial_indent="# ", subsequent_indent="# "))
        written = json.dumps(each["value"], ensure_ascii=False)
        click.echo(f"# {name} is unset\n" if each["value"] is None else f"{name} = {written}\n")


def _lines(progress: Progress) -> list[str]:
    lines = [
        f"{progress.steps:,} {progress.step_name} in {progress.seconds:,.1f} s "
        f"({progress.steps_per_second:,.0f} a second)"
    ]
    for heading, figures in (("training", progress.metrics), ("evaluation", progress.evaluation)):
        if figures:
            lines.append(f"{heading}: {', '.join(map(_figure, figures, figures.values()))}")
    return lines


def _figure(name: str, value: float) -> str:
    number = f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:z.4g}"
    return f"{name.replace('/', ' against ', 1)} {number}"
