"""Slot machines. A pull pays 1 or 0, with odds that the player must learn and that may drift."""

import math
import random
import re

import numpy as np

from counterplay.games.compiled_game import CompiledGame
from counterplay.games.game import CHANCE, OVER, bad_snapshot, normalise
from counterplay.games.rules import Rules
from counterplay.jit import Floats, Ints, compiled
from counterplay.specs import require_between

# In the config, with fractions as whole numbers of UNIT; then each arm's phase.
LENGTH, DRIFT, PHASES = range(3)
UNIT = 10**12
PULLS, PULLED, WON = range(3)  # PULLED is the arm that chance is about to settle, or -1
_SNAPSHOT = re.compile(r"([0-9]{1,9})(?:/([0-9]{1,4}))?")


@compiled
def _payout(config: Ints, state: Ints, arm: int) -> float:
    """Each arm's odds lie on a wave from 0.1 to 0.9, along which drift carries them."""
    turns = config[PHASES + arm] / UNIT + config[DRIFT] / UNIT * state[PULLS]
    return 0.5 + 0.4 * math.sin(2 * math.pi * turns)


@compiled
def to_move(config: Ints, state: Ints) -> int:
    return CHANCE if state[PULLED] >= 0 else OVER if state[PULLS] >= config[LENGTH] else 0


@compiled
def legal_moves(config: Ints, state: Ints, moves: Ints) -> int:
    count = 2 if state[PULLED] >= 0 else len(config) - PHASES
    for move in range(count):
        moves[move] = move
    return count


@compiled
def apply(config: Ints, state: Ints, move: int) -> None:
    if state[PULLED] < 0:
        state[PULLED] = move
    else:
        state[PULLS], state[PULLED], state[WON] = state[PULLS] + 1, -1, state[WON] + move


@compiled
def returns(config: Ints, state: Ints, totals: Floats) -> None:
    totals[0] = state[WON]


@compiled
def chance_odds(config: Ints, state: Ints, moves: Ints, odds: Floats) -> None:
    payout = _payout(config, state, state[PULLED])
    for index in range(len(moves)):
        odds[index] = payout if moves[index] else 1 - payout


@compiled
def rate_moves(config: Ints, state: Ints, moves: Ints, ratings: Floats) -> None:
    """The true odds, against which regret is measured."""
    for index in range(len(moves)):
        ratings[index] = _payout(config, state, moves[index])


@compiled
def observe(config: Ints, state: Ints, seat: int, seen: Floats) -> None:
    seen[0] = 1  # there is nothing to see


class Bandit(CompiledGame):
    name = "bandit"
    notation_help = "An arm, counted from 1. Chance then answers win or lose."
    outcome_count = 2
    fixed_notation = always_legal = True
    seat_count = 1
    return_range = None
    running_rewards = True
    observation_shape = (1,)
    rules = Rules(
        to_move, legal_moves, apply, returns, chance_odds, rate_moves=rate_moves, observe=observe
    )

    def __init__(
        self, arms: int = 10, pulls: int = 1000, drift: float = 0.0, seed: int = 0
    ) -> None:
        require_between(self.name, "arms", arms, 2, 1000)
        require_between(self.name, "pulls", pulls, 1, 1_000_000)
        require_between(self.name, "drift", drift, 0, 1)
        self.arms, self.pulls, self.drift, self.seed = arms, pulls, drift, seed
        self.action_count, self.move_limit = arms, 2 * pulls
        # Later pulls do not depend on this one, so a playout would only add noise.
        self.search_defaults = {"playout": 0, "expand": 1, "bias": 0}
        rng = random.Random(seed)
        phases = [int(rng.random() * UNIT) for _ in range(arms)]
        self.config = np.array([pulls, round(drift * UNIT), *phases], np.int64)

    def start(self) -> Ints:
        return np.array([0, -1, 0], np.int64)

    def move_name(self, state: Ints, move: int) -> str:
        return ("lose", "win")[move] if state[PULLED] >= 0 else str(move + 1)

    def snapshot(self, state: Ints) -> str:
        return f"{state[PULLS]}" + f"/{state[PULLED] + 1}" * int(state[PULLED] >= 0)

    def parse_snapshot(self, text: str) -> Ints:
        parts = _SNAPSHOT.fullmatch(normalise(text))
        pulls, arm = (int(parts[1]), int(parts[2] or 0)) if parts else (-1, 0)
        if not 0 <= pulls <= self.pulls - bool(arm) or arm > self.arms:
            raise bad_snapshot(
                f"write the pulls so far, up to {self.pulls}, and /ARM if one is pulled"
            )
        return np.array([pulls, arm - 1, 0], np.int64)

    def diagram(self, state: Ints) -> str:
        return f"{self.arms} arms; {state[WON]} won in {state[PULLS]} of {self.pulls} pulls"
