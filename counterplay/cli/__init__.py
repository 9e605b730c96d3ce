"""The `counterplay` command. Each subcommand imports what it needs when it runs, not before."""

import atexit
import gc
import sys
from typing import Any

import click

from counterplay.agents.agent import AgentFailedError
from counterplay.cli.check_game import check_game
from counterplay.cli.exploitability import exploitability
from counterplay.cli.export import export
from counterplay.cli.games import games
from counterplay.cli.gtp import gtp
from counterplay.cli.move import move
from counterplay.cli.play import play
from counterplay.cli.review import review
from counterplay.cli.serve import serve
from counterplay.cli.tournament import evaluate, tournament
from counterplay.cli.train import train
from counterplay.errors import CounterplayError


class _OneLineErrors(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CounterplayError as error:
            raise click.ClickException(error.message) from None
        except AgentFailedError as error:
            raise click.ClickException(f"the agent gave no move: {error}") from None
        except click.UsageError as error:
            # Without its context, click prints no usage text before it.
            raise click.UsageError(error.format_message()) from None
        except (SystemExit, EOFError) as error:
            # Only a user's code raises these, and click would end without saying where.
            raise RuntimeError(f"the code above raised {error!r}") from error


@click.group(
    cls=_OneLineErrors,
    commands=[
        check_game,
        evaluate,
        exploitability,
        export,
        games,
        gtp,
        move,
        play,
        review,
        serve,
        tournament,
        train,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="counterplay")
def main() -> None:
    """Game-playing agents, and a server that hosts them."""
    # Numba and Torch make a million lasting objects, which each collection would walk again.
    gc.set_threshold(10_000)
    atexit.register(_skip_the_last_collection)


def _skip_the_last_collection() -> None:
    if "ale_py" not in sys.modules:  # which reports each emulator that was not collected
        gc.freeze()
