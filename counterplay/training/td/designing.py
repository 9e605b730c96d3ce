"""Checks a config against a game, and designs the model that it asks for."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from counterplay.agents.learned.design import Design, misfit, observation_shape, tuples_misfit
from counterplay.agents.learned.knowledge import Knowledge, digest_of
from counterplay.agents.warmup import first_choice
from counterplay.errors import InvalidInputError, UnsupportedError, quote
from counterplay.games import Game, Position
from counterplay.training.td.config import PlayConfig
from counterplay.training.td.probe import probe
from counterplay.trust import trust

# The most rows that one default tuple may have.
_TUPLE_ROWS = 400_000


def bad_config(message: str) -> InvalidInputError:
    return InvalidInputError("BAD_CONFIG", message)


def design_model(game: Game[Any], config: PlayConfig, knowledge: Knowledge) -> Design:
    kind = config.representation
    _check(game, config, knowledge)
    own_key = kind == "table" and knowledge.abstract is not None
    game_key = game.offers("key") and not game.hidden_information and not config.symmetry
    by_key = kind == "table" and (own_key or game_key)
    if not by_key and kind != "own" and not game.offers("observe"):
        need = "observe or key" if kind == "table" and not game.hidden_information else "observe"
        raise UnsupportedError(
            "CANNOT_TRAIN", f"to be learned (as {kind}), {game.name} needs the method {need}"
        )
    ending_reward = config.subgoal_reward if config.values == "after-state" else 0.0
    own_estimate = config.initial_from_heuristic and knowledge.estimate
    needs_file = kind == "own" or own_key or own_estimate or (ending_reward and knowledge.subgoals)
    path = str(Path(config.knowledge).resolve()) if needs_file else ""
    design = Design(
        representation=kind,
        values=config.values,
        by_key=by_key,
        symmetry=config.symmetry,
        initial=config.initial,
        from_heuristic=config.initial_from_heuristic,
        discount=config.discount,
        tilings=config.tilings,
        tiles=config.tiles,
        bounds=_bounds(game) if kind == "tiles" else [],
        tuples=_tuples(game, config) if kind == "n-tuples" else [],
        macros=[_read_macro(game, names) for names in config.macros],
        feature_count=_count_features(game, config, knowledge) if kind == "own" else 0,
        subgoal_reward=ending_reward,
        in_game_units=not config.shaping and not config.subgoal_reward,
        knowledge=path,
        knowledge_digest=digest_of(path),
    )
    if config.knowledge:
        trust(str(Path(config.knowledge).resolve()), digest_of(config.knowledge))
    if cause := misfit(game, design):
        raise bad_config(cause)
    if design.values == "after-state" and design.seen_shape(game) and probe(game).hides_moves:
        raise bad_config(
            f"values=after-state: until chance has moved, {game.name} looks the same after any move"
        )
    return design


def _check(game: Game[Any], config: PlayConfig, knowledge: Knowledge) -> None:
    kind, by_action = config.representation, config.values == "action"
    looks_ahead = config.values == "after-state" or config.initial_from_heuristic
    estimates = config.shaping or config.initial_from_heuristic or config.cutoff
    problems = {
        "representation=own needs a knowledge file with features": kind == "own"
        and not knowledge.features,
        "subgoal_reward needs subgoals, in the game or a knowledge file": config.subgoal_reward
        and not (knowledge.subgoals or game.offers("subgoals")),
        "the knowledge file's abstract does not go with symmetry": (
            knowledge.abstract and kind == "table" and config.symmetry
        ),
        f"shaping, cutoff and initial_from_heuristic need an estimate, which {game.name} lacks; "
        "give one in a knowledge file": estimates
        and not (knowledge.estimate or game.offers("estimate")),
        "shaping does not go with after-states or initial_from_heuristic": config.shaping
        and looks_ahead,
        "macros and subgoal_reward are for games of one seat": (
            (config.macros or config.subgoal_reward) and game.seat_count > 1
        ),
        f"{game.name} has no symmetries": config.symmetry and not game.symmetries(),
        "symmetry needs a table, or n-tuples with values other than action": (
            config.symmetry and kind != "table" and (kind != "n-tuples" or by_action)
        ),
        "values=state cannot choose moves, so it needs a policy or demonstrations": (
            config.values == "state" and not (config.policy or config.demonstrations)
        ),
        "give a policy or demonstrations, not both": config.policy and config.demonstrations,
    }
    for message, applies in problems.items():
        if applies:
            raise bad_config(message)


def _first_turn(game: Game[Any]) -> Position:
    if position := first_choice(game, least_moves=1):
        return position
    raise UnsupportedError("CANNOT_TRAIN", f"no seat ever moves in {game.name}")


def _read_macro(game: Game[Any], names: list[str]) -> list[int]:
    state = _first_turn(game).state
    moves = {game.move_name(state, move).lower(): move for move in range(game.action_count)}
    if unknown := [name for name in names or [""] if name.strip().lower() not in moves]:
        raise bad_config(f"macros: {quote(unknown[0])} is not a move of {game.name}")
    return [moves[name.strip().lower()] for name in names]


def _count_features(game: Game[Any], config: PlayConfig, knowledge: Knowledge) -> int:
    assert knowledge.features
    here = _first_turn(game)
    move = here.legal_moves[0] if config.values == "action" else None
    features = knowledge.features(game, here.state, here.seat, move)
    if not isinstance(features, list | tuple | np.ndarray) or np.ndim(features) != 1:
        raise bad_config(f"knowledge: features must give a list of numbers, not {features!r:.60}")
    return len(features)


def _bounds(game: Game[Any]) -> list[list[float]]:
    """The environment's own where it gives them, or else twice the range seen in random play."""
    seen = probe(game).bounds
    margin = np.maximum(seen[:, 1:] - seen[:, :1], 1e-6) / 2
    given = getattr(game, "observation_bounds", None)
    given = np.full(seen.shape, np.inf) if given is None else given
    is_given = (abs(given) < 1e30) & (given[:, :1] < given[:, 1:])
    return list(np.where(is_given, given, seen + margin * [-1, 1]).tolist())


