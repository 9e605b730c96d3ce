"""One game in progress, as both libraries' environments see it: chance moves by itself."""

import operator
import random
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from counterplay.errors import InvalidInputError, UnsupportedError
from counterplay.games import CHANCE, OVER, Game, Position, load_game
from counterplay.games.adapters import varied_setup, was_truncated
from counterplay.specs import bad_option

RENDER_MODES = ["ansi"]


class Playthrough:
    def __init__(self, game: Game[Any] | str, render_mode: str | None) -> None:
        self.game = load_game(game) if isinstance(game, str) else game
        if not self.game.offers("observe"):
            raise UnsupportedError(
                "NO_OBSERVATIONS", f"{self.game.spec} has no observe method, so it has no input"
            )
        if render_mode not in (None, *RENDER_MODES):
            raise bad_option(f"render_mode must be 'ansi' or None, not {render_mode!r}")
        self._renders = render_mode is not None
        self.restart(0)

    def restart(self, seed: int) -> None:
        game = self.game
        self._rng = random.Random(seed)
        setup = varied_setup(game, seed)
        self.state = game.parse_snapshot(setup) if setup else game.start()
        self._moves: list[int] = []
        self._decisions = 0
        self._paid = [0.0] * game.seat_count
        self._settle()

    def _apply(self, move: int) -> None:
        self.game.apply(self.state, move)
        self._moves.append(move)

    def _settle(self) -> None:
        game, state = self.game, self.state
        while (seat := game.to_move(state)) == CHANCE:
            self._apply(game.draw_outcome(state, self._rng))
        self.seat = seat
        self.terminated = seat == OVER and not was_truncated(game, state)
        self.truncated = not self.terminated and (
            seat == OVER or self._decisions >= game.move_limit
        )
        # After a truncation these are still the moves that a learner bootstraps over.
        self.legal_moves = [] if seat == OVER else list(game.legal_moves(state))

    def play(self, action: Any, ignore_illegal: bool = False) -> list[float]:
        """What the move, and chance after it, pays each seat."""
        if self.terminated or self.truncated:
            raise InvalidInputError("GAME_OVER", "the episode is over; call reset")
        move = operator.index(action)
        if move in self.legal_moves:
            self._apply(move)
        elif not ignore_illegal:
            raise InvalidInputError(
                "ILLEGAL_MOVE", f"action {move} is illegal here; choose by the action mask"
            )
        self._decisions += 1
        self._settle()
        before, self._paid = self._paid, list(self.game.returns(self.state))
        return [float(now - then) for now, then in zip(self._paid, before, strict=True)]

    def observe(self, seat: int) -> NDArray[np.float32]:
        return np.array(self.game.observe(self.state, seat), np.float32)

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(-np.inf, np.inf, self.observe(0).shape, np.float32)

    def mask(self, seat: int) -> NDArray[np.int8]:
        mask = np.zeros(self.game.action_count, np.int8)
        if seat == self.seat:
            mask[self.legal_moves] = 1
        return mask

    def render(self) -> str | None:
        """While a card game lasts, only what the seat to move may see."""
        if not self._renders:
            return None
        position = Position(self.game, self.state, "", tuple(self._moves))
        return (position if position.is_over else self.game.view_for(position, self.seat)).diagram
