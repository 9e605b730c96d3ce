"""`counterplay review`"""

from collections import Counter
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

from counterplay.cli import options
from counterplay.cli.output import format_value, getting_ready, print_json, print_table
from counterplay.seeds import fresh_seed

if TYPE_CHECKING:
    from counterplay.agents.review import Review
    from counterplay.games import Game


@click.command()
@click.argument("game_spec", metavar="GAME")
@click.argument("moves", nargs=-1, required=True)
@options.setup_option
@options.agent_option
@options.time_option
@options.simulations_option
@options.seed_option
@options.device_option
@options.json_option
def review(
    game_spec: str,
    moves: tuple[str, ...],
    setup: str,
    agent: str,
    seconds: float | None,
    simulations: int | None,
    seed: int | None,
    device: str,
    as_json: bool,
) -> None:
    """Mark the mistakes among MOVES, played in GAME. They include chance's, such as a deal."""
    from counterplay.agents import Budget, load_agent
    from counterplay.agents.review import review_game
    from counterplay.games import load_game

    game = load_game(game_spec)
    with (
        closing(load_agent(agent, device)) as judge,
        getting_ready() as status,
    ):
        result = review_game(
            game,
            moves,
            judge,
            Budget(seconds, simulations),
            fresh_seed() if seed is None else seed,
            setup=setup,
            progress=lambda done, total: status.update(f"Reviewed {done} of {total} moves"),
        )
    if as_json:
        print_json(result)
    else:
        _print_review(game, result)


def _print_review(game: "Game[Any]", result: "Review") -> None:
    from counterplay.agents.review.verdicts import FAULTS

    print_table(
        ("number", "seat", "move", "before", "after", "better", "grade"),
        (
            (
                str(each.number),
                game.seat_name(each.seat),
                each.move,
                format_value(each.before),
                format_value(each.after),
                each.better or "",
                f"{each.grade}{', proved' if each.proved else ''}",
            )
            for each in result.moves
        ),
    )
    click.echo()
    counts = Counter((each.seat, each.grade) for each in result.moves)
    print_table(
        ("seat", *FAULTS),
        (
            (game.seat_name(seat), *(str(counts[seat, fault]) for fault in FAULTS))
            for seat in range(game.seat_count)
        ),
    )
    click.echo(f"reviewed by {result.agent}, seed {result.seed}", err=True)
