"""Copies an episode in mid-game.

`copy.deepcopy` alone will not do: it rebuilds an `EzPickle` environment from the arguments of its
constructor, and so gives a game that has not begun. It would also take ten times as long as a step.
"""

import copy
import enum
import random
from functools import cache
from typing import Any, TypeVar

import numpy as np
from gymnasium import Env, Space
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils import EzPickle
from pettingzoo import AECEnv, ParallelEnv

from counterplay.games.adapters.episode import Episode, Turn

Layer = TypeVar("Layer")

_ATOMS = frozenset({type(None), bool, int, float, str, range, np.int64, np.float64, Turn})
# Nothing changes these, and they take far longer to copy than the state does.
_CONSTANT_NAMES = frozenset(
    {"action_spaces", "observation_spaces", "_ezpickle_args", "_ezpickle_kwargs", "_saved_kwargs"}
)


class _Kind(enum.Enum):
    CONSTANT = enum.auto()
    LAYER = enum.auto()  # an episode, an environment or a wrapper
    OTHER = enum.auto()


def clone(episode: Episode, reseed: int | None = None) -> Episode:
    """With `reseed`, each random generator in the copy gets a different future."""
    memo: dict[int, Any] = {id(episode.seats): episode.seats}
    twin = _copy_layers(episode, memo)
    if reseed is not None:
        for part in memo.values():
            if isinstance(part, random.Random | np.random.RandomState):
                part.seed(reseed)
            elif isinstance(part, np.random.Generator):
                part.bit_generator.state = type(part.bit_generator)(reseed).state
    return twin


def clone_environment(env: Layer) -> Layer:
    return _copy_layers(env, {})


def _copy_layers(outermost: Layer, memo: dict[int, Any]) -> Layer:
    """Every layer gets its twin before any part is copied, since a part may refer to a layer."""
    twin = memo[id(outermost)] = object.__new__(type(outermost))
    layers: list[Any] = [outermost]
    changing = []
    for layer in layers:
        parts = vars(memo[id(layer)])
        parts.update(vars(layer))
        for name, part in parts.items():
            if type(part) in _ATOMS or name in _CONSTANT_NAMES:
                continue
            kind = _kind(part.__class__)
            if kind is _Kind.CONSTANT or (name == "P" and _is_toy_text(layer)):
                memo[id(part)] = part
                continue
            if kind is _Kind.LAYER and id(part) not in memo:
                memo[id(part)] = object.__new__(type(part))
                layers.append(part)
            changing.append((parts, name, part))
    for parts, name, part in changing:
        parts[name] = _copy(part, memo)
    return twin


@cache
def _kind(kind: type) -> _Kind:
    if issubclass(kind, Space | EnvSpec):
        return _Kind.CONSTANT
    is_layer = issubclass(kind, Env | AECEnv | ParallelEnv | EzPickle)
    return _Kind.LAYER if is_layer and not hasattr(kind, "__deepcopy__") else _Kind.OTHER


def _is_toy_text(layer: Any) -> bool:
    """Its `P` is a table of every transition."""
    return type(layer).__module__.startswith("gymnasium.envs.toy_text")


def _copy(part: Any, memo: dict[int, Any]) -> Any:
    """As `copy.deepcopy`, with short cuts for the commonest parts."""
    kind = type(part)
    if id(part) in memo:
        return memo[id(part)]
    if (kind is list and _ATOMS.issuperset(map(type, part))) or (
        kind is dict and _ATOMS.issuperset(map(type, (*part, *part.values())))
    ):
        twin = memo[id(part)] = part.copy()
    elif kind is np.random.Generator:
        bits = type(part.bit_generator)(part.bit_generator.seed_seq)
        bits.state = part.bit_generator.state
        twin = memo[id(part)] = np.random.Generator(bits)
    else:
        twin = copy.deepcopy(part, memo)
    return twin
