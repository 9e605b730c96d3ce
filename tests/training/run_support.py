"""A learner whose behaviour a test controls. Run as a module, it is `counterplay` with it added."""

import sys
import time

import numpy as np
from pydantic import Field

from counterplay.agents import Decision, StopReason
from counterplay.agents.checkpoint import CheckpointAgent, agent
from counterplay.training import algorithms
from counterplay.training.learner import Config, DivergedError, Learned, Learner

COMMAND = (sys.executable, "-m", __spec__.name)


class WalkConfig(Config):
    PATH_FIELDS = ("source",)

    rate: float = Field(0.5, gt=0, le=1, description="The size of a step.")
    size: int = Field(1, ge=1)
    pause: float = 0
    diverge_at: int | None = None
    source: str = ""


class Walk(Learner):
    """Each step depends on all before it, so that one lost or repeated shows in the weights."""

    config_class = WalkConfig

    def __init__(self, game, algorithm, config, seed):
        self.config, self.steps, self.place = config, 0, float(seed % 7)

    @classmethod
    def defaults(cls, game, algorithm, given):
        return {"rate": 0.25} if game.seat_count == 1 else {}

    def advance(self, steps):
        while self.steps < steps:
            if self.steps == self.config.diverge_at:
                self.place = np.nan
                raise DivergedError("DIVERGED", "the walk has run away")
            if self.config.pause:
                time.sleep(self.config.pause)
            self.steps += 1
            self.place = (self.place * 1.5 + self.config.rate * self.steps) % 10

    def metrics(self):
        return {"place": self.place, "undefined": np.nan}

    def save(self):
        weights = np.full(self.config.size, self.place)
        return Learned({"kind": "first", "steps": self.steps}, {"weights": weights})

    def restore(self, learned):
        self.steps, self.place = learned.architecture["steps"], float(learned.tensors["weights"][0])


class FirstMove(CheckpointAgent):
    def _decide(self, position, budget, seed, candidate_count, watch):
        return Decision(position.legal_moves[0], StopReason.NO_SEARCH)


def install(patch):
    """The tables name only modules of the package, so the classes are put into two of those."""
    patch.setattr(algorithms, "Walk", Walk, raising=False)
    patch.setitem(algorithms._LEARNERS, "walk", "algorithms:Walk")
    patch.setattr(agent, "FirstMove", FirstMove, raising=False)
    patch.setitem(agent._AGENTS, "first", "checkpoint.agent:FirstMove")


if __name__ == "__main__":
    import pytest

    from counterplay.cli import main

    install(pytest.MonkeyPatch())
    main()
