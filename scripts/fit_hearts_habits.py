"""Learns the tables of Hearts' playouts by self-play, and writes them into the package.

Each hand is played up to one decision. Every legal card is then played out from there, and the
tables move along the gradient of the softmax policy's return.
"""

import textwrap

import click
import numba
import numpy as np

from counterplay.games import OVER, load_game
from counterplay.games.hearts import habits, knowledge, rules
from counterplay.games.hearts.habits import TABLES, UNIT, entries_for, scene_of, worth
from counterplay.jit import Floats, Ints
from counterplay.jit.pointers import lighten
from counterplay.jit.rng import random_below

ROUND = 20_000  # hands between updates
# Points that a unit of entropy is worth. Without it the policy would harden before it is good.
ENTROPY = 0.04
FIRST_RATE, LAST_RATE = 0.1, 0.005


@numba.njit
def play_on(config: Ints, state: Ints, rng: Ints, until: int) -> None:
    config, state, rng = lighten(config), lighten(state), lighten(rng)
    while state[rules.DEALT] < 52:
        rules.apply(config, state, rules.random_move(config, state, rng))
    while state[rules.TURN] != OVER and state[rules.PLAYS] < until:
        rules.apply(config, state, knowledge.informed_move(config, state, rng))


@numba.njit
def add_gradient(config: Ints, start: Ints, rng: Ints, gradient: Floats) -> None:
    cards, paid, trial = np.empty(52, np.int64), np.empty(4), start.copy()
    results, logits = np.empty(13), np.empty(13)
    for _ in range(ROUND // 2):
        state, first = start.copy(), start[rules.PLAYS]
        play_on(config, state, rng, first + random_below(rng, 48 - first))
        seat, count, luck = state[rules.TURN], rules.legal_moves(config, state, cards), rng.copy()
        if count == 1:
            continue
        scene = scene_of(state, seat)
        for index in range(count):
            trial[:], rng[:] = state, luck
            rules.apply(config, trial, cards[index])
            play_on(config, trial, rng, 52)
            rules.returns(config, trial, paid)
            logits[index] = worth(config, state, scene, cards[index]) / UNIT
            results[index] = paid[seat] - ENTROPY * logits[index]
        odds = np.exp(logits[:count] - logits[:count].max())
        odds /= odds.sum()
        expected = (odds * results[:count]).sum()
        for index in range(count):
            for entry in entries_for(state, scene, cards[index]):
                gradient[entry] += odds[index] * (results[index] - expected)


@click.command(help=__doc__)
@click.option("--rounds", default=1000, show_default=True)
def main(rounds: int) -> None:
    games = [load_game(f"hearts:pass={direction}") for direction in ("left", "none")]
    weights, squares, rng = np.zeros(habits.SIZE), np.zeros(habits.SIZE), np.array([1])
    for done, rate in enumerate(np.geomspace(FIRST_RATE, LAST_RATE, rounds), 1):
        gradient, tables = np.zeros(habits.SIZE), np.rint(weights * UNIT).astype(np.int64)
        for game in games:
            add_gradient(np.append(game.config[:TABLES], tables), game.start(), rng, gradient)
        squares += (gradient**2 - squares) / min(done, 50)  # RMSProp
        weights += rate * gradient / np.sqrt(squares + 1)
    habits.FILE.write_text(textwrap.fill(" ".join(map(str, tables)), 100) + "\n", encoding="ascii")


if __name__ == "__main__":
    main()
