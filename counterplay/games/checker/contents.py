"""Compares states of any type by what they hold, since few define equality."""

import enum
import random
import types
from collections.abc import Hashable, Mapping, Set
from typing import Any

import numpy as np

from counterplay.games.checked import RulesError
from counterplay.games.game import OVER, Game

_PLAIN = frozenset({int, bool, str, bytes, types.NoneType})
_CONSTANT = (type, enum.Enum, Game, types.ModuleType, types.BuiltinFunctionType)
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)


def contents(game: Game[Any], state: Any) -> Hashable:
    """Equal for two states that hold the same, and unmoved by later changes to either."""
    if is_adapted(game):
        seat = game.to_move(state)
        moves = () if seat == OVER else tuple(game.legal_moves(state))
        return seat, moves, tuple(game.returns(state))
    return _freeze(state, ())


def is_adapted(game: Game[Any]) -> bool:
    """Such a game's states are another library's, and only their behaviour can be judged."""
    return type(game).__module__.startswith("counterplay.games.adapters")


def _freeze(thing: Any, holders: tuple[int, ...]) -> Hashable:
    if type(thing) in _PLAIN or isinstance(thing, _CONSTANT):
        return thing if isinstance(thing, Hashable) else id(thing)
    if isinstance(thing, float):
        return repr(thing)  # NaN would differ from itself
    if isinstance(thing, np.ndarray | np.generic) and not thing.dtype.hasobject:
        return thing.shape, thing.tobytes()
    if isinstance(thing, types.FunctionType):
        return thing.__code__
    if isinstance(thing, _GENERATORS):
        raise RulesError(
            "the state holds a random generator, so search would know its draws beforehand; "
            "let CHANCE move instead",
            "randomness",
        )
    if id(thing) in holders:
        return "holder", holders.index(id(thing))
    holders = (*holders, id(thing))
    if isinstance(thing, Mapping):
        return frozenset(_freeze(item, holders) for item in thing.items())
    if isinstance(thing, Set):
        return frozenset(_freeze(item, holders) for item in thing)
    if type(thing) in (list, tuple):
        if _PLAIN.issuperset(map(type, thing)):
            return tuple(thing)
        return tuple(_freeze(item, holders) for item in thing)
    return _freeze(_parts(thing), holders)


def _parts(thing: Any) -> list[Any]:
    """What `copy.deepcopy` would rebuild it from."""
    try:
        recipe = thing.__reduce_ex__(4)
    except TypeError:  # it cannot be taken apart, as with an object of a C library
        return [type(thing)]
    return [*recipe[1:3], *(list(items or ()) for items in recipe[3:5])]
