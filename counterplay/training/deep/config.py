"""The settings that the learners of networks share."""

from typing import Literal

from pydantic import Field

from counterplay.agents.network.design import DEEPEST, WIDEST, Body
from counterplay.training.learner import Config


class NetworkConfig(Config):
    network: Body = Field("mlp", description="The network's body. The observation suggests one.")
    width: int = Field(
        256, ge=1, le=WIDEST, description="Units of each mlp layer, or channels of the resnet."
    )
    depth: int = Field(2, ge=1, le=DEEPEST, description="Layers of the mlp, or residual blocks.")
    precision: Literal["auto", "float32", "bfloat16"] = Field(
        "auto",
        description="Of the layers; weights and outputs are always float32. auto takes bfloat16 "
        "where the hardware has it and the network is large enough to gain.",
    )
    threads: int = Field(
        0,
        ge=0,
        le=1024,
        description="CPU threads; 0 is one for a small network, else the cores that are free.",
    )
    optimizer: Literal["adam", "muon"] = Field(
        "adam", description="muon orthogonalises each inner layer's step, and leaves Adam the rest."
    )
    learning_rate: float = Field(1e-3, gt=0, le=1, description="The optimiser's step size.")
    weight_decay: float = Field(0, ge=0, le=1, description="Decoupled from the gradient.")
    max_gradient: float = Field(
        10, ge=0, description="A longer gradient is scaled down to this length; 0 never is."
    )
    averaging: float = Field(
        0.05,
        ge=0,
        le=1,
        description="The checkpoint plays by a running mean of the weights, over about this share "
        "of the updates so far; 0 plays by the latest.",
    )
    symmetries: bool = Field(True, description="Learn from mirror images of the positions too.")
    games: int = Field(16, ge=1, le=65_536, description="Games played side by side, at each rank.")
    opening_moves: int = Field(
        0, ge=0, le=10_000, description="Each game starts with up to this many random moves."
    )


class PlayConfig(NetworkConfig):
    """For a learner that moves by its network alone."""

    discount: float = Field(0.99, ge=0, le=1, description="Of a reward, for each decision ahead.")
    reward_scale: float = Field(1, gt=0, description="Multiplies rewards, to bring values near 1.")
    clip_rewards: bool = Field(False, description="Learn from each reward's sign alone.")
    negamax: bool = Field(
        False,
        description="Value a move as minus the other seat's value after it, and not by the reply "
        "that happened to come. For two seats whose rewards cancel, with nothing hidden.",
    )
    persistence: int = Field(
        1,
        ge=1,
        le=10_000,
        description="Explore by the same random draws for up to this many moves running, so as to "
        "get far enough to meet a distant reward.",
    )
    pool_share: float = Field(
        0.25,
        ge=0,
        le=1,
        description="The share of self-play games in which a past network has the other seats.",
    )
    pool_size: int = Field(8, ge=1, le=256, description="Past networks kept to play against.")
    pool_every: int = Field(100_000, ge=1, description="Steps between additions to the pool.")


class DqnConfig(PlayConfig):
    batch: int = Field(256, ge=1, le=1_000_000, description="Moves in an update.")
    update_every: float = Field(64, gt=0, description="Steps, at each rank, for each update.")
    warm_up: int = Field(2000, ge=0, description="Moves collected before the first update.")
    replay: bool = Field(True, description="Learn from past moves; if false, from the newest only.")
    replay_size: int = Field(
        1_000_000, ge=1000, le=1_000_000_000, description="The moves kept for replay."
    )
    priority: float = Field(
        0, ge=0, le=1, description="Replay a move by its last error to this power; 0 is uniform."
    )
    priority_correction: float = Field(
        0.5, ge=0, le=1, description="How fully to undo the bias that priorities bring."
    )
    target_network: bool = Field(True, description="Take targets from a fixed copy of the network.")
    target_every: int = Field(100, ge=1, description="Updates between renewals of that copy.")
    double: bool = Field(True, description="The network picks the next move; its copy values it.")
    dueling: bool = Field(True, description="Split Q into a value and each move's advantage.")
    n_step: int = Field(3, ge=1, le=100, description="Real rewards in a target, before Q's guess.")
    epsilon: float = Field(0.05, ge=0, le=1, description="The final share of random moves.")
    epsilon_steps: int = Field(50_000, ge=1, description="Steps over which it falls there from 1.")
    temperature: float = Field(
        0, ge=0, description="The other moves are drawn by a softmax of Q; 0 takes the best."
    )


class PolicyConfig(PlayConfig):
    rollout: int = Field(32, ge=1, le=100_000, description="Steps of each game between lessons.")
    gae: float = Field(
        0.95, ge=0, le=1, description="Lambda: 1 trusts real returns, 0 the next value alone."
    )
    epochs: int = Field(1, ge=1, le=1000, description="Passes over each rollout.")
    minibatches: int = Field(1, ge=1, le=100_000, description="Updates in each pass.")
    clip: float = Field(
        0, ge=0, le=10, description="How far a move's odds may gain in a rollout; 0 has no limit."
    )
    entropy: float = Field(0.01, ge=0, description="Weight of the bonus for staying undecided.")
    value_weight: float = Field(0.5, ge=0, description="Weight of the value's error in the loss.")
    normalise: bool = Field(True, description="Scale each rollout's advantages to a spread of 1.")
