from pathlib import Path

import click

from benchmarks import accuracy, serving, speed
from benchmarks.peers import OPENSPIEL_GAMES

SECTIONS = ("speed", "workers", "latency", "startup", "accuracy")


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
@click.option("--game", "games", multiple=True, type=click.Choice(list(OPENSPIEL_GAMES)))
@click.option(
    "--connect4",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of Pascal Pons' Connect Four test sets, with a score for each column.",
)
def main(sections: tuple[str, ...], games: tuple[str, ...], connect4: Path | None) -> None:
    """Runs the named SECTIONS, or all of them. Keep the machine otherwise idle."""
    runs = {
        "speed": lambda: speed.simulation_rates(games or OPENSPIEL_GAMES),
        "workers": speed.worker_scaling,
        "latency": serving.latency,
        "startup": serving.startup,
        "accuracy": lambda: accuracy.mistakes(connect4),
    }
    for section in sections or SECTIONS:
        click.echo(f"\n## {section}\n")
        for line in runs[section]():
            click.echo(line)


if __name__ == "__main__":
    main()
