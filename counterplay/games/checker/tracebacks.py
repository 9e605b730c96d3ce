"""Shows an author where their own code failed."""

import traceback
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from counterplay.games.compiled_game import CompiledGame
from counterplay.games.game import OVER, Game

_PACKAGE = Path(__file__).parents[2]


def format_frames(frames: Iterable[traceback.FrameSummary]) -> str:
    """Leaves out the frames that lead to the first of the author's."""
    frames = list(frames)
    ours = [i for i, frame in enumerate(frames) if Path(frame.filename).is_relative_to(_PACKAGE)]
    theirs = [index for index in range(min(ours, default=0), len(frames)) if index not in ours]
    return "".join(traceback.format_list(frames[min(theirs, default=0) :]))


def authors_traceback(game: Game[Any], line: Sequence[int], error: BaseException) -> str:
    if isinstance(game, CompiledGame):
        try:
            _interpret(game, line)
        except Exception as again:
            error = again if type(again) is type(error) else error
    frames = format_frames(traceback.extract_tb(error.__traceback__))
    ending = "".join(traceback.format_exception_only(error))
    return f"Traceback (most recent call last):\n{frames}{ending}"


def _interpret(game: CompiledGame, line: Sequence[int]) -> None:
    """Compiled code keeps no line numbers, but its rules also run as plain Python."""
    rules, config, state = game.rules, game.config, game.start()
    moves = np.zeros(game.most_moves, np.int64)
    numbers = np.zeros(max(game.most_moves, game.seat_count))
    for move in line:
        rules.apply(config, state, move)
    rules.returns(config, state, numbers[: game.seat_count])
    if (seat := rules.to_move(config, state)) == OVER:
        return
    count = rules.legal_moves(config, state, moves)
    if rule := rules.rate_moves if seat >= 0 else rules.chance_odds:
        rule(config, state, moves[:count], numbers[:count])
    if rules.estimate:
        rules.estimate(config, state, numbers[: game.seat_count])
    if rules.key:
        rules.key(config, state)
