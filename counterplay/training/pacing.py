"""When a run records, saves and evaluates, and how far it goes between looks at the clock."""

import math

# Short enough for a prompt Ctrl-C, and thousands of times the cost of one call.
_SLICE_SECONDS = 0.02
_SLICE_GROWTH = 4


def next_row(steps: int, every: int) -> int:
    """Depends on the steps alone, so that a resumed run records where an unbroken one would."""
    every = every or 10 ** max(0, len(str(steps)) - 2)
    return (steps // every + 1) * every


def next_slice(steps: int, seconds: float) -> int:
    """The steps to ask for, given how long the last ones took."""
    return max(1, int(steps * min(_SLICE_GROWTH, _SLICE_SECONDS / max(seconds, 1e-9))))


class Chore:
    """Work that recurs, spaced so that it takes no more than `share` of a run's time."""

    def __init__(self, share: float, interval: float = 0) -> None:
        self._share, self._interval = share, interval
        self._gap, self.due = 0.0, math.inf

    @property
    def allowance(self) -> float:
        """The seconds that it has earned by the time that it is due."""
        return self._gap * self._share

    def schedule(self, now: float, cost: float) -> None:
        # Often at first, when the most changes and a run may be short.
        interval = self._interval or min(max(now / 10, 1), 60)
        self._gap = max(interval, cost / self._share)
        self.due = now + self._gap
