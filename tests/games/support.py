"""Random games, and exact values to check search against."""

import random

from counterplay.games import CHANCE, Position, load_game


def position(spec, moves="", setup=""):
    return Position.parse(load_game(spec), moves.split(), setup)


def random_game(game, seed):
    """Every position of a game of uniform moves, the last one included."""
    rng, here = random.Random(seed), Position.parse(game)
    yield here
    while not here.is_over and len(here.moves) < game.move_limit:
        is_chance = here.seat == CHANCE
        move = game.draw_outcome(here.state, rng) if is_chance else rng.choice(here.legal_moves)
        here = here.after(move)
        yield here


def solve(here, solved):
    """Seat 0's exact return in a two-seat game. Leaves every position met in `solved`."""
    if here.snapshot not in solved:
        values = [solve(here.after(move), solved) for move in here.legal_moves]
        value = here.returns[0] if here.is_over else (max, min)[here.seat](values)
        solved[here.snapshot] = (here, value)
    return solved[here.snapshot][1]


def wins_at_once(here, move):
    after = here.after(move)
    return after.is_over and after.returns[here.seat] == 1


def loses_at_once(here, move):
    """True if the move loses, or lets the other seat win with its reply."""
    after = here.after(move)
    if after.is_over:
        return after.returns[here.seat] == -1
    return after.seat != here.seat and any(wins_at_once(after, each) for each in after.legal_moves)
