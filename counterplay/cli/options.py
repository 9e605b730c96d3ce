"""Options that several commands share."""

import re

import click

from counterplay.errors import quote
from counterplay.protocol import DEFAULT_AGENT

_UNIT_SECONDS = {"ms": 0.001, "s": 1.0, "m": 60.0, "h": 3600.0}
_DURATION = re.compile(r"(\d{1,6}(?:\.\d*)?|\.\d+)\s*(ms|s|m|h)")


def parse_duration(text: str) -> float:
    """Seconds. The unit is required, since a bare 100 could mean either of two."""
    match = _DURATION.fullmatch(text.strip().lower())
    if not match:
        raise click.BadParameter(f"{quote(text)} is not a time such as 100ms, 2.5s, 5m or 1h")
    return float(match[1]) * _UNIT_SECONDS[match[2]]


DURATION = click.types.convert_type(parse_duration)

agent_option = click.option(
    "--agent",
    metavar="SPEC",
    default=DEFAULT_AGENT,
    help="An agent and its options, such as mcts:simulations=800.",
)
time_option = click.option(
    "--time",
    "seconds",
    type=DURATION,
    metavar="TIME",
    help="Time for a move, such as 100ms or 2s.  [default: the agent's own]",
)
simulations_option = click.option(
    "--simulations", type=click.IntRange(min=1), metavar="N", help="Simulations for a move."
)
seed_option = click.option(
    "--seed", type=int, metavar="N", help="With --simulations, makes the result repeatable."
)
setup_option = click.option(
    "--setup", metavar="SNAPSHOT", default="", help="Start here, such as 'x.o/.x./... o'."
)
server_option = click.option("--server", metavar="HOST:PORT", help="Ask a running server.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
