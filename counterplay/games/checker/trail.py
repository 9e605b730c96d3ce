"""A line of moves that each check plays through on states of its own."""

import random
from collections.abc import Callable, Hashable, Iterator, Sequence
from time import monotonic
from typing import Any

from counterplay.games.checked import (
    RulesError,
    checked_apply,
    checked_moves,
    checked_odds,
    checked_seat,
)
from counterplay.games.checker.contents import contents
from counterplay.games.game import CHANCE, OVER, Game

# Beyond these plies only a sample is looked at, so that a long game still reaches its end.
_PLIES_IN_FULL = 200
_SAMPLE_STRIDE = 97
_STARTS_COMPARED = 20
_HABIT_SHARE = 0.7

RANDOMNESS_ADVICE = "rules must not draw random numbers or keep anything outside the state"


class OutOfTimeError(Exception):
    """Ends a check whose time has run out."""


class Trail:
    """`played` always holds the moves that reproduce whatever goes wrong next."""

    def __init__(self, game: Game[Any], seed: int) -> None:
        self.game = game
        self.seed = seed
        self.line: Sequence[int] = ()
        self.played: list[int] = []
        self.deadline = 0.0
        # For each key met so far: what follows from it, and the moves that led to it.
        self.futures: dict[Hashable, tuple[Hashable, Sequence[int]]] = {}
        self._origin: Hashable = None

    def start(self) -> Any:
        game, self.played = self.game, []
        state = game.start()
        found = contents(game, state)
        if self._origin is None:
            self._origin = found
        if found == self._origin:
            return state
        if all(found == contents(game, game.start()) for _ in range(_STARTS_COMPARED)):
            raise RulesError(
                "start gave a state that an earlier game had changed; build all of it anew",
                "shallow_copy",
            )
        raise RulesError(f"start gives different states; {RANDOMNESS_ADVICE}", "randomness")

    def wander(self, rng: random.Random, limit: int, habit: Callable[..., int] | None) -> bool:
        """Makes a new line, and says if it ends the game. A habit leads to rare positions."""
        game, state = self.game, self.start()
        self.line = self.played
        while (seat := checked_seat(game, state)) != OVER and len(self.line) < limit:
            self._mind_time()
            moves = checked_moves(game, state)
            if seat == CHANCE:
                odds = checked_odds(game, state, moves)
                # A habit takes rare outcomes as often as common ones.
                move = rng.choices(moves, [each > 0 for each in odds] if habit else odds)[0]
            elif habit and rng.random() < _HABIT_SHARE:
                move = habit(moves)
            else:
                move = rng.choice(moves)
            self.advance(state, move)
        return seat == OVER

    def visit(self, every: bool = False) -> Iterator[tuple[Any, int | None]]:
        """Each state with the line's next move, which is None at the end.

        Moves that are not legal are passed over, so any part of a line is a line too.
        """
        game, state = self.game, self.start()
        # A twin takes the questions, so that each state is yielded as `apply` left it.
        twin = self.start()
        for move in self.line:
            self._mind_time()
            if checked_seat(game, twin) == OVER:
                break
            if move in checked_moves(game, twin):
                ply = len(self.played)
                if every or self.looks_at(ply):
                    yield state, move
                self.played[ply:] = [move]
                checked_apply(game, state, move)
                checked_apply(game, twin, move)
        yield state, None

    def decisions(self) -> Iterator[tuple[Any, Sequence[int]]]:
        """Each state in which a seat is to move, with its legal moves."""
        for state, _ in self.visit():
            if checked_seat(self.game, state) >= 0:
                yield state, checked_moves(self.game, state)

    def advance(self, state: Any, move: int) -> None:
        self.played.append(int(move))
        checked_apply(self.game, state, move)

    def looks_at(self, ply: int) -> bool:
        self._mind_time()
        return ply < _PLIES_IN_FULL or ply % _SAMPLE_STRIDE == 0

    def names(self, line: Sequence[int]) -> tuple[str, ...]:
        """The line in the game's notation, or as numbers if its faults prevent that."""
        game, names = self.game, []
        try:
            state = game.start()
            for ply, move in enumerate(line):
                if move not in game.legal_moves(state):
                    break
                names.append(str(game.move_name(state, move)))
                if ply < len(line) - 1:  # the last move may be the one that fails
                    game.apply(state, move)
        except BaseException:
            names = []
        return tuple(names if len(names) == len(line) else map(str, line))

    def _mind_time(self) -> None:
        if monotonic() > self.deadline:
            raise OutOfTimeError
