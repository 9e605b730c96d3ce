"""How long to wait for another process."""

from time import monotonic
from typing import Self

from counterplay.agents.agent import AgentFailedError, Budget, Watch
from counterplay.errors import UnavailableError

# A cancellation cannot be waited for together with a pipe, so it is looked at this often.
_POLL_SECONDS = 0.02
# An engine may load a large network, and a game's rules may have to be compiled.
_START_SECONDS = 120.0


class Deadline:
    def __init__(self, budget: Budget, watch: Watch | None) -> None:
        self._watch = watch or Watch()
        self.seconds = (budget.seconds or 0.0) + self._watch.patience
        self._ends = monotonic() + self.seconds

    @classmethod
    def for_start(cls, watch: Watch | None = None) -> Self:
        return cls(Budget(), Watch((watch or Watch()).cancelled, patience=_START_SECONDS))

    def next_wait(self) -> float:
        """The seconds to wait before asking again. Raises once the wait is over."""
        if self._watch.cancelled.is_set():
            raise UnavailableError("CANCELLED", "the move was cancelled before the agent answered")
        if (left := self._ends - monotonic()) <= 0:
            raise AgentFailedError("hang", f"no answer within {self.seconds:.3g} s")
        return min(left, _POLL_SECONDS)
