"""A learner that moves by its network alone: against itself, and against a pool of past selves."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay.agents.network.torch_network import TorchNetwork
from counterplay.games import Game
from counterplay.games.random_play import may_be_duel
from counterplay.jit import Ints
from counterplay.seeds import derive_seed
from counterplay.specs import bad_option
from counterplay.training.deep.config import PlayConfig
from counterplay.training.deep.defaults import play_defaults
from counterplay.training.deep.experience import Experience
from counterplay.training.deep.learner import NetworkLearner
from counterplay.training.deep.tables import Outcome, open_tables
from counterplay.training.saved_state import Arrays, grouped, part_of

# How many times the rival changes between additions to the pool.
_RIVALS_PER_ADDITION = 20


class SelfPlayLearner(NetworkLearner):
    """The rollout collector. A subclass says how to choose moves and how to learn from them."""

    _config: PlayConfig
    experience: Experience

    @classmethod
    def defaults(cls, game: Game[Any], algorithm: str, given: Mapping[str, Any]) -> dict[str, Any]:
        return play_defaults(game, algorithm, given)

    @abstractmethod
    def _make_experience(self, stack: int) -> Experience: ...

    @abstractmethod
    def _choose(
        self, rng: np.random.Generator, scores: NDArray[np.float32], masks: NDArray[np.bool_]
    ) -> Ints: ...

    @abstractmethod
    def _note_moves(self, slots: Ints, outputs: list[NDArray[Any]], own: NDArray[np.bool_]) -> None:
        """`own` marks the moves that `_choose` made from the learner's `outputs`."""

    @abstractmethod
    def _learn(self, completed: Ints, cut_off: Ints) -> None:
        """After each step, with the moves whose results it brought and the ends that it added."""

    @property
    def _value_unit(self) -> float | None:
        return None if self._config.clip_rewards else 1 / self._config.reward_scale

    def _begin(self) -> None:
        config, game = self._config, self._game
        if config.negamax and not may_be_duel(game):
            raise bad_option(
                f"{self._algorithm}: negamax needs two seats whose rewards cancel, and no secrets"
            )
        self._tables = open_tables(game, self.design, config.games, self._seed, self._threads)
        self.experience = self._make_experience(getattr(game, "frame_stack", 1))
        self._pool: list[TorchNetwork] = []
        self._rival_games = round(config.games * config.pool_share) if game.seat_count > 1 else 0
        self._plies, self._openings, self._own_seats = np.zeros((3, config.games), np.int64)
        self._returns = np.zeros((config.games, game.seat_count))
        self._deal(np.arange(config.games))

    def close(self) -> None:
        self._tables.close()

    def _round(self) -> None:
        config, turn, experience = self._config, self._tables.turn, self.experience
        outputs = self.network.predict(turn.observations)
        moves, own = self._choose(self._luck(), outputs[0], turn.masks), np.ones(config.games, bool)
        self._let_rival_move(moves, own)
        if config.opening_moves and (early := self._plies < self._openings).any():
            moves[early], own[early] = draw_legal(self._rng, turn.masks[early]), False
        serials, completed = experience.add_moves(turn, moves)
        self._note_moves(serials % experience.capacity, outputs, own)
        outcome = self._tables.step(moves)
        rewards = np.sign(outcome.rewards) if config.clip_rewards else outcome.rewards
        cut_off, finished = experience.add_outcome(outcome, rewards * config.reward_scale)
        self._tally(outcome)
        self._learn(np.concatenate([completed, finished]), cut_off)
        if self._rival_games and self.steps % config.pool_every < config.games * self._team.size:
            self._pool = [*self._pool, self.network.frozen()][-config.pool_size :]

    def _luck(self) -> np.random.Generator:
        """It repeats its draws for a spell. Each move keeps its odds, but the moves add up."""
        if (longest := self._config.persistence) == 1:
            return self._rng
        period, age = divmod(self.steps // (self._config.games * self._team.size), longest)
        halvings = derive_seed(self._seed, "spell", period) % (longest.bit_length() - 1)
        spell = age // (longest >> halvings)
        return np.random.default_rng(derive_seed(self._seed, "luck", period, spell))

    def _let_rival_move(self, moves: Ints, own: NDArray[np.bool_]) -> None:
        """One rival sits at all the first tables, so that one more pass is enough."""
        if not self._pool:
            return
        spell = self.steps * _RIVALS_PER_ADDITION // self._config.pool_every
        rival = self._pool[derive_seed(self._seed, spell) % len(self._pool)]
        (observations, masks, seats), first = self._tables.turn, slice(self._rival_games)
        if len(theirs := np.flatnonzero(seats[first] != self._own_seats[first])):
            scores = rival.predict(observations[first])[0]
            moves[theirs] = self._choose(self._rng, scores, masks[first])[theirs]
            own[theirs] = False

    def _tally(self, outcome: Outcome) -> None:
        self._plies += 1
        self._returns += outcome.rewards
        if not len(ended := np.flatnonzero(outcome.ended)):
            return
        self._figures["length"] += self._plies[ended].tolist()
        if self._game.seat_count == 1:
            self._figures["return"] += self._returns[ended, 0].tolist()
        elif self._pool:
            rivalled = ended[ended < self._rival_games]
            self._figures["return against pool"] += self._returns[
                rivalled, self._own_seats[rivalled]
            ].tolist()
        self._deal(ended)

    def _deal(self, tables: Ints) -> None:
        self._plies[tables] = self._returns[tables] = 0
        self._openings[tables] = self._rng.integers(
            self._config.opening_moves + 1, size=len(tables)
        )
        self._own_seats[tables] = self._rng.integers(self._game.seat_count, size=len(tables))

    def _counters(self) -> dict[str, NDArray[Any]]:
        names = ("plies", "openings", "own_seats", "returns")
        return {name: getattr(self, f"_{name}") for name in names}

    def _save_learning(self) -> dict[str, NDArray[Any]]:
        pool = {f"pool{index}": past.tensors() for index, past in enumerate(self._pool)}
        return super()._save_learning() | grouped(**pool)

    def _restore_learning(self, saved: Arrays) -> None:
        super()._restore_learning(saved)
        self._pool = []
        while tensors := part_of(saved, f"pool{len(self._pool)}"):
            self._pool.append(self.network.frozen())
            self._pool[-1].load(tensors)

    def _save_play(self) -> Arrays:
        return grouped(
            tables=self._tables.save(), experience=self.experience.save(), counters=self._counters()
        )

    def _restore_play(self, saved: Arrays) -> None:
        if saved:
            self.experience.restore(part_of(saved, "experience"))
        if tables := part_of(saved, "tables"):
            self._tables.restore(tables)
            for name, counter in self._counters().items():
                counter[:] = saved[f"counters/{name}"]
            return
        self.experience.abandon_games()
        self._tables.close()
        seed = derive_seed(self._seed, self.steps)  # or it would meet the first games again
        self._tables = open_tables(self._game, self.design, self._config.games, seed, self._threads)


def draw_legal(
    rng: np.random.Generator, masks: NDArray[np.bool_], logits: NDArray[Any] | float = 0.0
) -> Ints:
    """A legal move for each row, by the softmax of `logits`."""
    moves: Ints = np.where(masks, logits + rng.gumbel(size=masks.shape), -np.inf).argmax(axis=1)
    return moves
