"""The entry point of a game in plain Python: compiled code calls back, so there is one search."""

import ctypes
import random
from collections.abc import Callable, Generator, Hashable, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np

from counterplay.games import link as ops
from counterplay.games.cards import CardGame, Sight
from counterplay.games.cards.dealer import hands_of
from counterplay.games.checked import (
    RulesError,
    checked_moves,
    checked_numbers,
    checked_odds,
    checked_returns,
    checked_seat,
)
from counterplay.games.game import CHANCE, OVER, Game
from counterplay.games.link import APPLY, ENTRY_SIGNATURE, Link
from counterplay.games.playouts import PlaysOut
from counterplay.games.ratings import USELESS
from counterplay.games.rules import WHOLE_PLAYOUT
from counterplay.jit import Floats, Ints
from counterplay.jit.compile import cached
from counterplay.jit.pointers import address_of, call_c_address

# A question is one word: five bits for the operation, 27 for the slot, and then the number.
Callback = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)
# What a callback returns when it has an exception to pass on. ctypes would swallow it.
_FAILED = -(2**40)
HIGHEST_RATING = -USELESS / 2


class CallbackError(Exception):
    """Unwinds compiled code. `Callbacks.failure` holds the cause."""


class InterruptedSearchError(Exception):
    """The time ran out in the middle of a simulation."""


def bad_observation(game: Game[Any], size: int) -> RulesError:
    return RulesError(f"{game.name}: observe must always give {size} finite numbers", "observe")


def _entry(link: Link, op: int, slot: int, number: int) -> int:
    answer: int = call_c_address(link.config[0], (number << 32 | slot << 5 | op,))
    if answer == _FAILED:
        raise CallbackError
    return answer


_compiled_entry = cached(_entry, [__name__], no_cpython_wrapper=True)


@cache
def entry_address() -> int:
    return address_of(_compiled_entry, ENTRY_SIGNATURE)


class Callbacks:
    """Answers one search's questions, checking each answer, since compiled code will not."""

    def __init__(
        self,
        game: Game[Any],
        states: list[Any],
        buffers: tuple[Ints, Floats, Ints],
        seed: int,
        must_stop: Callable[[], object],
        sight: Sight | None,
        observation_size: int,
    ) -> None:
        self._sight, self._observation_size = sight, observation_size
        self.failure: BaseException | None = None
        self._game, self._states, self._must_stop = game, states, must_stop
        self._moves, self._numbers, self._played = buffers
        self._rng = random.Random(seed)
        self._keys: dict[Hashable, int] = {}
        # Until the root has its moves there is no answer to stop with.
        self._has_root = False

    def pointer(self) -> Any:
        """The C function that compiled code calls."""
        answers = self._answers()
        next(answers)
        return Callback(answers.send)

    def _answers(self) -> Generator[int, int, None]:
        """A generator resumes inside its `try`. On entry to a function, Ctrl-C would escape it."""
        game, states, must_stop = self._game, self._states, self._must_stop
        answer = 0
        try:
            while True:
                question = yield answer
                if self._has_root and must_stop():
                    raise InterruptedSearchError
                op, slot, number = question & 31, question >> 5 & 2**27 - 1, question >> 32
                if op == APPLY:  # by far the commonest
                    self._apply(slot, number)
                    answer = checked_seat(game, states[slot])
                else:
                    answer = self._answer(op, slot, number)
        except GeneratorExit:
            raise
        except BaseException as error:
            self.failure = error
        yield _FAILED

    def _apply(self, slot: int, move: int) -> None:
        self._game.apply(self._states[slot], move)

    def _answer(self, op: int, slot: int, number: int) -> int:
        game, state = self._game, self._states[slot]
        if op == ops.COPY:
            self._states[slot] = game.copy(self._states[number])
        elif op == ops.RETURNS:
            self._write(checked_returns(game, state))
        elif op in (ops.RANDOM_PLAYOUT, ops.INFORMED_PLAYOUT):
            return self._play_out(state, number, op == ops.INFORMED_PLAYOUT)
        elif op == ops.LEGAL_MOVES:
            moves = checked_moves(game, state)
            self._moves[: len(moves)] = moves
            self._has_root = True
            return len(moves)
        elif op == ops.REDEAL:
            assert isinstance(game, CardGame)
            assert self._sight
            hands = hands_of(self._moves[:number].tolist(), game.seat_count + 1)
            self._states[slot] = game.redealt(self._sight, hands)
        elif op == ops.OBSERVE:
            seen = np.ravel(game.observe(state, number))
            if len(seen) != self._observation_size or not np.isfinite(seen).all():
                raise bad_observation(game, self._observation_size)
            self._numbers[: len(seen)] = seen
        elif op == ops.SEES:
            return not isinstance(game, CardGame) or bool(game.sees(state, number))
        elif op == ops.KEY:
            # Python's own hashes collide too easily to stand for states.
            return self._keys.setdefault(game.key(state), len(self._keys))
        elif op == ops.ESTIMATE:
            self._write(checked_numbers(game, "estimate", game.estimate(state), game.seat_count))
        elif op == ops.CHANCE_ODDS:
            self._write(checked_odds(game, state, self._moves[:number].tolist()))
        elif op == ops.RATE_MOVES:
            ratings = game.rate_moves(state, self._moves[:number].tolist())
            # Only a compiled game's ratings may claim a proof.
            ranks = [max(USELESS, min(rating, HIGHEST_RATING)) for rating in ratings]
            self._write(checked_numbers(game, "rate_moves", ranks, number))
        else:
            return checked_seat(game, state)
        return 0

    def _write(self, numbers: Sequence[float]) -> None:
        self._numbers[: len(numbers)] = numbers

    @cached_property
    def _whole_playout(self) -> Callable[[Any], object] | None:
        if isinstance(self._game, PlaysOut) and not len(self._played):
            return self._game.random_playouts(self._rng.getrandbits(62))
        return None

    def _play_out(self, state: Any, decisions: int, informed: bool) -> int:
        if decisions >= WHOLE_PLAYOUT and not informed and self._whole_playout:
            self._whole_playout(state)
            return OVER
        game, rng, played, must_stop = self._game, self._rng, self._played, self._must_stop
        to_move, legal_moves, apply = game.to_move, game.legal_moves, game.apply
        fraction, tracks = rng.random, len(played) > 0
        for _ in range(2 * WHOLE_PLAYOUT):
            seat = to_move(state)
            if seat == OVER:
                return OVER
            if must_stop():
                raise InterruptedSearchError
            if seat == CHANCE:
                apply(state, game.draw_outcome(state, rng))
                continue
            if not decisions:
                break
            if informed:
                move = game.informed_move(state, rng)
            else:
                moves = legal_moves(state)
                try:
                    move = moves[int(fraction() * len(moves))]
                except (IndexError, TypeError):
                    move = checked_moves(game, state)[0]  # raises an error that names the cause
            if tracks and not played[move]:
                played[move] = seat + 1
            apply(state, move)
            decisions -= 1
        return checked_seat(game, state)
