"""Copies an episode in mid-game.

`copy.deepcopy` alone will not do: it rebuilds an `EzPickle` environment from the arguments of its
constructor, and so gives a game that has not begun.
"""

import copy
import random
from typing import Any

import numpy as np
from gymnasium import Env, Space
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils import EzPickle
from pettingzoo import AECEnv, ParallelEnv

from counterplay.games.adapters.episode import Episode

_LAYERS = (Env, AECEnv, ParallelEnv, EzPickle)


def clone(episode: Episode, reseed: int | None = None) -> Episode:
    """With `reseed`, each random generator in the copy gets a different future."""
    memo: dict[int, Any] = {id(episode.seats): episode.seats, id(episode.turn): episode.turn}
    layers = _layers(episode.env)
    for layer in layers:
        memo[id(layer)] = object.__new__(type(layer))
        constants = (part for name, part in vars(layer).items() if _is_constant(layer, name, part))
        memo.update((id(part), part) for part in constants)
    for layer in layers:
        vars(memo[id(layer)]).update(copy.deepcopy(vars(layer), memo))
    twin = copy.deepcopy(episode, memo)
    if reseed is not None:
        for part in memo.values():
            if isinstance(part, random.Random | np.random.RandomState):
                part.seed(reseed)
            elif isinstance(part, np.random.Generator):
                part.bit_generator.state = type(part.bit_generator)(reseed).state
    return twin


def _layers(env: Any) -> list[Any]:
    """The environment and those inside it, but for any that knows how to copy itself."""
    found: dict[int, Any] = {}
    waiting = [env]
    while waiting:
        layer = waiting.pop()
        if id(layer) not in found and not hasattr(type(layer), "__deepcopy__"):
            found[id(layer)] = layer
            waiting += (part for part in vars(layer).values() if isinstance(part, _LAYERS))
    return list(found.values())


def _is_constant(layer: Any, name: str, part: Any) -> bool:
    """These take far longer to copy than the state does."""
    if name == "P":  # a table of every transition
        return type(layer).__module__.startswith("gymnasium.envs.toy_text")
    return name in ("action_spaces", "observation_spaces") or isinstance(part, Space | EnvSpec)
