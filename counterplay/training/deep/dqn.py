"""Deep Q-learning."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from counterplay.agents.network.design import Head
from counterplay.jit import Ints
from counterplay.training.deep.config import DqnConfig
from counterplay.training.deep.experience import Experience
from counterplay.training.deep.priorities import Priorities
from counterplay.training.deep.self_play import SelfPlayLearner, draw_legal
from counterplay.training.saved_state import Arrays, grouped, part_of

_LEAST_ERROR = 1e-3
# A move must still be in the ring when its result comes in.
_LEAST_ROUNDS_KEPT = 8
_LARGEST_SHARED_PASS = 128


class DqnLearner(SelfPlayLearner):
    config_class = DqnConfig
    _config: DqnConfig

    def _outputs(self) -> tuple[Head, float | None]:
        return "dueling" if self._config.dueling else "q", self._value_unit

    def _make_experience(self, stack: int) -> Experience:
        config, seats = self._config, self._game.seat_count
        kept = config.replay_size if config.replay else config.batch
        size = max(kept, _LEAST_ROUNDS_KEPT * config.games * seats * stack)
        experience = Experience(size, self._tables.turn, seats, stack, config.negamax)
        self._is_greedy = experience.note("is_greedy", bool)
        self._priorities = Priorities(size)
        if config.priority:
            experience.notes["priorities"] = self._priorities.leaves
            self._priorities.assign(
                self._priorities.draw(1, np.random.default_rng(0)), 0
            )  # compiles
        self.target = self.network.frozen() if config.target_network else self.network
        # The updates owed, the serials given a priority, the highest one, and the rounds collected.
        self._owed, self._ranked, self._highest, self._rounds = 0.0, 0, 1.0, 0
        return experience

    @property
    def epsilon(self) -> float:
        return max(self._config.epsilon, 1 - self.steps / self._config.epsilon_steps)

    def _choose(
        self, rng: np.random.Generator, scores: NDArray[np.float32], masks: NDArray[np.bool_]
    ) -> Ints:
        if temperature := self._config.temperature:
            moves = draw_legal(rng, masks, scores / temperature)
        else:
            moves = np.where(masks, scores, -np.inf).argmax(axis=1)
        if (explores := rng.random(len(moves)) < self.epsilon).any():
            moves[explores] = draw_legal(rng, masks[explores])
        return moves

    def _note_moves(self, slots: Ints, outputs: list[NDArray[Any]], own: NDArray[np.bool_]) -> None:
        if self._config.negamax:
            best = np.where(self.experience.masks[slots], outputs[0], -np.inf).argmax(axis=1)
            self._is_greedy[slots] = self.experience.moves[slots] == best

    def _learn(self, completed: Ints, cut_off: Ints) -> None:
        config, experience = self._config, self.experience
        if config.priority:
            self._priorities.assign(
                np.arange(self._ranked, experience.count) % experience.capacity, 0
            )
            self._priorities.assign(completed % experience.capacity, self._highest)
            self._ranked = experience.count
        self._rounds += 1
        if self._rounds * config.games < config.warm_up:
            return
        self._owed += config.games / config.update_every
        while self._owed >= 1:
            batches = [self._draw() for _ in range(self._batches_together())]
            targets = self.targets(np.concatenate([serials for serials, _ in batches]))
            for batch, own_targets in zip(batches, targets.view(-1, config.batch), strict=True):
                self._update(*batch, own_targets)
            self._owed -= len(batches)
            if config.target_network and self.optimiser.updates % config.target_every == 0:
                self.target.move_towards(self.network, 1)
        self._record(epsilon=self.epsilon)

    def _batches_together(self) -> int:
        """Small batches share a pass of the target network, if no update changes the next one."""
        config = self._config
        if config.double or config.priority or not config.target_network:
            return 1
        until_renewal = config.target_every - self.optimiser.updates % config.target_every
        return min(int(self._owed), until_renewal, max(1, _LARGEST_SHARED_PASS // config.batch))

    def _draw(self) -> tuple[Ints, NDArray[np.float32]]:
        """A batch of complete moves, and the weight of each."""
        config, experience = self._config, self.experience
        oldest, count = experience.oldest, experience.count
        if not config.replay:
            waiting = config.games * self._game.seat_count
            serials = np.arange(count - 1, max(oldest, count - config.batch - waiting) - 1, -1)
        elif config.priority:
            slots = self._priorities.draw(config.batch, self._rng)
            serials = oldest + (slots - oldest) % experience.capacity
        else:
            serials = self._rng.integers(oldest, count, config.batch + config.batch // 4)
        serials = serials[experience.is_complete(serials) & (serials < count)]
        if not len(serials):  # the other ranks still await this one's share of the update
            return np.full(config.batch, count - 1), np.zeros(config.batch, np.float32)
        serials = np.resize(serials, config.batch)
        if not (config.priority and config.replay):
            return serials, np.ones(config.batch, np.float32)
        odds = self._priorities.leaves[serials % experience.capacity]
        weights = odds**-config.priority_correction
        return serials, (weights / weights.mean()).astype(np.float32)

    def _update(self, serials: Ints, weights: NDArray[np.float32], targets: torch.Tensor) -> None:
        experience, slots = self.experience, serials % self.experience.capacity
        seen, moves = experience.observations(serials), experience.moves[slots]
        self._mirrors.apply(self._rng, seen, moves=moves)
        values = self.network(seen)[0].gather(1, self._tensor(moves)[:, None])[:, 0]
        errors = functional.huber_loss(values, targets, reduction="none")
        loss = (errors * self._tensor(weights)).mean()
        self.optimiser.step(loss)
        if self._config.priority and weights.any():
            misses = (values.detach() - targets).abs().cpu().numpy() + _LEAST_ERROR
            self._priorities.assign(slots, misses**self._config.priority)
            self._highest = max(self._highest, float(misses.max()) ** self._config.priority)
        self._record(loss=loss, q=targets.mean())

    @torch.no_grad()
    def targets(self, serials: Ints) -> torch.Tensor:
        config, experience = self._config, self.experience
        # A reply that was not the best says nothing of what a move is worth against the best.
        passable = self._is_greedy if config.negamax else None
        ahead = experience.transitions(serials, config.n_step, config.discount, passable)
        seen = experience.observations(ahead.landings)
        illegal = self._tensor(~experience.masks[ahead.landings % experience.capacity])
        values = self.target(seen)[0]
        ranks = self.network(seen)[0] if config.double and config.target_network else values
        best = values.gather(1, ranks.masked_fill(illegal, -torch.inf).argmax(1, keepdim=True))
        return torch.addcmul(self._tensor(ahead.rewards), self._tensor(ahead.discounts), best[:, 0])

    def _save_learning(self) -> dict[str, NDArray[Any]]:
        return super()._save_learning() | grouped(target=self.target.tensors())

    def _restore_learning(self, saved: Arrays) -> None:
        super()._restore_learning(saved)
        self.target.load(part_of(saved, "target"))

    def _save_play(self) -> Arrays:
        pace = np.array([self._owed, self._highest, self._rounds])
        return {**super()._save_play(), "pace": pace}

    def _restore_play(self, saved: Arrays) -> None:
        super()._restore_play(saved)
        if saved:
            self._owed, self._highest, rounds = saved["pace"].tolist()
            self._ranked, self._rounds = self.experience.count, int(rounds)
        if saved and self._config.priority:
            held = np.arange(min(self._ranked, self.experience.capacity))
            self._priorities.assign(held, self._priorities.leaves[held])
