"""How commands print. Results go to stdout, and progress to stderr."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.console import Console
    from rich.status import Status


def console(*, stderr: bool = False) -> "Console":
    """Prints text as it is: nothing in it is read as markup."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def getting_ready() -> "Status":
    return console(stderr=True).status("Getting ready")


def print_json(result: object) -> None:
    click.echo(json.dumps(result, default=asdict, indent=2))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.table import Table

    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    console().print(table)


def format_value(value: float | None, proven: bool = False) -> str:
    return "-" if value is None else f"{value:+z.2f}{' proven' if proven else ''}"
