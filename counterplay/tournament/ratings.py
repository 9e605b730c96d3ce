"""Logistic Elo, fitted over all games, with intervals that respect how games are grouped.

Games on one opening are not independent, so the unit of evidence is the round: one score for each
pairing. Ratings maximise the Bradley-Terry likelihood of the mean scores. An interval holds the
ratings whose profile likelihood is close enough to the best, where "close enough" comes from how
much the rounds really vary (a sandwich estimate). Unlike mean +/- error, it is honest at 100-0.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

Array = NDArray[np.float64]

ELO_PER_LOGIT = 400 / math.log(10)
_Z_SQUARED = NormalDist().inv_cdf(0.975) ** 2
# Rounds' worth of belief that results vary as much as they can. It keeps a short run of equal
# scores, such as all draws, from looking like certainty.
_CAUTION = 1.0
# Keeps a likelihood whose peak is at infinity within reach of Newton's method.
_RIDGE = 1e-9


class Rating(NamedTuple):
    elo: float
    low: float | None
    high: float | None


class Moments:
    """The mean and covariance of a stream of vectors, in constant memory."""

    def __init__(self, size: int) -> None:
        self.count = 0
        self.total = np.zeros(size)
        self._products = np.zeros((size, size))

    def add(self, vector: Sequence[float]) -> None:
        values = np.array(vector)
        self.count += 1
        self.total += values
        self._products += values[:, None] * values

    @property
    def mean(self) -> Array:
        return self.total / self.count

    @property
    def scatter(self) -> Array:
        """The sum of the products of deviations from the mean."""
        return self._products - np.outer(self.total, self.mean)


def rate_entrants(pairs: Sequence[tuple[int, int]], scores: Moments) -> list[Rating]:
    """Each entrant's rating against the mean of all. `scores` are those of each pair's first."""
    fit = _Fit(pairs, scores.mean, scores.scatter, scores.count)
    return [fit.rating(entrant) for entrant in range(fit.entrants)]


def rate_pairing(scores: Moments, pair: int) -> Rating:
    """How far a pair's first is above its second, from their own games alone."""
    own = slice(pair, pair + 1)
    half = _Fit([(0, 1)], scores.mean[own], scores.scatter[own, own], scores.count).rating(0)
    return Rating(2 * half.elo, half.low and 2 * half.low, half.high and 2 * half.high)


class _Fit:
    def __init__(
        self, pairs: Sequence[tuple[int, int]], scores: Array, scatter: Array, rounds: int
    ) -> None:
        self.entrants = 1 + max(map(max, pairs))
        self._scores, self._scatter, self._rounds = scores, scatter, rounds
        identity, (firsts, seconds) = np.eye(self.entrants), np.transpose(pairs)
        self._design = identity[firsts] - identity[seconds]  # (pairs, entrants)
        took_points = identity > 0
        took_points[firsts, seconds], took_points[seconds, firsts] = scores > 0, scores < 1
        # A rating has a floor if it took points, directly or through others, from everyone.
        reached = np.linalg.matrix_power(took_points, self.entrants)
        self._is_bounded = {-1: reached.min(axis=1), 1: reached.min(axis=0)}
        self._peak = self._maximise(scores, np.zeros(self.entrants))
        self._shown = self._peak
        if not reached.all():
            # Some rating is infinite. To have one to show, add a drawn round to every pairing.
            softened = (scores * rounds + 0.5) / (rounds + 1)
            self._shown = self._maximise(softened, np.zeros(self.entrants))
        self._covariance = np.linalg.pinv(self._information(self._shown), hermitian=True)

    def rating(self, entrant: int) -> Rating:
        allowance = _Z_SQUARED / 2 * self._dispersion(entrant) / self._rounds
        low, high = (
            self._bound(entrant, side, allowance) if is_bounded[entrant] else None
            for side, is_bounded in self._is_bounded.items()
        )
        elo = float(self._shown[entrant]) * ELO_PER_LOGIT
        return Rating(
            min(max(elo, elo if low is None else low), elo if high is None else high), low, high
        )

    def _likelihood(self, scores: Array, ratings: Array) -> float:
        gaps = self._design @ ratings
        fit = scores @ gaps + scipy.special.log_expit(-gaps).sum()
        return float(fit - _RIDGE / 2 * ratings @ ratings)

    def _slope(self, scores: Array, ratings: Array) -> Array:
        expected = scipy.special.expit(self._design @ ratings)
        return self._design.T @ (scores - expected) - _RIDGE * ratings

    def _variances(self, ratings: Array) -> Array:
        """Of each pair's score, if it were one win or loss."""
        gaps = self._design @ ratings
        return scipy.special.expit(gaps) * scipy.special.expit(-gaps)

    def _information(self, ratings: Array) -> Array:
        return self._design.T * self._variances(ratings) @ self._design

    def _maximise(self, scores: Array, ratings: Array, held: int | None = None) -> Array:
        """Newton's method, keeping the ratings' sum, and one entrant's rating if it is `held`."""
        free = np.arange(self.entrants) != held
        if free.sum() == 1:  # the sum fixes it
            return ratings
        moves = np.diag(free) - np.outer(free, free) / free.sum()
        for _ in range(100):
            slope = self._slope(scores, ratings)
            curve = self._information(ratings) + _RIDGE * np.eye(self.entrants)
            step = np.linalg.solve(
                moves @ curve @ moves + np.eye(self.entrants) - moves, moves @ slope
            )
            if slope @ step < 1e-13:
                break
            # Far from the peak the likelihood is nearly flat, and a full step overshoots.
            ratings = ratings + step / max(1.0, float(np.ptp(step)))
        return ratings

    def _dispersion(self, entrant: int) -> float:
        """The rating's variance over what it would be if each score were one win or loss."""
        inverse = self._covariance
        pull = self._design @ inverse[entrant]
        measured = max(pull @ self._scatter @ pull, 0) / inverse[entrant, entrant]
        # A sweep has no variance to measure, and is no evidence that rounds vary little.
        seen = pull**2 @ (self._scores * (1 - self._scores))
        told = seen / (pull**2 @ self._variances(self._shown))
        return float((measured + _CAUTION) / ((self._rounds - 1) * min(told, 1) + _CAUTION))

    def _bound(self, entrant: int, side: int, allowance: float) -> float:
        floor = self._likelihood(self._scores, self._peak) - allowance
        direction = (
            side * (self.entrants * np.eye(self.entrants)[entrant] - 1) / (self.entrants - 1)
        )
        distance = math.sqrt(2 * allowance * self._covariance[entrant, entrant])
        ratings, step = self._peak, distance
        # Newton's method again: the profile is concave, and its slope is the likelihood's own.
        for _ in range(100):
            ratings = self._maximise(self._scores, ratings + step * direction, entrant)
            slack = self._likelihood(self._scores, ratings) - floor
            fall = -float(self._slope(self._scores, ratings) @ direction)
            step = distance if slack > fall * distance else slack / fall
            distance += step
            if abs(step) < 1e-6:
                break
        return float(self._peak[entrant] + side * distance) * ELO_PER_LOGIT
