"""Stores experience, and fits a model to all of it at once."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from counterplay.games import Game
from counterplay.training.learner import Config, Learned
from counterplay.training.td.config import BatchConfig
from counterplay.training.td.defaults import model_defaults
from counterplay.training.td.designing import bad_config
from counterplay.training.td.learner import AT_RANDOM, PlayLearner
from counterplay.training.td.run import TRANSITION, Log, make_log
from counterplay.training.td.solvers import Experience

_BYTES_AN_ENTRY = 32
_MOST_DENSE_WEIGHTS = 20_000
# Undiscounted, a policy that never ends its game has no value to solve for.
_LARGEST_DISCOUNT = 0.99


class BatchLearner(PlayLearner):
    """The moves come from `policy` or `demonstrations`, or else at random, never from the model."""

    config_class: ClassVar[type[Config]] = BatchConfig
    runs_on = False

    def __init__(self, game: Game[Any], algorithm: str, config: BatchConfig, seed: int) -> None:
        if config.values == "state" and config.solver in ("lspi", "sgd"):
            raise bad_config(
                "values=state predicts a policy's value; use solver lstd or monte-carlo"
            )
        if config.start_from:
            raise bad_config("start_from: a batch method fits its weights afresh")
        self._config, self._seed, self._fitted = config, seed, 0
        log = make_log((config.memory << 20) // _BYTES_AN_ENTRY)
        method = {"off_policy": False, "horizon": 1, "step_decay": 0.0, "averaging": 0.0}
        self._set_up(game, config, seed, AT_RANDOM, log, **method)
        is_dense = config.representation != "table" and config.solver != "sgd"
        if is_dense and len(self._model.weights) > _MOST_DENSE_WEIGHTS:
            raise bad_config(
                f"least squares takes {_MOST_DENSE_WEIGHTS:,} weights at most, and this model has "
                f"{len(self._model.weights):,}; use fewer features, or solver=sgd"
            )

    @classmethod
    def defaults(cls, game: Game[Any], algorithm: str, given: Mapping[str, Any]) -> dict[str, Any]:
        settings = model_defaults(game, given, is_batch=True)
        if game.can_repeat:
            settings["discount"] = min(settings["discount"], _LARGEST_DISCOUNT)
        return settings

    def advance(self, steps: int) -> None:
        super().advance(min(steps, self._config.experience))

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
        stored = stored._replace(transitions=stored.transitions.view(np.uint8))
        learned.tensors.update({f"log.{name}": part for name, part in stored._asdict().items()})
        return learned

    def restore(self, learned: Learned) -> None:
        super().restore(learned)
        for name, whole in self._log._asdict().items():
            part = learned.tensors[f"log.{name}"]
            part = part.view(TRANSITION) if name == "transitions" else part
            whole[: len(part)] = part
        self._fitted = int(self._tally["transitions"][0])
