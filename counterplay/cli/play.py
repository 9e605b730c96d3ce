"""`counterplay play`"""

from contextlib import closing

import click

from counterplay.cli import options
from counterplay.cli.output import getting_ready
from counterplay.seeds import fresh_seed


@click.command()
@click.argument("game_spec", metavar="GAME")
@options.agent_option
@options.level_option
@click.option(
    "--seat",
    "seats",
    type=click.IntRange(min=0),
    metavar="N",
    multiple=True,
    default=[0],
    help="Your seat, counted from zero. Repeat it to take several.",
)
@options.setup_option
@options.time_option
@options.simulations_option
@options.seed_option
@options.device_option
def play(
    game_spec: str,
    agent: str,
    level: str,
    seats: tuple[int, ...],
    setup: str,
    seconds: float | None,
    simulations: int | None,
    seed: int | None,
    device: str,
) -> None:
    """Play GAME in the terminal. An agent takes the other seats."""
    from counterplay.agents import Budget, at_level, load_agent
    from counterplay.agents.warmup import warm_up
    from counterplay.cli.terminal_game import TerminalGame
    from counterplay.games import Position, load_game
    from counterplay.games.adapters import varied_setup
    from counterplay.protocol import DEFAULT_AGENT

    game = load_game(game_spec)
    if max(seats) >= game.seat_count:
        raise click.BadParameter(
            f"{game.name} has seats 0 to {game.seat_count - 1}, not {max(seats)}",
            param_hint="'--seat'",
        )
    seed = fresh_seed() if seed is None else seed
    start = Position.parse(game, setup=setup or varied_setup(game, seed))
    with closing(load_agent(agent, device)) as loaded:
        opponent = at_level(loaded, level) if level else loaded
        if len(set(seats)) < game.seat_count:
            opponent.check_game(game)
            with getting_ready():
                warm_up([game], [opponent])
        adviser = load_agent(DEFAULT_AGENT, device)
        TerminalGame([start], seats, opponent, adviser, Budget(seconds, simulations), seed).run()
