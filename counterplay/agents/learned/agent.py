"""Plays the move that a table or a linear model values most."""

from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from counterplay.agents.agent import Budget, Candidate, Decision, StopReason, Watch
from counterplay.agents.checkpoint import Checkpoint, CheckpointAgent
from counterplay.agents.learned.design import Design, build_model, model_link, with_tensors
from counterplay.agents.learned.features import value_choices
from counterplay.agents.learned.knowledge import Knowledge, digest_of, load_knowledge
from counterplay.agents.learned.model import START, STATE, Choices, Model, make_choices
from counterplay.errors import InvalidInputError
from counterplay.games import Game, Position
from counterplay.games.link import COPY, Link, ask
from counterplay.jit import kernel
from counterplay.jit.pointers import lighten
from counterplay.seeds import derive_seed


class LinearAgent(CheckpointAgent):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self._design = Design.from_json(checkpoint.architecture)
        self._knowledge = _trusted_knowledge(checkpoint.path, self._design)
        self._models: WeakKeyDictionary[Game[Any], Model] = WeakKeyDictionary()

    def _model(self, game: Game[Any]) -> Model:
        if game not in self._models:
            self.check_game(game)
            tensors = self.checkpoint.tensors
            # A table with no room to spare never changes, so threads can share it.
            model = build_model(game, self._design, len(tensors["keys"]))
            if tensors["weights"].size != model.weights.size:
                raise _refusal(self.checkpoint.path, "its weights do not fit its architecture")
            self._models[game] = with_tensors(model, tensors)
        return self._models[game]

    def _decide(
        self,
        position: Position,
        budget: Budget,
        seed: int,
        candidate_count: int,
        watch: Watch | None,
    ) -> Decision:
        model = self._model(position.game)
        choices = make_choices(model)
        with model_link(position, model, self._knowledge) as link:
            count = _value_position(model, choices, link, position.seat)
        # A macro counts for its first move. Choosing afresh at each step can only do better.
        pairs = zip(choices.moves[:count].tolist(), choices.values[:count].tolist(), strict=True)
        values = dict(sorted(pairs, key=lambda pair: pair[1]))
        ranked = sorted(values, key=values.__getitem__, reverse=True)
        tied = [move for move in ranked if values[move] == values[ranked[0]]]
        move = tied[derive_seed(seed, len(position.moves)) % len(tied)]
        ranked.sort(key=lambda other: other != move)
        shown = values if self._design.in_game_units else {}
        candidates = tuple(
            Candidate(each, (each in tied) / len(tied), shown.get(each))
            for each in ranked[:candidate_count]
        )
        return Decision(move, StopReason.NO_SEARCH, shown.get(move), 0, candidates)


@kernel
def _value_position(model: Model, choices: Choices, arrays: Link, seat: int) -> int:
    link = lighten(arrays)
    ask(link, COPY, STATE, START)
    return value_choices(lighten(model), lighten(choices), link, seat)


def _trusted_knowledge(folder: Path, design: Design) -> Knowledge:
    """A checkpoint brings no code. It may only point to the very file that it was trained with."""
    if not design.knowledge:
        return Knowledge()
    path = Path(design.knowledge)
    is_outside = path.is_absolute() and not path.resolve().is_relative_to(folder.resolve())
    is_plain = path.suffix == ".py" and path == path.resolve() and path.is_file()
    if not (is_outside and is_plain) or digest_of(design.knowledge) != design.knowledge_digest:
        raise _refusal(folder, f"it needs the file that it was trained with, unchanged, at {path}")
    return load_knowledge(design.knowledge)


def _refusal(folder: Path, cause: str) -> InvalidInputError:
    return InvalidInputError("BAD_CHECKPOINT", f"checkpoint {folder}: {cause}")
