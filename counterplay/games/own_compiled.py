"""Compiles a user's rules behind guards, since the search trusts what rules tell it."""

import inspect
import math
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from counterplay.games.callbacks import HIGHEST_RATING
from counterplay.games.cards import CardGame
from counterplay.games.checked import MOST_LEGAL_MOVES, RulesError
from counterplay.games.compile_errors import explain
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.game import OVER, Game
from counterplay.games.own_cache import keep_on_disk
from counterplay.games.ratings import USELESS
from counterplay.games.rules import Rules
from counterplay.jit import Floats, Ints, compiled
from counterplay.jit.compile import Function, is_own
from counterplay.user_files import bad_file

FLAT_ARRAY = "a flat NumPy array of int64"
# What each rule takes after `config` and `state`.
_PARAMETERS = {
    "legal_moves": ("moves",),
    **dict.fromkeys(("apply", "allows"), ("move",)),
    "returns": ("paid",),
    "chance_odds": ("outcomes", "odds"),
    "rate_moves": ("moves", "ratings"),
    "estimate": ("values",),
    "redeal": ("holders",),
    "sees": ("seat",),
    "observe": ("seat", "seen"),
    **dict.fromkeys(("random_move", "informed_move", "random_playout"), ("rng",)),
}


def is_flat_array(array: object) -> bool:
    """Compiled code would misread any other."""
    return (
        isinstance(array, np.ndarray)
        and (array.dtype, array.ndim) == (np.int64, 1)
        and array.flags.c_contiguous
    )


def compile_own_rules(game: Game[Any], path: Path) -> None:
    assert isinstance(game, CompiledGame)
    if not isinstance(getattr(game, "rules", None), Rules):
        raise bad_file(path, "a CompiledGame must set rules = Rules(to_move, legal_moves, ...)")
    for name, rule in game.rules._asdict().items():
        parameters = ("config", "state", *_PARAMETERS.get(name, ()))
        if rule and len(inspect.signature(rule).parameters) != len(parameters):
            raise bad_file(path, f"the rule {name} must take ({', '.join(parameters)})")
        if name != "sees" and getattr(type(game), name, None) is not getattr(
            CompiledGame, name, None
        ):
            raise bad_file(path, f"search would ignore the method {name}; put it in Rules instead")
    for name, array in (("config", game.config), ("start()", game.start())):
        if not is_flat_array(array):
            raise bad_file(path, f"{name} must be {FLAT_ARRAY}, not {array!r:.60}")
    if isinstance(game, CardGame):
        _join_card_rules(game, game.rules, game.config, path)
    if all(is_own(rule) for rule in game.rules if rule):
        return  # a built-in game, set up in another way
    vars(game)["rules"] = _guarded(game.rules, game.seat_count, game.most_moves, game.rates_tactics)
    keep_on_disk(game.rules)
    try:
        _ = game.address
    except (NumbaError, UnsupportedBytecodeError) as error:
        raise bad_file(path, explain(error)) from None


def _join_card_rules(game: CardGame[Any], rules: Rules, config: Ints, path: Path) -> None:
    if not rules.redeal:
        raise bad_file(path, "a compiled CardGame needs the rule redeal(config, state, holders)")
    if rules.sees:
        vars(game)["sees"] = partial(rules.sees, config)
    elif type(game).sees is not CardGame.sees:
        raise bad_file(path, "search would ignore the method sees; put it in Rules instead")


@cache
def _guarded(rules: Rules, seat_count: int, most_moves: int, rates_tactics: bool) -> Rules:
    """These raise where the search would index its arrays by a wild answer."""
    their_to_move, their_legal_moves, _, their_returns = rules[:4]
    their_rate_moves: Any = rules.rate_moves
    most_legal = min(most_moves, MOST_LEGAL_MOVES)
    their_module = next(rule.__module__ for rule in rules if rule and not is_own(rule))

    def guard(function: Function) -> Function:
        compiled(function)
        function.__module__ = their_module  # with a user's code inside, it is not the package's
        return function

    @guard
    def to_move(config: Ints, state: Ints) -> int:
        seat = their_to_move(config, state)
        if not OVER <= seat < seat_count:
            raise RulesError("to_move gave neither CHANCE, OVER nor a seat", "turn")
        return seat

    @guard
    def legal_moves(config: Ints, state: Ints, moves: Ints) -> int:
        count = their_legal_moves(config, state, moves)
        if count == 0 and their_to_move(config, state) != OVER:
            raise RulesError("legal_moves gave no move, but the game is not over", "dead_end")
        if not 0 <= count <= most_legal:
            raise RulesError("legal_moves must return how many moves it wrote", "moves")
        for index in range(count):
            if not 0 <= moves[index] < most_moves:
                raise RulesError("legal_moves gave a move outside 0 to action_count - 1", "moves")
        return count

    @guard
    def returns(config: Ints, state: Ints, paid: Floats) -> None:
        for seat in range(seat_count):
            paid[seat] = 0  # the search reuses this array
        their_returns(config, state, paid)
        for seat in range(seat_count):
            if not math.isfinite(paid[seat]):
                raise RulesError("returns must give finite numbers", "returns")

    @guard
    def rate_moves(config: Ints, state: Ints, moves: Ints, ratings: Floats) -> None:
        their_rate_moves(config, state, moves, ratings)
        for index in range(len(moves)):
            if math.isnan(ratings[index]):
                raise RulesError("rate_moves gave a rating that is not a number", "rate_moves")
            if not (rates_tactics and seat_count == 2):  # or a huge one would count as a proof
                ratings[index] = max(USELESS, min(ratings[index], HIGHEST_RATING))

    def guard_choice(their_choice: Callable[[Ints, Ints, Ints], int], name: str) -> Any:
        message = f"{name} gave a move outside 0 to action_count - 1"

        def choose(config: Ints, state: Ints, rng: Ints) -> int:
            move = their_choice(config, state, rng)
            if not 0 <= move < most_moves:
                raise RulesError(message, name)
            return move

        return guard(choose)

    return rules._replace(
        to_move=to_move,
        legal_moves=legal_moves,
        returns=returns,
        rate_moves=rules.rate_moves and rate_moves,
        random_move=rules.random_move and guard_choice(rules.random_move, "random_move"),
        informed_move=rules.informed_move and guard_choice(rules.informed_move, "informed_move"),
    )