def _tuples(game: Game[Any], config: PlayConfig) -> list[list[list[int]]]:
    """Each tuple with its images. One that is itself an image of another is left out."""
    shape = observation_shape(game)
    usual = _usual_tuples(*shape, has_lines=game.seat_count > 1) if len(shape) == 3 else ()
    shapes = config.tuples or list(usual)
    if cause := tuples_misfit(shape, [[each] for each in shapes]):
        raise bad_config(cause)
    cells = shape[1] * shape[2]
    maps = [each.cells[:cells].tolist() for each in game.symmetries()] if config.symmetry else []
    groups, covered = [], set()
    for each in shapes:
        if frozenset(each) not in covered:
            groups.append([list(each), *([turn[cell] for cell in each] for turn in maps)])
            covered |= set(map(frozenset, groups[-1]))
    return groups


def _usual_tuples(planes: int, rows: int, columns: int, has_lines: bool) -> Iterator[list[int]]:
    """Every line of four and block of 2 x 3, or as much of the block as fits in memory."""
    size = min(6, int(math.log(_TUPLE_ROWS, planes + 1)))
    block = [divmod(index, 3) for index in range(size)]
    steps = [(0, 1), (1, 0), *([(1, 1), (1, -1)] if has_lines else [])]
    length = min(4, size, max(rows, columns))
    shapes = [[(down * i, across * i) for i in range(length)] for down, across in steps]
    for shape in [*shapes, block, [(column, row) for row, column in block]]:
        for top, left in np.ndindex(rows, columns):
            cells = [(top + down, left + across) for down, across in shape]
            if all(row < rows and 0 <= column < columns for row, column in cells):
                yield [row * columns + column for row, column in cells]
