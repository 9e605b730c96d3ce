"""Monte Carlo control, Q-learning and SARSA."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, ClassVar

import numpy as np

from counterplay.agents.checkpoint import read_checkpoint
from counterplay.agents.learned.agent import require_fit, stored_design
from counterplay.agents.learned.building import (
    build_model,
    model_link,
    model_tensors,
    tensors_fit,
    with_tensors,
)
from counterplay.agents.learned.design import Design
from counterplay.agents.learned.knowledge import Knowledge, digest_of, load_knowledge
from counterplay.agents.learned.model import make_choices
from counterplay.agents.learned.values import MoveValues
from counterplay.games import Game, Position
from counterplay.games.bandit import Bandit
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.random_play import is_duel
from counterplay.seeds import derive_seed
from counterplay.training.exploration import FIXED, RULES, Exploration
from counterplay.training.learner import Config, DivergedError, Learned, Learner
from counterplay.training.td.config import PlayConfig, TdConfig
from counterplay.training.td.defaults import td_defaults
from counterplay.training.td.designing import bad_config, design_model
from counterplay.training.td.loop import learn
from counterplay.training.td.run import CHAIN, PENDING, TALLY, Log, Method, Run, make_log
from counterplay.training.td.teachers import Episodes, find_teacher

AT_RANDOM = Exploration(FIXED, 1.0, 1, 1.0, 1.0)
_BYTES_A_ROW, _BYTES_A_WEIGHT = 24, 12
DIVERGENCE = (
    "the values have grown beyond any possible return. Bootstrapping off-policy with features can "
    "diverge; try sarsa, monte-carlo, lspi, a table or a smaller step_size"
)
_UNUSED_KNOWLEDGE = (
    "knowledge: nothing in the file would be used. features needs representation=own, abstract a "
    "table, subgoals a subgoal_reward, and estimate shaping, cutoff or initial_from_heuristic"
)


class PlayLearner(Learner):
    """Owns a model and the loop that plays with it."""

    def _set_up(
        self,
        game: Game[Any],
        config: PlayConfig,
        seed: int,
        how: Exploration,
        log: Log,
        **method: Any,
    ) -> None:
        self._game, self._exploration, self._log = game, how, log
        knowledge, teacher = load_knowledge(config.knowledge), find_teacher(game, config)
        self._design = design_model(game, config, knowledge)
        self._knowledge = _in_use(knowledge, config, self._design)
        if config.knowledge and not any(self._knowledge):
            raise bad_config(_UNUSED_KNOWLEDGE)
        self._digest = digest_of(config.knowledge)
        calls_python = bool(teacher or any(self._knowledge) or not isinstance(game, CompiledGame))
        self._answers = partial(Episodes, seed=seed, teacher=teacher) if calls_python else None
        self._method = Method(
            step_size=config.step_size,
            is_duel=is_duel(game),
            running_rewards=bool(game.running_rewards or not isinstance(game, CompiledGame)),
            move_limit=min(config.cutoff or game.move_limit, game.move_limit),
            scores_cutoff=0 < config.cutoff <= game.move_limit,
            shapes=config.shaping,
            subgoal_reward=config.subgoal_reward,
            has_teacher=teacher is not None,
            calls_python=calls_python,
            tracks_regret=isinstance(game, Bandit),
            reach=1 / max(1 - config.discount, 1 / game.move_limit),
            **method,
        )
        self._rng, self._tally = np.array([derive_seed(seed)]), np.zeros(1, TALLY)
        self._reported = self._tally.copy()
        self._start = Position.parse(game)
        row_bytes = _BYTES_A_ROW + _BYTES_A_WEIGHT * self._design.columns(game)
        with enough_memory():
            rows = max(1, min((config.memory << 20) // row_bytes, 2**30))
            self._model = build_model(game, self._design, rows)
            is_table = config.representation == "table"
            self._visits = np.zeros(len(self._model.weights) * is_table, np.float32)
            self._buffers = self._make_buffers()
        if config.start_from:
            self._start_from(config.start_from)
        self.advance(0)

    def _make_buffers(self) -> tuple[Any, ...]:
        seats, room = self._game.seat_count, self._model.layout.room
        chains = 1 if self._method.is_duel else seats
        slots = chains << min(self._method.horizon, self._method.move_limit).bit_length()
        features = np.zeros(slots * room, np.int64), np.zeros(slots * room)
        spare = np.zeros(self._game.action_count + len(self._model.macro_starts))
        return (
            np.zeros(chains, CHAIN),
            np.zeros(slots, PENDING),
            *features,
            *np.zeros((3, seats)),
            spare,
        )

    def _start_from(self, path: str) -> None:
        checkpoint = read_checkpoint(path)
        checkpoint.check_game(self._game)
        if checkpoint.architecture.get("kind") != "linear":
            raise bad_config(f"start_from: {path} is not a table or a linear model")
        ours, theirs = self._design, stored_design(checkpoint)
        require_fit(checkpoint, theirs, self._game)
        ignored = {"discount", "in_game_units"} | (
            {"tilings", "tiles"} if not ours.bounds else set()
        )
        for name in (name for name in Design._fields if name not in ignored):
            if (getattr(ours, name) or None) != (getattr(theirs, name) or None):
                raise bad_config(f"start_from: {path} differs from this model in its {name}")
        self._load_model(checkpoint.tensors)
        # These values came from rewards that this run has yet to meet.
        self._tally["largest"] = np.abs(checkpoint.tensors["weights"]).max(initial=0)

    def _load_model(self, tensors: Mapping[str, Any]) -> None:
        if len(tensors["keys"]) > len(self._model.table.keys):
            raise bad_config("memory: too little for the stored table")
        self._model = with_tensors(self._model, tensors)
        if len(self._visits):
            # What was worked out some other way should not be lost to its first sample.
            visits = tensors.get("visits", 100.0 * (tensors["weights"] != 0)).ravel()
            self._visits[: len(visits)] = visits

    @property
    def steps(self) -> int:  # type: ignore[override]
        return int(self._tally["steps"][0])

    def advance(self, steps: int) -> None:
        model = self._model
        with model_link(self._start, model, self._knowledge, self._answers) as link:
            parts = (link._replace(rng=self._rng), model, make_choices(model), self._method)
            buffers: tuple[Any, ...] = (self._visits, *self._buffers, self._log, self._tally)
            learn(Run(*parts, self._exploration, *buffers), min(steps, 2**62))
        if self._tally["diverged"][0]:
            raise DivergedError("DIVERGED", DIVERGENCE)

    def metrics(self) -> dict[str, float]:
        now, before = self._tally[0], self._reported[0]
        figures = {"episodes": float(now["episodes"])}
        for name, total, count in (
            ("return", "returns", "episodes"),
            ("error", "errors", "updates"),
        ):
            if now[count] > before[count]:
                figures[name] = float((now[total] - before[total]) / (now[count] - before[count]))
        if self._method.tracks_regret:
            figures["regret"] = float(now["regret"])
        if len(self._visits):
            figures["states"] = float(self._model.table.used[0])
        self._reported = self._tally.copy()
        return figures

    def save(self) -> Learned:
        tensors = model_tensors(self._model)
        if len(self._visits):
            tensors["visits"] = self._visits[: tensors["weights"].size]
        tensors |= {"rng": self._rng, "tally": self._tally.view(np.uint8)}
        return Learned({**self._design.to_json(), "trained_with": self._digest}, tensors)

    def restore(self, learned: Learned) -> None:
        if learned.architecture.get("trained_with") != self._digest:
            raise bad_config("knowledge: the file has changed since this run began")
        if not tensors_fit(self._game, self._design, learned.tensors):
            raise bad_config("cannot resume: the stored weights do not fit the stored settings")
        self._load_model(learned.tensors)
        self._rng[:] = learned.tensors["rng"]
        self._tally = learned.tensors["tally"].copy().view(TALLY)
        self._reported = self._tally.copy()

    def move_values(self) -> MoveValues:
        """Reads what has been learned so far, without a checkpoint."""
        playing = self._knowledge.for_playing(self._design)
        tensors = {name: each.copy() for name, each in self.save().tensors.items()}
        return MoveValues(self._game, self._design, tensors, playing)


@contextmanager
def enough_memory() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise bad_config(
            "this machine has too little memory; lower memory or n_steps, or use fewer features"
        ) from None


def _in_use(knowledge: Knowledge, config: PlayConfig, design: Design) -> Knowledge:
    estimates = config.shaping or config.initial_from_heuristic or config.cutoff
    return knowledge.for_playing(design)._replace(
        estimate=knowledge.estimate if estimates else None,
        subgoals=knowledge.subgoals if config.subgoal_reward else None,
    )


class TdLearner(PlayLearner):
    config_class: ClassVar[type[Config]] = TdConfig

    def __init__(self, game: Game[Any], algorithm: str, config: TdConfig, seed: int) -> None:
        if config.representation != "table" and (config.exploration == "ucb" or config.averaging):
            raise bad_config("ucb and averaging count visits, so they need representation=table")
        if algorithm == "monte-carlo" and config.n_steps != 1:
            raise bad_config("n_steps: monte-carlo always uses the whole return")
        if algorithm == "q-learning" and config.values == "state":
            raise bad_config("values=state predicts a policy's value; use sarsa or monte-carlo")
        if not config.step_size and not config.averaging:
            raise bad_config("step_size: with 0 and no averaging, nothing would be learned")
        how = Exploration(
            RULES.index(config.exploration),
            config.epsilon,
            config.explore_steps,
            config.temperature,
            config.confidence,
        )
        self._set_up(
            game,
            config,
            seed,
            AT_RANDOM if config.policy else how,
            make_log(0),
            off_policy=algorithm == "q-learning",
            horizon=game.move_limit + 1 if algorithm == "monte-carlo" else config.n_steps,
            step_decay=float(config.step_decay),
            averaging=config.averaging,
        )

    @classmethod
    def defaults(cls, game: Game[Any], algorithm: str, given: Mapping[str, Any]) -> dict[str, Any]:
        return td_defaults(game, algorithm, given)
