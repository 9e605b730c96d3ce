from pathlib import Path
from typing import Any

import click

from benchmarks import (
    accuracy,
    cards,
    control,
    guides,
    heuristics,
    levels,
    networks,
    plain_python,
    serving,
    speed,
    strength,
    tournaments,
    training,
)
from benchmarks.load import batches, echo, pressure, soak
from benchmarks.survey import adapters, commands, games, learning, python_games
from benchmarks.survey import serving as survey_serving
from benchmarks.survey import tournaments as survey_tournaments


def _given(option: str) -> Any:
    return click.get_current_context().params[option]


SECTIONS = {
    "speed": lambda games, _: speed.simulation_rates(games),
    "plain-python": lambda *_: plain_python.simulation_rates(),
    "workers": lambda *_: speed.worker_scaling(),
    "latency": lambda *_: serving.latency(),
    "echo": lambda *_: echo.against_echo(),
    "batches": lambda *_: batches.network_moves(),
    "crowd": lambda *_: pressure.crowd(),
    "overload": lambda *_: pressure.overload(),
    "soak": lambda *_: soak.soak(_given("requests")),
    "startup": lambda *_: serving.startup(),
    "tournament": lambda *_: tournaments.runner_costs(),
    "survey-games": lambda *_: games.gaps(),
    "survey-commands": lambda *_: commands.short_commands(),
    "survey-serving": lambda *_: survey_serving.gaps(),
    "survey-python-games": lambda *_: python_games.gaps(),
    "survey-adapters": lambda *_: adapters.gaps(),
    "survey-tournaments": lambda *_: survey_tournaments.gaps(),
    "survey-learning": lambda *_: learning.learners(),
    "planning": lambda *_: training.planning_grids(),
    "control": lambda *_: control.control_returns(),
    "accuracy": lambda _, folder: accuracy.mistakes(folder),
    "strength": lambda games, _: strength.against_openspiel(games),
    "heuristics": lambda games, _: heuristics.worth(games),
    "levels": lambda *_: levels.ladder(_given("games"), _given("expert_games")),
    "gnugo": lambda *_: strength.against_gnu_go(),
    "2048": lambda *_: strength.tile_2048(),
    "hearts-speed": lambda *_: cards.hearts_rates(),
    "hearts": lambda *_: cards.hearts_against_openspiel(),
    "tracking": lambda *_: cards.hearts_tracking(),
    "cfr": lambda *_: cards.cfr_race(),
    "tabular": lambda *_: training.tabular_race(),
    "n-tuples": lambda *_: training.n_tuples_2048(),
    "cartpole": lambda *_: control.cartpole_race(),
    "self-play": lambda *_: networks.connect_four(_given("runs")),
    "pettingzoo": lambda *_: networks.pettingzoo(_given("runs")),
    "atari-speed": lambda *_: networks.atari_rate(),
    "pong": lambda *_: networks.pong(_given("runs")),
    "pong-duel": lambda *_: networks.two_player_pong(_given("runs")),
    "network-calls": lambda *_: guides.call_costs(),
    "guide": lambda *_: guides.dqn_as_a_guide(_given("runs")),
    "best-accuracy": lambda _, folder: accuracy.guided_mistakes(folder),
    "expert-accuracy": lambda _, folder: accuracy.guided_mistakes(folder, _given("runs")),
    "shipped": lambda games, _: guides.against_mcts(games),
    "shipped-hearts": lambda *_: guides.hearts(),
    "best-openspiel": lambda games, _: guides.against_openspiel(games),
    "best-engines": lambda *_: guides.against_engines(),
}


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option("--game", "games", multiple=True, type=click.Choice((*strength.DUELS, "hearts")))
@click.option(
    "--expert-games",
    type=click.IntRange(min=0),
    default=0,
    help="For levels: games of expert against hard. Without it, those with a network play none.",
)
@click.option(
    "--connect4",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of Pascal Pons' Connect Four test sets, with a score for each column.",
)
@click.option(
    "--runs",
    type=click.Path(file_okay=False, path_type=Path),
    default="runs/benchmarks",
    help="Where trained networks are kept. One that is there already is not trained again.",
)
@click.option(
    "--requests", type=click.IntRange(min=100), default=soak.REQUESTS, help="How many soak makes."
)
def main(
    sections: tuple[str, ...], games: tuple[str, ...], connect4: Path | None, **_: object
) -> None:
    """Runs the named SECTIONS, or all of them. Keep the machine otherwise idle."""
    duels = [game for game in strength.DUELS if game in games or not games]
    for section in sections or SECTIONS:
        click.echo(f"\n## {section}\n")
        for line in SECTIONS[section](duels, connect4):
            click.echo(line)


if __name__ == "__main__":
    main()
