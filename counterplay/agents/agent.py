"""The agent seam: (what the seat may see, budget, seed) -> decision."""

import enum
import hashlib
import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from counterplay.errors import InvalidInputError, UnsupportedError
from counterplay.games import Game, Position

# Visit counts are 32-bit.
MAX_SIMULATIONS = 2_000_000_000


@dataclass(frozen=True, slots=True)
class Budget:
    """Limits on thinking; the first one reached ends the search.

    A search always finishes one simulation, so zero seconds means "answer at once".
    """

    seconds: float | None = None
    simulations: int | None = None

    def __post_init__(self) -> None:
        if self.seconds is not None and not 0 <= self.seconds < math.inf:
            raise InvalidInputError(
                "BAD_BUDGET", f"the time budget must be zero or more seconds, not {self.seconds}"
            )
        if self.simulations is not None and self.simulations < 1:
            raise InvalidInputError(
                "BAD_BUDGET", f"the simulation budget must be at least 1, not {self.simulations}"
            )

    def __bool__(self) -> bool:
        return self.seconds is not None or self.simulations is not None


class StopReason(enum.Enum):
    SIMULATION_LIMIT = "simulation_limit"
    TIME_LIMIT = "time_limit"
    SOLVED = "solved"
    ONLY_MOVE = "only_move"
    NO_SEARCH = "no_search"
    CANCELLED = "cancelled"


class Candidate(NamedTuple):
    """One move that the agent weighed. Values are for the seat to move, in the game's units."""

    move: int
    probability: float  # that the agent plays it here
    value: float | None = None
    prior: float | None = None
    visits: int = 0
    proven: bool = False
    continuation: tuple[int, ...] = ()  # the moves expected after it


def value_range(game: Game[Any]) -> tuple[float, float] | None:
    """What a learned value can truly be, if the game bounds it."""
    if game.running_rewards or not game.return_range:
        return None
    worst, best = game.return_range
    return min(worst, 0.0), max(best, 0.0)  # a discount draws values towards zero


class Decision(NamedTuple):
    move: int
    stop_reason: StopReason | None  # None in a report from a search that is still running
    value: float | None = None
    simulations: int = 0
    candidates: tuple[Candidate, ...] = ()  # best first


@dataclass(frozen=True, slots=True)
class Watch:
    """Lets another thread stop a search, and hear from it while it runs."""

    cancelled: threading.Event = field(default_factory=threading.Event)
    # Called on the searching thread, every `interval` seconds, with the answer so far.
    report: Callable[[Decision], None] | None = None
    interval: float = 0.1
    # An agent in another process is given up on, as hung, this long after its time has run out.
    patience: float = 60.0
    # Called between a search's slices, with the share of its simulations that is done. It may
    # block to pause the search, and ends it as if out of time by giving False.
    carry_on: Callable[[float], bool] | None = None


class AgentFailedError(Exception):
    """An agent in another process gave no move. A match scores this as a forfeit."""

    def __init__(
        self, reason: Literal["crash", "hang", "illegal_move", "resignation"], detail: str
    ) -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}"


class Agent(ABC):
    """Never changes once made, and may be called from many threads at once."""

    spec: str  # its name and options, as `load_agent` reads them
    default_budget: Budget = Budget()  # empty for an agent that does not search
    # True if it reads nothing but the legal moves, and so needs no view made for it.
    is_blind: bool = False
    # How it treats unseen cards: "ignore", "track" or "weigh".
    unseen: str = "track"
    # The limits written in its spec, which a match keeps in place of its own.
    own_budget: Budget = Budget()
    # Where its network runs, such as "cuda:0". Empty if it has none.
    device: str = ""
    # What `at_level` takes for it, weakest first.
    levels: tuple[str, ...] = ()

    def decide(
        self,
        position: Position,
        budget: Budget | None = None,
        seed: int = 0,
        *,
        candidate_count: int = 0,
        watch: Watch | None = None,
    ) -> Decision:
        """Picks a move. The same seed and simulation count give the same decision."""
        position.require_decision()
        if position.game.hidden_information and not self.is_blind:
            position = position.game.view_for(position, position.seat)
        return self._decide(position, budget or self.default_budget, seed, candidate_count, watch)

    @abstractmethod
    def _decide(
        self,
        position: Position,
        budget: Budget,
        seed: int,
        candidate_count: int,
        watch: Watch | None,
    ) -> Decision: ...

    def check_game(self, game: Game[Any]) -> None:  # noqa: B027 (most agents play any game)
        """Raises UnsupportedError if this agent cannot play `game`."""

    def can_play(self, game: Game[Any]) -> bool:
        try:
            self.check_game(game)
        except UnsupportedError:
            return False
        return True

    def prepare(self, game: Game[Any]) -> None:  # noqa: B027
        """Starts what the next move of `game` needs, such as a process, off the clock."""

    def close(self) -> None:  # noqa: B027
        """Ends the processes and connections that it has started."""

    @cached_property
    def revision(self) -> str:
        """A digest of all that decides how the agent plays."""
        from importlib.metadata import version  # a third of the time that `--help` takes

        return hashlib.sha256(f"{version('counterplay')} {self.spec}".encode()).hexdigest()[:12]
