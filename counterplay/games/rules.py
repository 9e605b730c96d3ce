"""A game's rules as small functions over a flat array, and their compiled entry point."""

import re
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numba

from counterplay.games.game import CHANCE, OVER
from counterplay.games.link import (
    ALLOWS,
    APPLY,
    CHANCE_ODDS,
    COPY,
    ENTRY_SIGNATURE,
    ESTIMATE,
    INFORMED_PLAYOUT,
    KEY,
    LEGAL_MOVES,
    OBSERVE,
    RANDOM_PLAYOUT,
    RATE_MOVES,
    REDEAL,
    RETURNS,
    SEES,
    SUBGOALS,
    TO_MOVE,
    Link,
)
from counterplay.jit import Floats, Ints, compiled
from counterplay.jit.compile import CHECKED, cached, is_missing_from_cache, is_own
from counterplay.jit.pointers import address_of, as_array, copy_over
from counterplay.jit.rng import random_below, random_fraction


class Rules(NamedTuple):
    """Functions marked `@compiled`. Each takes the game's constant `config`, then a state.

    They mean what the methods of `Game` with the same names mean, but write their results into
    the last array that they are given.
    """

    to_move: Callable[[Ints, Ints], int]
    legal_moves: Callable[[Ints, Ints, Ints], int]  # returns how many it wrote
    apply: Callable[[Ints, Ints, int], None]
    returns: Callable[[Ints, Ints, Floats], None]
    chance_odds: Callable[[Ints, Ints, Ints, Floats], None] | None = None
    rate_moves: Callable[[Ints, Ints, Ints, Floats], None] | None = None
    estimate: Callable[[Ints, Ints, Floats], None] | None = None
    key: Callable[[Ints, Ints], int] | None = None
    observe: Callable[[Ints, Ints, int, Floats], None] | None = None
    # These take a generator last. `random_move` is a faster way to a uniform legal move.
    random_move: Callable[[Ints, Ints, Ints], int] | None = None
    informed_move: Callable[[Ints, Ints, Ints], int] | None = None
    # A faster way to the result of uniform moves to the end. Only `returns` is asked afterwards.
    random_playout: Callable[[Ints, Ints, Ints], None] | None = None
    # For a card game. `redeal` takes each card's new holder, or -1 for one that stays where it is.
    redeal: Callable[[Ints, Ints, Ints], None] | None = None
    sees: Callable[[Ints, Ints, int], bool] | None = None
    subgoals: Callable[[Ints, Ints], int] | None = None
    # Whether one move is legal, where listing them all is slow. Built-in histories use it.
    allows: Callable[[Ints, Ints, int], bool] | None = None


# A playout limit that stands for "to the end", yet ends a game that never would.
WHOLE_PLAYOUT = 10_000

_addresses: dict[Rules, int] = {}
_compiling = threading.Lock()


def entry_address(rules: Rules) -> int:
    """Compiles `rules`, or loads them from the disk cache."""
    if rules not in _addresses:
        with _compiling:
            if rules not in _addresses:
                _addresses[rules] = address_of(entry_point(rules), ENTRY_SIGNATURE)
    return _addresses[rules]


def awaits_caching(rules: Rules) -> bool:
    """True if compiling `rules` in another process would spare this one the work."""
    return is_missing_from_cache(entry_point(rules))


@cache  # also keeps each function alive, which its address needs
def entry_point(rules: Rules) -> Any:
    functions = [function for function in rules if function is not None]
    if all(map(is_own, functions)):
        modules = [__name__, *(function.__module__ for function in functions)]
        return cached(_make_entry(rules, _as_is), modules, no_cpython_wrapper=True)
    # A user's rules may import anything, so own_cache.py decides whether they can be cached.
    return numba.njit(no_cpython_wrapper=True, **CHECKED)(_make_entry(rules, as_array))


@compiled
def _as_is(span: Any) -> Any:
    return span


