"""The settings of the methods that learn from play."""

from typing import ClassVar, Literal

from pydantic import Field

from counterplay.agents.learned.design import MOST_TILES, MOST_TILINGS, Representation, Values
from counterplay.training.learner import Config


class PlayConfig(Config):
    PATH_FIELDS: ClassVar[tuple[str, ...]] = ("knowledge", "policy", "demonstrations", "start_from")

    representation: Representation = Field(
        "table", description="Where features come from; own takes them from the knowledge file."
    )
    values: Values = Field(
        "action", description="What is valued. State values predict, and do not choose."
    )
    discount: float = Field(1.0, ge=0, le=1, description="What a reward is worth one move later.")
    tilings: int = Field(16, ge=1, le=MOST_TILINGS, description="Overlapping grids of tiles.")
    tiles: int = Field(8, ge=1, le=MOST_TILES, description="Tiles along each side of a grid.")
    tuples: list[list[int]] = Field(
        [], description="Each n-tuple's cells, as row * columns + column. Empty: lines and blocks."
    )
    memory: int = Field(
        1024, ge=1, le=65_536, description="Megabytes for a table, and for stored experience."
    )

    policy: str = Field("", description="An agent that makes the moves, to predict or learn from.")
    policy_epsilon: float = Field(
        0.0, ge=0, le=1, description="How often a random move replaces the policy's."
    )
    demonstrations: str = Field(
        "", description="A tournament's folder, whose games it learns from."
    )
    start_from: str = Field("", description="A checkpoint whose model it refines.")

    knowledge: str = Field(
        "", description="A Python file with any of features, abstract, estimate and subgoals."
    )
    symmetry: bool = Field(False, description="Treat a state and its mirror images as one.")
    initial: float = Field(0.0, ge=-1e12, le=1e12, description="Every value before learning.")
    initial_from_heuristic: bool = Field(
        False, description="Start each move at the estimate of where it leads."
    )
    shaping: bool = Field(False, description="Reward each rise in the estimate, as a potential.")
    subgoal_reward: float = Field(
        0.0, ge=-1e12, le=1e12, description="Paid once for each sub-goal that is reached."
    )
    macros: list[list[str]] = Field(
        [], max_length=256, description='Runs of moves to choose as one, such as [["up", "up"]].'
    )
    cutoff: int = Field(
        0, ge=0, description="Moves after which an episode is scored by the estimate; 0 is never."
    )
    step_size: float = Field(
        0.1, ge=0, le=1, description="The share of an error that a step closes."
    )


class TdConfig(PlayConfig):
    n_steps: int = Field(
        1, ge=1, le=10_000, description="Decisions in a return; not for monte-carlo."
    )
    step_decay: int = Field(
        0, ge=0, le=10**15, description="Steps over which the step size halves; 0 is never."
    )
    averaging: float = Field(
        0.0,
        ge=0,
        le=1,
        description="A table steps by at least visits ** -averaging; 1 is the mean.",
    )
    exploration: Literal[
        "epsilon-greedy", "epsilon-decreasing", "epsilon-first", "softmax", "ucb"
    ] = Field("epsilon-greedy", description="How moves are chosen while learning.")
    epsilon: float = Field(0.1, ge=0, le=1, description="How often a move is random.")
    explore_steps: int = Field(
        100_000,
        ge=1,
        le=10**15,
        description="Steps to halve epsilon, or that epsilon-first explores.",
    )
    temperature: float = Field(0.1, gt=0, description="Of softmax, in the units of a value.")
    confidence: float = Field(1.0, gt=0, description="The weight of UCB's sqrt(ln N / n).")


class BatchConfig(PlayConfig):
    solver: Literal["lspi", "lstd", "monte-carlo", "sgd"] = Field(
        "lspi",
        description="lspi and sgd seek the best policy; the others value the one that played.",
    )
    experience: int = Field(100_000, ge=1, description="Steps to store.")
    iterations: int = Field(
        30, ge=1, le=10_000, description="Most rounds of lspi, or passes of sgd."
    )
    ridge: float = Field(1e-6, gt=0, description="Pulls the least-squares weights towards zero.")
