"""The settings that suit each kind of game."""

from collections.abc import Mapping
from typing import Any

from counterplay.agents.network.design import Input
from counterplay.games import Game
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.random_play import has_distant_reward, is_duel, value_size
from counterplay.training.deep.experience import entry_bytes

_Settings = Mapping[str, Mapping[str, Any]]

_ALGORITHMS: _Settings = {
    "dqn": {},
    "reinforce": {"gae": 1.0, "max_gradient": 1.0},
    "a2c": {"max_gradient": 1.0},
    "ppo": {"clip": 0.2, "epochs": 4, "minibatches": 4, "max_gradient": 1.0},
}
_STEADY = {"normalise": False, "entropy": 0.001, "averaging": 0.2}
# One seat and a short vector, as in Gymnasium's control tasks.
_CONTROL: _Settings = {
    "all": {"width": 64, "games": 16},
    "dqn": {
        "width": 128,
        "learning_rate": 2e-3,
        "batch": 128,
        "update_every": 16,
        "warm_up": 500,
        "replay_size": 100_000,
        "target_every": 25,
        "n_step": 5,
        "epsilon_steps": 5000,
    },
    # Once every game is won, normalised advantages are all noise, and these two have no clip.
    "reinforce": {"learning_rate": 3e-3, "minibatches": 4, **_STEADY},
    "a2c": {"learning_rate": 3e-3, "rollout": 8, "games": 32, **_STEADY},
    # With less entropy, it can settle before it has ever met a distant reward.
    "ppo": {"learning_rate": 3e-3, "epochs": 8, "minibatches": 2, "entropy": 0.04},
}
_DISTANT_REWARD: _Settings = {
    # Moves drawn afresh cancel out, and never swing a pendulum up or leave a valley.
    "all": {"persistence": 16},
    "dqn": {"epsilon_steps": 20_000},
    # Until the reward is met, normalised advantages are all noise, and the policy drifts.
    "ppo": {"normalise": False, "entropy": 0.004},
}
# One set for every Atari game.
_PICTURES: _Settings = {
    "all": {"games": 16, "averaging": 0.02, "optimizer": "muon"},
    "dqn": {
        "learning_rate": 7e-4,
        "batch": 128,
        "update_every": 32,
        "warm_up": 5000,
        "target_every": 32,
        "n_step": 5,
        "priority": 0.5,
        "replay_size": 150_000,
        "epsilon": 0.01,
        "epsilon_steps": 40_000,
    },
    "reinforce": {"learning_rate": 5e-4, "rollout": 128, "minibatches": 8},
    "a2c": {"learning_rate": 1e-3, "rollout": 16, "gae": 0.9},
    "ppo": {"learning_rate": 1e-3, "rollout": 64, "epochs": 3, "minibatches": 4, "gae": 0.9},
}
# Boards, cards, and all else.
_TABLETOP: _Settings = {
    "all": {"games": 256, "optimizer": "muon"},
    "dqn": {"learning_rate": 2e-3, "batch": 512, "update_every": 256, "target_every": 60},
    "reinforce": {"learning_rate": 2e-3, "rollout": 4},
    "a2c": {"learning_rate": 2e-3, "rollout": 4, "gae": 0.8},
    "ppo": {"learning_rate": 1e-3, "rollout": 16, "epochs": 1, "minibatches": 8, "gae": 0.8},
}
_DUEL: _Settings = {
    "all": {"opening_moves": 6},
    "dqn": {"negamax": True, "temperature": 0.05, "discount": 0.98, "double": False},
    "reinforce": {"entropy": 0.1},
    "a2c": {"negamax": True, "discount": 0.95, "value_weight": 2, "entropy": 0.25, "gae": 0.5},
    "ppo": {
        "negamax": True,
        "discount": 0.95,
        "value_weight": 2,
        "entropy": 0.25,
        "gae": 0.5,
        "learning_rate": 3e-3,
    },
}
_BODIES: _Settings = {"resnet": {"width": 32, "depth": 2}, "mlp": {"width": 256, "depth": 2}}
_MOST_REPLAY_BYTES = 1 << 30


def play_defaults(game: Game[Any], algorithm: str, given: Mapping[str, Any]) -> dict[str, Any]:
    seen, chosen = Input.of(game), network_defaults(game, given)
    is_picture = seen.dtype == "uint8"
    is_control = game.seat_count == 1 and len(seen.shape) == 1
    kinds = [_PICTURES if is_picture else _CONTROL if is_control else _TABLETOP]
    if not is_picture and is_duel(game):
        kinds.append(_DUEL)
    if is_control and has_distant_reward(game):
        kinds.append(_DISTANT_REWARD)
    chosen |= _ALGORITHMS[algorithm]
    for kind in kinds:
        chosen |= {**kind.get("all", {}), **kind.get(algorithm, {})}
    if hasattr(game, "frame_stack"):
        chosen["clip_rewards"] = True
    elif not given.get("clip_rewards"):
        chosen["reward_scale"] = 1 / value_size(game)
    if game.discount != 1:
        chosen["discount"] = game.discount
    if algorithm == "dqn" and not hasattr(game, "frame_stack"):
        chosen["replay_size"] = fitting_replay(game, chosen.get("replay_size", 500_000))
    if kinds[0] is _TABLETOP and not isinstance(game, CompiledGame) and algorithm == "dqn":
        chosen |= {"games": 64, "update_every": 128}  # each move costs more, so it is used more
    return chosen


def network_defaults(game: Game[Any], given: Mapping[str, Any]) -> dict[str, Any]:
    body = Input.of(game).usual_body
    return {"network": body, **_BODIES.get(str(given.get("network", body)), {})}


def fitting_replay(game: Game[Any], wanted: int, noted_bytes: int = 0) -> int:
    """`noted_bytes` is what a learner keeps about each move, beyond what the ring does."""
    size = entry_bytes(game, Input.of(game)) + noted_bytes
    return min(wanted, max(1000, _MOST_REPLAY_BYTES // size))