@compiled
def draw(rng: Ints, odds: Floats) -> int:
    """An index picked with the given probabilities."""
    rest = random_fraction(rng)
    for index in range(len(odds) - 1):
        rest -= odds[index]
        if rest < 0:
            return index
    return len(odds) - 1


def _make_entry(rules: Rules, view: Callable[[Any], Any]) -> Callable[[Link, int, int, int], int]:
    """Numba drops the branches of absent extras, and inlines the rules into the playout."""
    to_move, legal_moves, apply, returns, chance_odds, rate_moves, estimate, key = rules[:8]
    observe, random_move, informed_move, random_playout, redeal, sees, subgoals, allows = rules[8:]

    def entry(link: Link, op: int, slot: int, number: int) -> int:
        size = link.state_size
        config, state = view(link.config), view(link.states[slot * size : (slot + 1) * size])
        if op == APPLY:
            apply(config, state, number)
            return to_move(config, state)
        moves, numbers, rng = view(link.moves), view(link.numbers), view(link.rng)
        if op == RANDOM_PLAYOUT or op == INFORMED_PLAYOUT:  # noqa: SIM109 (compiles faster)
            played = link.played
            if random_playout is not None:  # noqa: SIM102 (Numba prunes only a lone test)
                if op == RANDOM_PLAYOUT and number >= WHOLE_PLAYOUT and not len(played):
                    random_playout(config, state, rng)
                    return OVER
            seat = to_move(config, state)
            # Counting chance moves too ends a game in which chance alone goes on for ever.
            for _ in range(2 * WHOLE_PLAYOUT):
                if seat == OVER or (seat != CHANCE and number == 0):
                    break
                move = -1
                if chance_odds is not None:  # noqa: SIM102
                    if seat == CHANCE:
                        count = legal_moves(config, state, moves)
                        chance_odds(config, state, moves[:count], numbers)
                        move = moves[draw(link.rng, link.numbers[:count])]
                if informed_move is not None:  # noqa: SIM102
                    if op == INFORMED_PLAYOUT and seat != CHANCE:
                        move = informed_move(config, state, rng)
                if move < 0:
                    if random_move is not None:
                        move = random_move(config, state, rng)
                    else:
                        move = moves[random_below(link.rng, legal_moves(config, state, moves))]
                if seat != CHANCE:
                    number -= 1
                    if len(played) and not played[move]:
                        played[move] = seat + 1
                apply(config, state, move)
                seat = to_move(config, state)
            return seat
        if op == COPY:
            copy_over(link.states[slot * size : (slot + 1) * size], link.states[number * size :])
        elif op == RETURNS:
            returns(config, state, numbers)
        elif op == LEGAL_MOVES:
            return legal_moves(config, state, moves)
        elif op == TO_MOVE:
            return to_move(config, state)
        elif op == CHANCE_ODDS:
            if chance_odds is not None:
                chance_odds(config, state, moves[:number], numbers)
            else:
                for index in range(number):
                    numbers[index] = 1 / number
        elif op == RATE_MOVES:
            if rate_moves is not None:
                rate_moves(config, state, moves[:number], numbers)
        elif op == ESTIMATE:
            if estimate is not None:
                estimate(config, state, numbers)
        elif op == KEY:
            if key is not None:
                return key(config, state)
        elif op == REDEAL:
            if redeal is not None:
                redeal(config, state, moves[:number])
        elif op == SEES:
            if sees is not None:
                return int(sees(config, state, number))
            return 1
        elif op == SUBGOALS:
            if subgoals is not None:
                return subgoals(config, state)
        elif op == ALLOWS:
            if allows is not None:
                return int(allows(config, state, number))
            return -1
        elif op == OBSERVE:  # noqa: SIM102
            if observe is not None:
                observe(config, state, number, numbers)
        return 0

    # Numba tells cached code apart by name, and every game's entry would have the same one.
    entry.__name__ = re.sub(r"\W", "_", rules.apply.__module__)
    return entry
