"""`counterplay train`"""

from pathlib import Path
from typing import Any

import click

from counterplay.cli import options

_INTERRUPTED_STATUS = 130


@click.command()
@click.argument("game")
@click.option(
    "--algo",
    "algorithm",
    metavar="ALGO",
    help="Such as dqn, ppo, q-learning, expert-iteration or cfr.  [required]",
)
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="A new folder.")
@click.option(
    "--time",
    "seconds",
    type=options.DURATION,
    metavar="TIME",
    help="Stop after this long in all.  [default: 1m, or until the algorithm finishes]",
)
@click.option("--steps", type=int, metavar="N", help="Stop after this many steps in all.")
@click.option(
    "--seed",
    type=int,
    metavar="N",
    help="With --steps, makes the run repeatable. A network also needs --set threads=1.",
)
@click.option("--config", metavar="FILE.toml", help="Read settings from this file.")
@click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="A setting, which overrides the file's. May be repeated.",
)
@click.option("--list-settings", is_flag=True, help="Print the settings as TOML, and do not train.")
@click.option("--resume", is_flag=True, help="Continue the run in --out.")
@options.device_option
@options.json_option
def train(assignments: tuple[str, ...], list_settings: bool, as_json: bool, **given: Any) -> None:
    """Train an agent for GAME, and print the path by which to play it."""
    if not given["algorithm"]:
        from counterplay.training.algorithms import ALGORITHMS

        raise click.UsageError(f"Missing option '--algo'. Choose from {', '.join(ALGORITHMS)}.")
    if not (given["out"] or list_settings):
        raise click.UsageError("Missing option '--out'.")
    from counterplay import training
    from counterplay.cli.training_display import live_progress, print_result, print_settings
    from counterplay.training.settings import parse_assignments

    settings = parse_assignments(assignments)
    if list_settings:
        print_settings(given["game"], given["algorithm"], given["config"], settings, as_json)
        return
    try:
        with live_progress() as show:
            result = training.train(**given, settings=settings, on_progress=show)
    except training.Dismissed:
        return
    except training.Interrupted as stopped:
        print_result(stopped.result, as_json)
        raise click.exceptions.Exit(_INTERRUPTED_STATUS) from None
    except training.DivergedRunError as error:
        print_result(error.result, as_json)
        raise
    print_result(result, as_json)
