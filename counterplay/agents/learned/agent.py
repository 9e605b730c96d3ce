"""Plays the move that a table or a linear model values most."""

import math
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from pydantic import ValidationError

from counterplay.agents.agent import Budget, Candidate, Decision, StopReason, Watch, value_range
from counterplay.agents.checkpoint import Checkpoint, CheckpointAgent
from counterplay.agents.checkpoint.storage import bad_architecture, damaged
from counterplay.agents.learned.building import tensors_fit
from counterplay.agents.learned.design import Design, misfit
from counterplay.agents.learned.guide import LinearGuide
from counterplay.agents.learned.knowledge import Knowledge, load_knowledge, require_trusted
from counterplay.agents.learned.values import MoveValues
from counterplay.agents.search.guide import Guide
from counterplay.agents.warmup import first_choice
from counterplay.games import Game, Position
from counterplay.seeds import derive_seed


class LinearAgent(CheckpointAgent):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self.design = stored_design(checkpoint)
        self._knowledge = _trusted_knowledge(checkpoint.path, self.design)
        self._values: WeakKeyDictionary[Game[Any], MoveValues] = WeakKeyDictionary()

    def check_game(self, game: Game[Any]) -> None:
        if game not in self._values:
            require_fit(self.checkpoint, self.design, game)
            tensors = self.checkpoint.tensors
            self._values[game] = MoveValues(game, self.design, tensors, self._knowledge)

    def as_guide(self) -> Guide:
        return LinearGuide(self._values_for, self.design.in_game_units)

    def _values_for(self, game: Game[Any]) -> MoveValues:
        self.check_game(game)
        return self._values[game]

    def prepare(self, game: Game[Any]) -> None:
        if position := first_choice(game):
            self.decide(position)

    def _decide(
        self,
        position: Position,
        budget: Budget,
        seed: int,
        candidate_count: int,
        watch: Watch | None,
    ) -> Decision:
        values = self._values_for(position.game)(position)
        worst, best = self._value_range(position.game)
        # A linear estimate can exceed the best return, and must not outrank a win in hand.
        ranked = sorted(values, key=lambda move: (values[move] == best, values[move]), reverse=True)
        tied = [move for move in ranked if values[move] == values[ranked[0]]] or ranked
        move = tied[derive_seed(seed, position.ply) % len(tied)]
        ranked.sort(key=lambda other: other != move)
        shown = {
            each: min(max(values[each], worst), best)
            for each in values
            if self.design.in_game_units
        }
        candidates = tuple(
            Candidate(each, (each in tied) / len(tied), shown.get(each))
            for each in ranked[:candidate_count]
        )
        return Decision(move, StopReason.NO_SEARCH, shown.get(move), 0, candidates)

    def _value_range(self, game: Game[Any]) -> tuple[float, float]:
        bounds = value_range(game) if self.design.in_game_units else None
        return bounds or (-math.inf, math.inf)


def stored_design(checkpoint: Checkpoint) -> Design:
    try:
        return Design.from_json(checkpoint.architecture)
    except ValidationError as error:
        raise bad_architecture(checkpoint.path, error) from None


def require_fit(checkpoint: Checkpoint, design: Design, game: Game[Any]) -> None:
    checkpoint.check_game(game)
    if cause := misfit(game, design):
        raise damaged(checkpoint.path, f"architecture: {cause}")
    if not tensors_fit(game, design, checkpoint.tensors):
        raise damaged(checkpoint.path, "its weights do not fit its architecture")


def _trusted_knowledge(folder: Path, design: Design) -> Knowledge:
    if not design.knowledge:
        return Knowledge()
    require_trusted(folder, design.knowledge, design.knowledge_digest)
    return load_knowledge(design.knowledge).for_playing(design)
