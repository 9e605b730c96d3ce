"""The generalised sequential probability ratio test, on logistic Elo, over rounds' scores."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import scipy  # loads its parts on first use, which a worker never makes

from counterplay.errors import InvalidInputError
from counterplay.tournament.results import SprtResult

# The weight given to a round all won and a round all lost, so that any mean can be fitted.
_UNSEEN = 1e-3
_WIDEST = 1000


@dataclass(frozen=True, slots=True)
class Sprt:
    elo0: float
    elo1: float
    alpha: float = 0.05  # the most often that elo1 is accepted when elo0 is true
    beta: float = 0.05  # and the reverse

    def __post_init__(self) -> None:
        if not -_WIDEST <= self.elo0 < self.elo1 <= _WIDEST:
            raise InvalidInputError(
                "BAD_SPRT", f"sprt: elo0 must be below elo1, and both within {_WIDEST} of zero"
            )
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise InvalidInputError("BAD_SPRT", "sprt: alpha and beta must be between 0 and 0.5")

    def judge(self, counts: Mapping[float, int]) -> SprtResult:
        """`counts` holds how many rounds ended with each score."""
        weights = {0.0: _UNSEEN, 1.0: _UNSEEN, **{s: n for s, n in counts.items() if n}}
        llr = _best_fit(weights, self.elo1) - _best_fit(weights, self.elo0)
        lower = math.log(self.beta / (1 - self.alpha))
        upper = math.log((1 - self.beta) / self.alpha)
        accepted = "elo1" if llr >= upper else "elo0" if llr <= lower else None
        return SprtResult(self.elo0, self.elo1, llr, lower, upper, accepted)


def _best_fit(weights: Mapping[float, float], elo: float) -> float:
    """Up to a constant, the log likelihood under the likeliest distribution with this Elo."""
    mean = 1 / (1 + 10 ** (-elo / 400))
    gaps = [(score - mean, weight) for score, weight in weights.items()]

    def imbalance(tilt: float) -> float:
        return sum(weight * gap / (1 + tilt * gap) for gap, weight in gaps)

    inside = 1 - 1e-14  # at either end, a probability would be infinite
    tilt = scipy.optimize.brentq(imbalance, -inside / (1 - mean), inside / mean, maxiter=500)
    return -sum(weight * math.log1p(tilt * gap) for gap, weight in gaps)
