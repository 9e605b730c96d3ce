"""REINFORCE, A2C and PPO. They differ in their settings, and REINFORCE waits for a game's end."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from counterplay.agents.network.design import Head
from counterplay.jit import Ints, kernel
from counterplay.training.deep.config import PolicyConfig
from counterplay.training.deep.experience import ENDED, NO_MOVE, Experience, entry_bytes
from counterplay.training.deep.self_play import SelfPlayLearner, draw_legal

# Finite, so that an illegal move's share of the entropy is 0 and not 0 times infinity.
_ILLEGAL_LOGIT = -1e9
# A rare move in a mirror image can be many times likelier than it was, and would swamp the batch.
_LARGEST_LOG_RATIO = 1.5
# Steps of its game for which a move can await the game's end, or else its seat's next decision.
_WAIT_FOR_END, _WAIT_FOR_TURN = 2048, 256
_MOST_WAITING_BYTES = 256 << 20


class PolicyLearner(SelfPlayLearner):
    config_class = PolicyConfig
    _config: PolicyConfig

    def _outputs(self) -> tuple[Head, float | None]:
        return "policy", self._value_unit

    def _make_experience(self, stack: int) -> Experience:
        config, game, turn = self._config, self._game, self._tables.turn
        self._waits_for_ends = self._algorithm == "reinforce"
        wait = _WAIT_FOR_END if self._waits_for_ends else _WAIT_FOR_TURN * (game.seat_count > 1)
        room = _MOST_WAITING_BYTES // entry_bytes(game, self.design.input)
        self._longest_wait = min(config.games * min(wait, game.move_limit), room)  # in entries
        size = self._longest_wait + 4 * config.games * (config.rollout + game.seat_count * stack)
        experience = Experience(size, turn, game.seat_count, stack, config.negamax)
        self._values, self._log_odds = (experience.note(each, np.float32) for each in ("v", "odds"))
        self._is_unused = experience.note("is_unused", bool)
        self._is_own = experience.note("is_own", bool)
        self._used_until = 0  # no earlier serial is unused
        return experience

    def _begin(self) -> None:
        super()._begin()
        self.take_rollout()  # compiles

    def _choose(
        self, rng: np.random.Generator, scores: NDArray[np.float32], masks: NDArray[np.bool_]
    ) -> Ints:
        return draw_legal(rng, masks, scores)

    def _note_moves(self, slots: Ints, outputs: list[NDArray[Any]], own: NDArray[np.bool_]) -> None:
        logits = np.where(self.experience.masks[slots], outputs[0], _ILLEGAL_LOGIT)
        chosen = logits[np.arange(len(slots)), self.experience.moves[slots]]
        self._log_odds[slots] = chosen - np.logaddexp.reduce(logits, axis=1)
        self._values[slots], self._is_unused[slots] = outputs[1][:, 0], own
        self._is_own[slots] = own

    def _learn(self, completed: Ints, cut_off: Ints) -> None:
        config, experience = self._config, self.experience
        if len(cut_off):
            values = self.network.predict(experience.observations(cut_off))[1]
            self._values[cut_off % experience.capacity] = values[:, 0]
        if self.steps // (config.games * self._team.size) % config.rollout:
            return
        serials, advantages = self.take_rollout()
        returns = advantages + self._values[serials % experience.capacity]
        if config.normalise and len(serials) > 1:
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-6)
        # Equal batches, in few sizes: each new size makes a CPU plan its convolutions again.
        size = -(-len(serials) // config.minibatches)
        size += -size % (1 << max(0, size.bit_length() - 4))
        for _ in range(config.epochs):
            order = np.resize(self._rng.permutation(len(serials)), (config.minibatches, size))
            for rows in order:
                if size:
                    self._update(serials[rows], advantages[rows], returns[rows])
                elif self._team.size > 1:  # the other ranks await this one's share
                    self.optimiser.step(None)

    def take_rollout(self) -> tuple[Ints, NDArray[np.float32]]:
        """The learner's own moves whose results have come in since last time, with advantages."""
        config, experience = self._config, self.experience
        first = max(experience.oldest, self._used_until)
        is_unused = self._is_unused[np.arange(first, experience.count) % experience.capacity]
        first = self._used_until = first + int(np.append(is_unused, True).argmax())
        serials = np.arange(first, experience.count)
        slots = serials % experience.capacity
        following = experience.following[slots]
        advantages, has_ended = np.zeros(len(slots), np.float32), np.zeros(len(slots), bool)
        _estimate_advantages(
            np.where(following >= 0, following - first, following),
            experience.seats[slots],
            self._is_own[slots] | (not config.negamax),
            experience.rewards[slots],
            self._values[slots],
            config.discount,
            config.gae,
            advantages,
            has_ended,
        )
        is_ready = self._is_unused[slots] & experience.is_complete(serials)
        if self._waits_for_ends:  # in a very long game, a value stands in for the far future
            is_ready &= has_ended | (serials < experience.count - self._longest_wait)
        self._is_unused[slots[is_ready]] = False
        return serials[is_ready], advantages[is_ready]

    def _update(self, serials: Ints, advantages: NDArray[Any], returns: NDArray[Any]) -> None:
        config, experience = self._config, self.experience
        slots = serials % experience.capacity
        seen, masks = experience.observations(serials), experience.masks[slots]
        moves, gains = experience.moves[slots], self._tensor(advantages)
        self._mirrors.apply(self._rng, seen, masks, moves=moves)
        logits, values = self.network(seen)
        log_odds = legal_log_odds(logits, self._tensor(masks))
        chosen = log_odds.gather(1, self._tensor(moves)[:, None])[:, 0]
        # For a move just made, the ratio has the gradient of its log-odds. A mirror image or an
        # older move needs the ratio: its log-odds could be pushed down without end.
        ratios = (chosen - self._tensor(self._log_odds[slots])).clamp(max=_LARGEST_LOG_RATIO).exp()
        gain = ratios * gains
        if config.clip:
            gain = torch.minimum(gain, ratios.clamp(1 - config.clip, 1 + config.clip) * gains)
        value_loss = torch.nn.functional.mse_loss(values[:, 0], self._tensor(returns))
        entropy = (log_odds.exp() * log_odds).sum() / -len(serials)
        self.optimiser.step(
            config.value_weight * value_loss - gain.mean() - config.entropy * entropy
        )
        self._record(value_loss=value_loss, entropy=entropy)


def legal_log_odds(logits: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
    return logits.where(masks, _ILLEGAL_LOGIT).log_softmax(1)


@kernel
def _estimate_advantages(
    following: Ints,
    seats: NDArray[np.int16],
    is_typical: NDArray[np.bool_],
    rewards: NDArray[np.float32],
    values: NDArray[np.float32],
    discount: float,
    gae: float,
    advantages: NDArray[np.float32],
    has_ended: NDArray[np.bool_],
) -> None:
    """Generalised advantage estimation along each lane. `following` holds indices here."""
    for index in range(len(following) - 1, -1, -1):
        after = following[index]
        if index < after < len(following):
            # What came of a rival's move or a random one says nothing of the policy's own.
            worth = values[after] + gae * is_typical[after] * advantages[after]
            worth = worth if seats[after] == seats[index] else -worth
            advantages[index] = rewards[index] + discount * worth - values[index]
            has_ended[index] = has_ended[after]
        elif after == ENDED:
            advantages[index], has_ended[index] = rewards[index] - values[index], True
        else:
            has_ended[index] = after == NO_MOVE
