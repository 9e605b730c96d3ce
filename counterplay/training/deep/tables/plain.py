"""Any game at every table, stepped one at a time through its Python methods."""

import random
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay.agents.network.design import Design
from counterplay.games import CHANCE, OVER, Game, Position
from counterplay.games.adapters import varied_setup, was_truncated
from counterplay.games.callbacks import bad_observation
from counterplay.games.checked import checked_apply, checked_moves, checked_returns, checked_seat
from counterplay.seeds import derive_seed
from counterplay.training.deep.tables.base import Outcome, Parting, Tables, Turn


class _Episode:
    """Its luck depends on its number alone, so its moves are enough to play it again."""

    def __init__(self, game: Game[Any], seed: int, number: int) -> None:
        seed = derive_seed(seed, number)
        self._game, self._rng, self.number = game, random.Random(seed), number
        self.setup, self.luck = varied_setup(game, seed), self._rng.random()
        self.state = Position.parse(game, setup=self.setup).state
        self.moves: list[int] = []  # the seats'
        self.history: list[int] = []  # chance's too
        self._settle()

    def play(self, move: int) -> None:
        checked_apply(self._game, self.state, move)
        self.moves.append(move)
        self.history.append(move)
        self._settle()

    def _settle(self) -> None:
        game, state = self._game, self.state
        while (seat := checked_seat(game, state)) == CHANCE:
            self.history.append(game.draw_outcome(state, self._rng))
            checked_apply(game, state, self.history[-1])
        self.seat, self.returns = seat, checked_returns(game, state)


class PlainTables(Tables):
    def __init__(self, game: Game[Any], design: Design, count: int, seed: int) -> None:
        self._game, self._seed, self._begun = game, seed, 0
        self.turn = Turn.blank(game, design.input, count)
        self._episodes = [self._begin() for _ in range(count)]
        self._face()

    def step(self, moves: NDArray[np.int64]) -> Outcome:
        game, episodes, partings = self._game, self._episodes, []
        before, after, ended = [], [], np.zeros(len(episodes), bool)
        for table, (episode, move) in enumerate(zip(episodes, moves.tolist(), strict=True)):
            before.append(tuple(episode.returns))
            episode.play(move)
            after.append(episode.returns)
            if episode.seat == OVER or len(episode.moves) >= game.move_limit:
                if episode.seat != OVER or was_truncated(game, episode.state):
                    partings += Parting.for_each_seat(game, episode.state, table)
                ended[table], episodes[table] = True, self._begin()
        self._face()
        return Outcome(np.subtract(after, before).astype(np.float32), ended, partings)

    def views(self) -> list[Position]:
        """What each mover knows, until the next step."""
        game = self._game
        return [
            game.view_for(Position(game, each.state, each.setup, tuple(each.history)), each.seat)
            for each in self._episodes
        ]

    def lengths(self) -> NDArray[np.int64]:
        return np.array([len(episode.moves) for episode in self._episodes])

    def in_opening(self, most_moves: int) -> NDArray[np.bool_]:
        """Whether each game is within its opening, whose length it drew from 0 to `most_moves`."""
        luck = np.array([episode.luck for episode in self._episodes])
        is_early: NDArray[np.bool_] = self.lengths() < (luck * (most_moves + 1)).astype(int)
        return is_early

    def save(self) -> dict[str, NDArray[Any]]:
        episodes = self._episodes
        return {
            "numbers": np.array([episode.number for episode in episodes]),
            "lengths": np.array([len(episode.moves) for episode in episodes]),
            "moves": np.array([move for episode in episodes for move in episode.moves], np.int64),
        }

    def restore(self, saved: Mapping[str, NDArray[Any]]) -> None:
        game, lines = self._game, np.split(saved["moves"], np.cumsum(saved["lengths"]))
        for table, number in enumerate(saved["numbers"].tolist()):
            episode = self._episodes[table] = _Episode(game, self._seed, number)
            for move in lines[table].tolist():
                if episode.seat == OVER or move not in game.legal_moves(episode.state):
                    raise ValueError("a game under way no longer fits the rules")
                episode.play(move)
        self._begun = int(saved["numbers"].max()) + 1
        self._face()

    def _begin(self) -> _Episode:
        while True:  # chance alone may end a game
            episode, self._begun = _Episode(self._game, self._seed, self._begun), self._begun + 1
            if episode.seat != OVER:
                return episode

    def _face(self) -> None:
        game, (observations, masks, seats) = self._game, self.turn
        rows = observations.reshape(len(seats), -1)
        masks[:] = False
        for table, episode in enumerate(self._episodes):
            seats[table] = episode.seat
            seen = np.ravel(game.observe(episode.state, episode.seat))
            if len(seen) != rows.shape[1]:
                raise bad_observation(game, rows.shape[1])
            rows[table] = seen
            masks[table].put(checked_moves(game, episode.state), True)
        if rows.dtype != np.uint8 and not np.isfinite(rows).all():
            raise bad_observation(game, rows.shape[1])
