"""The loop of expert iteration: search a move in every game, then learn from the latest."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from counterplay.agents.checkpoint import read_checkpoint
from counterplay.agents.checkpoint.storage import damaged
from counterplay.agents.network.agent import NetworkAgent
from counterplay.agents.network.design import Head
from counterplay.agents.network.guide import NetworkGuide
from counterplay.agents.network.onnx_runtime import Predict
from counterplay.agents.network.runner import predictor
from counterplay.agents.search.plan import Plan
from counterplay.errors import UnsupportedError
from counterplay.games import Game
from counterplay.games.random_play import value_size
from counterplay.seeds import derive_seed
from counterplay.specs import bad_option
from counterplay.training.deep.defaults import fitting_replay, network_defaults
from counterplay.training.deep.learner import NetworkLearner
from counterplay.training.deep.policy_gradient import legal_log_odds
from counterplay.training.deep.self_play import draw_legal
from counterplay.training.deep.tables.plain import PlainTables
from counterplay.training.expert.config import ExpertConfig
from counterplay.training.expert.lessons import Lessons
from counterplay.training.expert.searches import Searches, require_room
from counterplay.training.learner import Learned
from counterplay.training.saved_state import Arrays, grouped, part_of

_USUAL = {"games": 256, "optimizer": "muon", "learning_rate": 2e-3, "weight_decay": 0.02}
_RANGE_SAMPLE = 256
_LEAST_WINDOW = 10_000


class ExpertLearner(NetworkLearner):
    config_class = ExpertConfig
    step_name = "positions"
    _config: ExpertConfig

    @classmethod
    def defaults(cls, game: Game[Any], algorithm: str, given: Mapping[str, Any]) -> dict[str, Any]:
        chosen = {**_USUAL, **network_defaults(game, given), "opening_moves": 8}
        chosen["replay_size"] = fitting_replay(game, 500_000, 6 * game.action_count)
        if start := given.get("start"):
            design = _starting_network(game, algorithm, str(start)).design
            chosen |= {"network": design.body, "width": design.width, "depth": design.depth}
            chosen |= {"head_start": 0} if design.head == "expert" else {}
        return chosen

    def _outputs(self) -> tuple[Head, float | None]:
        if refusal := self._game.search_refusal:
            raise UnsupportedError(
                "CANNOT_SEARCH", f"{self._algorithm} cannot search {self._game.spec}: {refusal}"
            )
        return "expert", value_size(self._game)

    def _begin(self) -> None:
        config, game = self._config, self._game
        self._tables = PlainTables(game, self.design, config.games, self._seed)
        require_room(config, self._tables.turn.masks.sum(axis=1).mean())
        self._guiding = self._playing_tensors(self._tables.turn.observations)
        self._guide = NetworkGuide(self.design, self._predictor(), lambda game: None)
        plan = self._plan()
        self._lessons = Lessons(config, self._tables.turn, plan.traits, self.design.value_unit or 1)
        self._searches = Searches(game, self._guide, plan, config, self._threads)
        self._owed = 0.0
        self._searches.search(plan, self._tables.views(), np.random.default_rng(0))  # compiles

    def close(self) -> None:
        self._searches.close()

    def start_afresh(self) -> None:
        """Takes the layers that the other network has too, which is all but some outputs."""
        if not self._config.start:
            return
        other = _starting_network(self._game, self._algorithm, self._config.start)
        for setting, field in (("network", "body"), ("width", "width"), ("depth", "depth")):
            if (found := getattr(other.design, field)) != getattr(self.design, field):
                raise bad_option(
                    f"{self._algorithm}: start has the {setting} {found}, so leave that setting out"
                )
        tensors = self.network.tensors() | dict(other.checkpoint.tensors)
        try:
            for network in (self.network, self.optimiser.mean):
                network.load(tensors)
        except ValueError as error:
            raise damaged(other.checkpoint.path, str(error)) from None
        self._renew_guide(self._playing_tensors(self._tables.turn.observations))

    def _plan(self) -> Plan:
        config = self._config
        early = max(0.0, 1 - self.steps / config.head_start) if config.head_start else 0.0
        options: dict[str, Any] = {
            "mix": early,
            "heuristic": early,
            "solve": config.solve,
            "batch": 1,
            "curiosity": 0.75,
        }
        # The targets must come from the search, not from the Q that they will train.
        options |= {"trust": 0, "prune": 0, "minimax": 0, "unseen": "track"}
        return Plan.of(self._game, True, options, self._guide.advice(self._game))

    def _round(self) -> None:
        config, tables = self._config, self._tables
        found = self._searches.search(self._plan(), tables.views(), self._rng)
        if (early := tables.in_opening(config.opening_moves)).any():
            found.moves[early] = draw_legal(self._rng, tables.turn.masks[early])
        self._lessons.add_moves(tables.turn, found, early)
        lengths = tables.lengths()
        self._lessons.add_outcome(outcome := tables.step(found.moves))
        self._figures["length"] += (lengths[outcome.ended] + 1).tolist()
        self._owed += config.games * config.reuse / config.batch
        while self._owed >= 1:
            self._owed -= 1
            self._update()
        if self.steps // (config.games * self._team.size) % config.refresh == 0:
            self._renew_guide(self._playing_tensors(self._lessons.recent(_RANGE_SAMPLE)))

    def _update(self) -> None:
        config = self._config
        window = max(_LEAST_WINDOW, math.ceil(config.window * self.steps / self._team.size))
        seen, masks, policies, q, q_weights, values = self._lessons.draw(window, self._rng)
        self._mirrors.apply(self._rng, seen, masks, policies, q, q_weights)
        logits, guessed_values, guessed_q = self.network(seen)
        log_odds, weights = legal_log_odds(logits, self._tensor(masks)), self._tensor(q_weights)
        policy_loss = (self._tensor(policies) * log_odds).sum() / -len(seen)
        value_loss = torch.nn.functional.mse_loss(guessed_values[:, 0], self._tensor(values))
        q_loss = (weights * (guessed_q - self._tensor(q)).square()).sum() / weights.sum().clamp(
            min=1
        )
        self.optimiser.step(
            policy_loss + config.value_weight * value_loss + config.q_weight * q_loss
        )
        self._record(policy_loss=policy_loss, value_loss=value_loss, q_loss=q_loss)

    def _playing_tensors(self, sample: NDArray[Any]) -> dict[str, NDArray[Any]]:
        playing = self.optimiser.playing
        ranges = playing.ranges(sample) if self._config.quantise and self.optimiser.updates else {}
        return {name: each.copy() for name, each in playing.tensors().items()} | ranges

    def _predictor(self) -> Predict:
        return predictor(self.design, self._guiding, str(self.network.device))

    def _renew_guide(self, tensors: Arrays) -> None:
        self._guiding = dict(tensors)
        self._guide.replace(self._predictor())

    def save(self) -> Learned:
        sample = self._lessons.recent(4 * _RANGE_SAMPLE)
        tensors = self._playing_tensors(sample) if len(sample) else self._guiding
        return super().save()._replace(tensors=tensors)

    def _save_learning(self) -> dict[str, NDArray[Any]]:
        return super()._save_learning() | grouped(guide=self._guiding)

    def _restore_learning(self, saved: Arrays) -> None:
        super()._restore_learning(saved)
        guiding = part_of(saved, "guide")
        self.network.frozen().load(guiding)  # checks the shapes, which compiled code relies on
        self._renew_guide(guiding)

    def _save_play(self) -> Arrays:
        kept = grouped(tables=self._tables.save(), lessons=self._lessons.experience.save())
        return kept | {"owed": np.array(self._owed)}

    def _restore_play(self, saved: Arrays) -> None:
        if saved:
            self._tables.restore(part_of(saved, "tables"))
            self._lessons.experience.restore(part_of(saved, "lessons"))
            self._owed = float(saved["owed"])
        else:
            seed = derive_seed(self._seed, self.steps)
            self._tables = PlainTables(self._game, self.design, self._config.games, seed)


def _starting_network(game: Game[Any], algorithm: str, path: str) -> NetworkAgent:
    checkpoint = read_checkpoint(path)
    checkpoint.check_game(game)
    if checkpoint.architecture.get("kind") != "network":
        raise bad_option(f"{algorithm}: start needs a network, and {path} holds none")
    return NetworkAgent(checkpoint, "cpu")
