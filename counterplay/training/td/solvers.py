"""Fits weights to stored experience: by least squares, or by stochastic gradient descent."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from counterplay.jit import Floats, Ints, compiled, kernel
from counterplay.jit.pointers import lighten
from counterplay.training.learner import DivergedError
from counterplay.training.td.config import BatchConfig
from counterplay.training.td.learner import DIVERGENCE
from counterplay.training.td.run import Log

_RUNAWAY = 1e9
# Above this share of entries, dense products are the faster.
_DENSE_SHARE, _DENSE_ROWS = 0.05, 2048


class Experience:
    def __init__(self, log: Log) -> None:
        # Only the weights that some stored move touches take part.
        is_used = np.bincount(log.indices) > 0
        self.used, indices = np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[log.indices]
        self._log, self._steps = log._replace(indices=indices), log.transitions
        shape = (len(log.constants), len(self.used))
        self._features = sparse.csr_array((log.amounts, indices, log.starts), shape=shape)

    def fit(self, config: BatchConfig, seed: int) -> Floats:
        steps = self._steps
        if not len(self.used):
            return np.zeros(0)
        if config.solver == "lstd":
            weights = self._least_squares(
                steps["reward"], steps["factor"], steps["taken"], config.ridge
            )
        elif config.solver == "monte-carlo":
            weights = self._least_squares(*self._whole_returns(), config.ridge)
        elif config.solver == "lspi":
            weights = self._iterate_policies(config)
        else:
            weights, rng = np.zeros(len(self.used)), np.random.default_rng(seed)
            for _ in range(config.iterations):
                _descend(self._log, weights, rng.permutation(len(steps)), config.step_size)
        largest = 1 + np.abs(steps["reward"]).max() + np.abs(self._log.constants).max()
        if not np.abs(self._features @ weights).max() < _RUNAWAY * largest:
            raise DivergedError("DIVERGED", DIVERGENCE)
        return weights

    def _least_squares(
        self, rewards: Floats, factors: Floats, following: Ints, ridge: float
    ) -> Floats:
        """The weights at which the errors, against `rewards + factors * value`, sum to nothing."""
        rows, constants = self._steps["row"], self._log.constants
        taken, ahead = self._features[rows], sparse.diags_array(factors) @ self._features[following]
        system = _cross(taken, taken - ahead) + ridge * sparse.eye_array(len(self.used))
        wanted = taken.T @ (rewards + factors * constants[following] - constants[rows])
        return np.atleast_1d(spsolve(system.tocsc(), wanted))

    def _whole_returns(self) -> tuple[Floats, Floats, Ints]:
        """Each step's return. An episode that was cut short ends in the value of where it stood."""
        parts = (self._steps[name].tolist() for name in ("row", "reward", "factor", "taken"))
        rest: dict[int, tuple[float, float, int]] = {}
        for row, reward, factor, taken in reversed(list(zip(*parts, strict=True))):
            later, kept, last = rest.get(taken, (0.0, 1.0, taken))
            rest[row] = (reward + factor * later, factor * kept, last)
        returns, factors, lasts = zip(*reversed(rest.values()), strict=True)
        return np.array(returns), np.array(factors), np.array(lasts)

    def _iterate_policies(self, config: BatchConfig) -> Floats:
        steps = self._steps
        following = steps["taken"].copy()
        for _ in range(config.iterations):
            weights = self._least_squares(steps["reward"], steps["factor"], following, config.ridge)
            if not _improve(self._log, weights, following):
                break
        return weights


def _cross(left: Any, right: Any) -> Any:
    """`left.T @ right`, for sparse arrays."""
    rows, columns = left.shape
    if left.nnz < _DENSE_SHARE * rows * columns:
        return left.T @ right
    blocks = (slice(first, first + _DENSE_ROWS) for first in range(0, rows, _DENSE_ROWS))
    products = (left[each].toarray().T @ right[each].toarray() for each in blocks)
    return sparse.csr_array(sum(products, np.zeros((columns, columns))))


@compiled
def _value(log: Log, weights: Floats, row: int) -> float:
    value = log.constants[row]
    for place in range(log.starts[row], log.starts[row + 1]):
        value += weights[log.indices[place]] * log.amounts[place]
    return float(value)


@compiled
def _best_row(log: Log, weights: Floats, first: int, end: int, held: int) -> int:
    """Keeps to `held` unless another is clearly better, so that ties do not go round for ever."""
    best, best_value = held, _value(log, weights, held)
    for row in range(first, end):
        value = _value(log, weights, row)
        if value > best_value + 1e-9 * abs(best_value):
            best, best_value = row, value
    return best


@kernel
def _improve(arrays: Log, weights: Floats, following: Ints) -> bool:
    log, changed = lighten(arrays), False
    for index in range(len(following)):
        step = log.transitions[index]
        if step.factor:
            best = _best_row(log, lighten(weights), step.first, step.end, following[index])
            changed |= best != following[index]
            following[index] = best
    return changed


@kernel
def _descend(arrays: Log, heavy: Floats, order: Ints, step_size: float) -> None:
    log, weights = lighten(arrays), lighten(heavy)
    for index in range(len(order)):
        step, size = log.transitions[order[index]], 0.0
        ahead = _value(log, weights, _best_row(log, weights, step.first, step.end, step.taken))
        error = step.reward + step.factor * ahead - _value(log, weights, step.row)
        for place in range(log.starts[step.row], log.starts[step.row + 1]):
            size += log.amounts[place] ** 2
        for place in range(log.starts[step.row], log.starts[step.row + 1]):
            weights[log.indices[place]] += step_size * error * log.amounts[place] / size
