"""Stores experience, and fits a model to all of it at once."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from counterplay.games import Game
from counterplay.training.learner import Config, Learned
from counterplay.training.td.config import BatchConfig
from counterplay.training.td.defaults import MOST_DENSE_WEIGHTS, batch_defaults
from counterplay.training.td.designing import bad_config
from counterplay.training.td.learner import AT_RANDOM, PlayLearner, enough_memory
from counterplay.training.td.run import TRANSITION, Log, make_log
from counterplay.training.td.solvers import Experience

_BYTES_AN_ENTRY = 32


class BatchLearner(PlayLearner):
    """The moves come from `policy` or `demonstrations`, or else at random, never from the model."""

    config_class: ClassVar[type[Config]] = BatchConfig
    runs_on = False

    def __init__(self, game: Game[Any], algorithm: str, config: BatchConfig, seed: int) -> None:
        seeks_best = config.solver in ("lspi", "sgd")
        if config.values == "state" and seeks_best:
            raise bad_config(
                "values=state predicts a policy's value; use solver lstd or monte-carlo"
            )
        if config.solver == "sgd" and not config.step_size:
            raise bad_config("step_size: with 0, nothing would be learned")
        if config.start_from:
            raise bad_config("start_from: a batch method fits its weights afresh")
        self._config, self._seed, self._fitted = config, seed, 0
        with enough_memory():
            log = make_log((config.memory << 20) // _BYTES_AN_ENTRY)
        method = {"off_policy": seeks_best, "horizon": 1, "step_decay": 0.0, "averaging": 0.0}
        self._set_up(game, config, seed, AT_RANDOM, log, **method)
        is_dense = config.representation != "table" and config.solver != "sgd"
        # With whole returns for targets, each move's weights are a problem of their own.
        is_apart = config.solver == "monte-carlo"
        coupled = self._model.layout.rows if is_apart else len(self._model.weights)
        if is_dense and coupled > MOST_DENSE_WEIGHTS:
            raise bad_config(
                f"least squares takes {MOST_DENSE_WEIGHTS:,} weights at most, and this model has "
                f"{coupled:,}; use fewer features, or solver=sgd"
            )

    @classmethod
    def defaults(cls, game: Game[Any], algorithm: str, given: Mapping[str, Any]) -> dict[str, Any]:
        return batch_defaults(game, given)

    def advance(self, steps: int) -> None:
        super().advance(min(steps, self._config.experience))
        if self._tally["is_full"][0] and not self._tally["transitions"][0]:
            raise bad_config("memory: too little to store one step")

    @property
    def is_finished(self) -> bool:
        return self.steps >= self._config.experience or bool(self._tally["is_full"][0])

    def _stored(self) -> Log:
        log, rows, steps = self._log, self._tally["rows"][0], self._tally["transitions"][0]
        end = log.starts[rows]
        parts = (log.indices[:end], log.amounts[:end], log.constants[:rows])
        return Log(log.starts[: rows + 1], *parts, log.transitions[:steps])

    def save(self) -> Learned:
        stored = self._stored()
        if len(stored.transitions) > self._fitted:
            experience = Experience(stored)
            self._model.weights[experience.used] = experience.fit(self._config, self._seed)
            self._fitted = len(stored.transitions)
        learned = super().save()
        learned.tensors.pop("visits", None)
        if self.is_finished:
            return learned  # the experience is large, and only an unfinished run needs it
        stored = stored._replace(transitions=stored.transitions.view(np.uint8))
        learned.tensors.update({f"log.{name}": part for name, part in stored._asdict().items()})
        return learned

    def restore(self, learned: Learned) -> None:
        super().restore(learned)
        for name, whole in () if self.is_finished else self._log._asdict().items():
            part = learned.tensors[f"log.{name}"]
            part = part.view(TRANSITION) if name == "transitions" else part
            if len(part) > len(whole):
                raise bad_config("memory: too little for the stored experience")
            whole[: len(part)] = part
        self._fitted = int(self._tally["transitions"][0])
