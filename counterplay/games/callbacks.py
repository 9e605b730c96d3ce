"""The entry point of a game in plain Python: compiled code calls back, so there is one search."""

import ctypes
import random
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import Any

from counterplay.games import link as ops
from counterplay.games.checked import checked_moves, checked_numbers, checked_returns, checked_seat
from counterplay.games.game import CHANCE, OVER, Game
from counterplay.games.link import ENTRY_SIGNATURE, Link
from counterplay.games.ratings import USELESS
from counterplay.games.rules import WHOLE_PLAYOUT
from counterplay.jit import Floats, Ints
from counterplay.jit.compile import cached
from counterplay.jit.pointers import address_of, call_c_address

Callback = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 4)
# What a callback returns when it has an exception to pass on. ctypes would swallow it.
_FAILED = -(2**40)
_HIGHEST_RATING = -USELESS / 2


class CallbackError(Exception):
    """Unwinds compiled code. `Callbacks.failure` holds the cause."""


class InterruptedSearchError(Exception):
    """The time ran out in the middle of a simulation."""


def _entry(link: Link, op: int, slot: int, number: int) -> int:
    answer: int = call_c_address(link.config[0], (op, slot, number))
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
    ) -> None:
        self.failure: BaseException | None = None
        self._game, self._states, self._must_stop = game, states, must_stop
        self._moves, self._numbers, self._played = buffers
        self._rng = random.Random(seed)
        self._keys: dict[Hashable, int] = {}
        # Until the root has its moves there is no answer to stop with.
        self._has_root = False

    def __call__(self, op: int, slot: int, number: int) -> int:
        try:
            if self._has_root and self._must_stop():
                raise InterruptedSearchError
            return self._answer(op, slot, number)
        except BaseException as error:
            self.failure = error
            return _FAILED

    def _answer(self, op: int, slot: int, number: int) -> int:
        game, state = self._game, self._states[slot]
        if op == ops.APPLY:
            game.apply(state, number)
            return checked_seat(game, state)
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
        elif op == ops.KEY:
            # Python's own hashes collide too easily to stand for states.
            return self._keys.setdefault(game.key(state), len(self._keys))
        elif op == ops.ESTIMATE:
            self._write(checked_numbers(game, "estimate", game.estimate(state), game.seat_count))
        elif op == ops.CHANCE_ODDS:
            odds = game.chance_odds(state, self._moves[:number].tolist())
            self._write(checked_numbers(game, "chance_odds", odds, number))
        elif op == ops.RATE_MOVES:
            ratings = game.rate_moves(state, self._moves[:number].tolist())
            # Only a compiled game's ratings may claim a proof.
            ranks = [max(USELESS, min(rating, _HIGHEST_RATING)) for rating in ratings]
            self._write(checked_numbers(game, "rate_moves", ranks, number))
        else:
            return checked_seat(game, state)
        return 0

    def _write(self, numbers: Sequence[float]) -> None:
        self._numbers[: len(numbers)] = numbers

    def _play_out(self, state: Any, decisions: int, informed: bool) -> int:
        game, rng, played, must_stop = self._game, self._rng, self._played, self._must_stop
        to_move, legal_moves, apply, fraction = (
            game.to_move,
            game.legal_moves,
            game.apply,
            rng.random,
        )
        tracks = len(played) > 0
        for _ in range(2 * WHOLE_PLAYOUT):
            seat = to_move(state)
            if seat == OVER or (seat != CHANCE and not decisions):
                break
            if must_stop():
                raise InterruptedSearchError
            if seat == CHANCE:
                apply(state, game.draw_outcome(state, rng))
                continue
            if informed:
                move = game.informed_move(state, rng)
            else:
                moves = legal_moves(state) or checked_moves(game, state)
                move = moves[int(fraction() * len(moves))]
            if tracks and not played[move]:
                played[move] = seat + 1
            apply(state, move)
            decisions -= 1
        return checked_seat(game, state)
