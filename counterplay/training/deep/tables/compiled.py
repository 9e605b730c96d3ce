"""A compiled game at every table, all stepped in one call."""

import math
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.agents.network.design import Design
from counterplay.games import CHANCE, OVER, Position
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.link import (
    APPLY,
    COPY,
    LEGAL_MOVES,
    OBSERVE,
    RANDOM_PLAYOUT,
    RETURNS,
    TO_MOVE,
    Link,
    ask,
)
from counterplay.games.linking import linked
from counterplay.jit import Floats, Ints, compiled, kernel
from counterplay.jit.pointers import clear, lighten
from counterplay.seeds import derive_seed
from counterplay.training.deep.tables.base import Outcome, Parting, Tables, Turn

# The link's slot 0 holds the start, and the tables follow.
_START = 0
_NO_MOVE = -1


class _Arrays(NamedTuple):
    """Flat, with the table outermost."""

    observations: NDArray[Any]
    masks: NDArray[np.bool_]
    seats: Ints
    rewards: NDArray[np.float32]
    ended: NDArray[np.bool_]
    paid: Floats  # each seat's returns so far
    plies: Ints
    luck: Ints  # each table's own generator
    first_luck: Ints  # as it was when the game began


class CompiledTables(Tables):
    """It saves moves and not states: a file may be a stranger's, and the rules check nothing."""

    def __init__(self, game: CompiledGame, design: Design, count: int, seed: int) -> None:
        self._game, self._exit = game, ExitStack()
        start, size = Position.parse(game), math.prod(design.shape)
        self._link = self._exit.enter_context(
            linked(start, 1 + count, seed, False, bool, width=size)
        )
        self.turn = Turn.blank(game, design.input, count)
        self._outcome = Outcome(np.zeros((count, game.seat_count), "f4"), np.ones(count, bool))
        paid, plies = np.zeros(count * game.seat_count), np.zeros(count, np.int64)
        flat = (each.ravel() for each in (*self.turn, *self._outcome[:2]))
        luck = np.array([derive_seed(seed, table) for table in range(count)])
        self._arrays = _Arrays._make((*flat, paid, plies, luck, luck.copy()))
        self._tables, self._history = np.arange(count), np.zeros((1, count), np.int32)  # by ply
        _face(self._link, self._arrays)
        _move(self._link, self._arrays, np.full(count, _NO_MOVE), game.move_limit)  # compiles

    def step(self, moves: NDArray[np.int64]) -> Outcome:
        plies = self._arrays.plies
        if plies.max() == len(self._history):
            self._history = np.tile(self._history, (2, 1))
        self._history[plies, self._tables] = moves
        partings: list[Parting] = []
        if _move(self._link, self._arrays, moves, self._game.move_limit):
            partings = self._cut_off()
        _face(self._link, self._arrays)
        return self._outcome._replace(partings=partings)

    def save(self) -> dict[str, NDArray[Any]]:
        plies = self._arrays.plies
        is_played = np.arange(plies.max())[:, None] < plies
        moves = np.where(is_played, self._history[: len(is_played)], _NO_MOVE)
        return {"luck": self._arrays.first_luck, "moves": moves}

    def restore(self, saved: Mapping[str, NDArray[Any]]) -> None:
        self._arrays.luck[:], self._arrays.ended[:] = saved["luck"], True
        _face(self._link, self._arrays)
        for moves in saved["moves"].astype(np.int64):
            is_legal = self.turn.masks[self._tables, moves] & (moves >= 0)
            if not (is_legal | (moves == _NO_MOVE)).all():
                raise ValueError("a game under way no longer fits the rules")
            self.step(moves.reshape(len(self._tables)))

    def close(self) -> None:
        self._exit.close()

    def _cut_off(self) -> list[Parting]:
        game, partings = self._game, []
        states = self._link.states.reshape(-1, self._link.state_size)[1:]
        for table in np.flatnonzero(~self._outcome.ended & (self._arrays.plies >= game.move_limit)):
            self._outcome.ended[table] = True
            partings += Parting.for_each_seat(game, states[table], int(table))
        return partings


@kernel
def _move(link_arrays: Link, table_arrays: _Arrays, moves: Ints, move_limit: int) -> bool:
    """True if a game that goes on has reached the limit."""
    link, tables = lighten(link_arrays), lighten(table_arrays)
    seats, is_overlong = len(tables.paid) // len(moves), False
    for table in range(len(moves)):
        if moves[table] == _NO_MOVE:
            tables.ended[table] = False
            continue
        link.rng[0] = tables.luck[table]
        mover = _past_chance(link, 1 + table, ask(link, APPLY, 1 + table, moves[table]))
        tables.luck[table] = link.rng[0]
        ask(link, RETURNS, 1 + table, 0)
        for seat in range(seats):
            tables.rewards[table * seats + seat] = (
                link.numbers[seat] - tables.paid[table * seats + seat]
            )
            tables.paid[table * seats + seat] = link.numbers[seat]
        tables.plies[table] += 1
        tables.ended[table] = mover == OVER
        is_overlong |= mover != OVER and tables.plies[table] >= move_limit
    return is_overlong


@kernel
def _face(link_arrays: Link, table_arrays: _Arrays) -> None:
    """Starts a game at each table that needs one, and writes what its mover faces."""
    link, tables = lighten(link_arrays), lighten(table_arrays)
    count = len(tables.seats)
    size, actions = len(tables.observations) // count, len(tables.masks) // count
    for table in range(count):
        if tables.ended[table]:
            _begin(link, tables, table)
        seat = tables.seats[table] = ask(link, TO_MOVE, 1 + table, 0)
        clear(link.numbers)
        ask(link, OBSERVE, 1 + table, seat)
        seen, numbers = tables.observations[table * size :], link.numbers
        for index in range(size):
            seen[index] = numbers[index]
        for move in range(actions):
            tables.masks[table * actions + move] = False
        for index in range(ask(link, LEGAL_MOVES, 1 + table, 0)):
            tables.masks[table * actions + link.moves[index]] = True


@compiled
def _begin(link: Link, tables: _Arrays, table: int) -> None:
    mover, seats = OVER, len(tables.paid) // len(tables.seats)
    link.rng[0] = tables.first_luck[table] = tables.luck[table]
    while mover == OVER:  # chance alone may end a game
        ask(link, COPY, 1 + table, _START)
        mover = _past_chance(link, 1 + table, ask(link, TO_MOVE, 1 + table, 0))
    ask(link, RETURNS, 1 + table, 0)
    for seat in range(seats):
        tables.paid[table * seats + seat] = link.numbers[seat]
    tables.plies[table], tables.luck[table] = 0, link.rng[0]


@compiled
def _past_chance(link: Link, slot: int, mover: int) -> int:
    return ask(link, RANDOM_PLAYOUT, slot, 0) if mover == CHANCE else mover
