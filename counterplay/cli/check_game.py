"""`counterplay check-game`"""

import faulthandler
import shlex
import textwrap
from typing import TYPE_CHECKING

import click

from counterplay.cli.options import DURATION, json_option
from counterplay.cli.output import print_json

if TYPE_CHECKING:
    from counterplay.games.checker import Finding, Report

_MOVES_SHOWN = 200
_LAST_RESORT_SECONDS = 30


@click.command()
@click.argument("game_spec", metavar="GAME")
@click.option(
    "--time", "seconds", type=DURATION, metavar="TIME", default="5s", help="Look for this long."
)
@click.option(
    "--games", type=click.IntRange(min=1), metavar="N", default=500, help="Or for this many games."
)
@click.option("--seed", type=int, metavar="N", default=0, help="Another seed plays other games.")
@json_option
def check_game(game_spec: str, seconds: float, games: int, seed: int, as_json: bool) -> None:
    """Look for faults in the rules of GAME, and print the moves that reproduce each."""
    from counterplay.games import checker, load_game

    game = load_game(game_spec)
    # An endless loop in compiled rules keeps the GIL, so no Python code could report it.
    faulthandler.dump_traceback_later(3 * seconds + _LAST_RESORT_SECONDS, exit=True, file=2)
    try:
        report = checker.check_game(game, seconds=seconds, games=games, seed=seed)
    finally:
        faulthandler.cancel_dump_traceback_later()
    if as_json:
        print_json(report)
    else:
        _print_report(report)
    click.get_current_context().exit(1 if report.findings else 0)


def _print_report(report: "Report") -> None:
    for finding in report.findings:
        click.echo(f"{finding.kind}: {finding.message}\n  moves: {_line(finding)}")
        click.echo(textwrap.indent(finding.traceback, "  "))
    count = len(report.findings)
    click.echo(
        f"{report.game}: {count or 'no'} fault{'s' * (count != 1)} found. Games played: "
        f"{report.games:,} ({report.finished:,} to the end, {report.moves:,} moves)."
    )


def _line(finding: "Finding") -> str:
    hidden = len(finding.moves) - _MOVES_SHOWN
    more = f" ... and {hidden:,} more, which --json lists" if hidden > 0 else ""
    return (shlex.join(finding.moves[:_MOVES_SHOWN]) or "none; it shows at the start") + more
