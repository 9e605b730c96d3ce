"""An agent in one file: it plays the move whose random playouts end best.

counterplay tournament connect_four examples/flat_monte_carlo.py random --games 20 --out runs/flat
"""

import itertools
import math
import random
import time

from counterplay.agents import Budget
from counterplay.games import CHANCE, OVER, Position


def choose_move(position: Position, budget: Budget, seed: int) -> int:
    ends = time.monotonic() + (math.inf if budget.seconds is None else budget.seconds)
    rng = random.Random(seed)
    results: dict[int, list[float]] = {move: [] for move in position.legal_moves}
    for move in itertools.islice(itertools.cycle(results), budget.simulations):
        results[move].append(play_out(position.after(move), rng)[position.seat])
        if time.monotonic() >= ends:
            break
    means = {move: sum(each) / len(each) for move, each in results.items() if each}
    return max(means, key=means.__getitem__)


def play_out(position: Position, rng: random.Random) -> list[float]:
    game, state = position.game, position.game.copy(position.state)
    for _ in range(game.move_limit):
        if (seat := game.to_move(state)) == OVER:
            break
        if seat == CHANCE:
            game.apply(state, game.draw_outcome(state, rng))
        else:
            game.apply(state, rng.choice(game.legal_moves(state)))
    return list(game.returns(state))
