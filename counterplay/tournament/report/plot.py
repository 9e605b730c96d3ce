"""The horizontal scale of a plot of intervals."""

import math
from collections.abc import Iterable

_MOST_TICKS = 6
_MARGIN = 0.1  # of the span, on each side, so that an arrow reaches beyond every bound


class Axis:
    def __init__(self, values: Iterable[float | None]) -> None:
        known = [value for value in values if value is not None]
        low, high = min(known, default=0.0), max(known, default=0.0)
        margin = (high - low) * _MARGIN or 1.0
        self._low, self._span = low - margin, high - low + 2 * margin

    def place(self, value: float) -> str:
        return f"{(value - self._low) / self._span:.2%}"

    @property
    def ticks(self) -> list[float]:
        """Round numbers: a few multiples of 1, 2 or 5 times a power of ten."""
        least = self._span / _MOST_TICKS
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= least)
        first, last = math.ceil(self._low / step), math.floor((self._low + self._span) / step)
        return [step * index for index in range(first, last + 1)]
