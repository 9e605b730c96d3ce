"""Stable-Baselines3's DQN and PPO, with the settings in the RL Zoo's `hyperparams` folder."""

from time import perf_counter
from typing import Literal

import ale_py
import gymnasium
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_util import make_atari_env, make_vec_env
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecFrameStack

from benchmarks.peer_learning.cartpole import GAME, Act, Advance, Attempt, time_to_threshold
from benchmarks.peer_learning.threads import torch_threads

CARTPOLE_DQN_STEPS = 50_000
CARTPOLE_DQN = {
    "learning_rate": 2.3e-3,
    "batch_size": 64,
    "buffer_size": 100_000,
    "learning_starts": 1000,
    "gamma": 0.99,
    "target_update_interval": 10,
    "train_freq": 256,
    "gradient_steps": 128,
    "exploration_fraction": 0.16,
    "exploration_final_eps": 0.04,
    "policy_kwargs": {"net_arch": [256, 256]},
}
CARTPOLE_PPO_STEPS, CARTPOLE_PPO_ENVS = 100_000, 8
CARTPOLE_PPO = {
    "n_steps": 32,
    "batch_size": 256,
    "gae_lambda": 0.8,
    "gamma": 0.98,
    "n_epochs": 20,
    "ent_coef": 0.0,
    "learning_rate": LinearSchedule(1e-3, 0, end_fraction=1),
    "clip_range": LinearSchedule(0.2, 0, end_fraction=1),
}
ATARI_DQN = {
    "learning_rate": 1e-4,
    "batch_size": 32,
    "train_freq": 4,
    "gradient_steps": 1,
    "target_update_interval": 1000,
    # These start a short run in the state that the Zoo's long one spends nine tenths of its steps
    # in: learning, and asking the network for nearly every action.
    "buffer_size": 10_000,
    "learning_starts": 500,
    "exploration_initial_eps": 0.01,
    "exploration_final_eps": 0.01,
}
ATARI_WARM_UP_STEPS = 600


def _dqn_by_turns(model: DQN, planned_steps: int) -> Advance:
    """One turn of `learn`'s loop a call. Calling `learn` each time would distort its schedules."""
    _, callback = model._setup_learn(planned_steps)

    def advance() -> int:
        model.collect_rollouts(
            model.env,
            callback,
            model.train_freq,
            model.replay_buffer,
            learning_starts=model.learning_starts,
        )
        if model.num_timesteps > model.learning_starts:
            model.train(model.gradient_steps, model.batch_size)
        return model.num_timesteps

    return advance


def _ppo_by_turns(model: PPO, planned_steps: int) -> Advance:
    _, callback = model._setup_learn(planned_steps)

    def advance() -> int:
        model.collect_rollouts(model.env, callback, model.rollout_buffer, model.n_steps)
        model._update_current_progress_remaining(model.num_timesteps, planned_steps)
        model.train()
        return model.num_timesteps

    return advance


def cartpole_learner(algorithm: Literal["dqn", "ppo"], seed: int) -> tuple[Advance, Act]:
    if algorithm == "dqn":
        model = DQN("MlpPolicy", GAME, seed=seed, device="cpu", **CARTPOLE_DQN)
        advance = _dqn_by_turns(model, CARTPOLE_DQN_STEPS)
    else:
        envs = make_vec_env(GAME, CARTPOLE_PPO_ENVS, seed)
        model = PPO("MlpPolicy", envs, seed=seed, device="cpu", **CARTPOLE_PPO)
        advance = _ppo_by_turns(model, CARTPOLE_PPO_STEPS)
    return advance, lambda observations: model.predict(observations, deterministic=True)[0]


def ppo_like_ours(name: str) -> Advance:
    """With as many games, updates and units as Counterplay's defaults for a control task."""
    sizes = {"n_steps": 32, "batch_size": 256, "n_epochs": 8}
    model = PPO("MlpPolicy", make_vec_env(name, 16, 1), seed=1, device="cpu", **sizes)
    return _ppo_by_turns(model, 1_000_000)


def cartpole_attempt(
    algorithm: Literal["dqn", "ppo"], seed: int, *, limit_seconds: float = 90, threads: int = 1
) -> Attempt:
    with torch_threads(threads):
        return time_to_threshold(*cartpole_learner(algorithm, seed), limit_seconds=limit_seconds)


def pong_dqn_rate(threads: int, seconds: float = 30, seed: int = 1) -> float:
    """Steps a second, of four frames each, while DQN trains the 2015 network."""
    gymnasium.register_envs(ale_py)
    env = VecFrameStack(make_atari_env("PongNoFrameskip-v4", seed=seed), 4)
    with torch_threads(threads):
        model = DQN("CnnPolicy", env, seed=seed, device="cpu", **ATARI_DQN)
        advance = _dqn_by_turns(model, 10_000_000)
        while advance() < ATARI_WARM_UP_STEPS:
            pass
        steps_before, began = model.num_timesteps, perf_counter()
        while (elapsed := perf_counter() - began) < seconds:
            advance()
    env.close()
    return (model.num_timesteps - steps_before) / elapsed
