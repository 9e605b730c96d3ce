"""How much a server takes on."""

import math
import os
from dataclasses import dataclass, field
from pathlib import Path

from counterplay.errors import InvalidInputError

_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def usable_cores() -> int:
    """The cores that this process may run on, within its container's quota."""
    if not hasattr(os, "sched_getaffinity"):
        return os.cpu_count() or 1
    cores = len(os.sched_getaffinity(0))
    quota, period = _CPU_QUOTA.read_text().split() if _CPU_QUOTA.exists() else ("max", "")
    return cores if quota == "max" else min(cores, math.ceil(int(quota) / int(period)))


@dataclass(frozen=True, slots=True)
class Limits:
    workers: int = field(default_factory=usable_cores)  # searches that run at once
    queue_size: int = 128  # calls held beyond those
    drain_seconds: float = 5.0  # after this, a stopping server takes each search's best so far

    # A budget above these is cut to them.
    max_seconds: float = 60.0
    max_simulations: int = 1_000_000_000

    # A request above these is refused.
    max_game_spec: int = 4096
    max_history: int = 20_000
    max_batch_size: int = 1024
    max_batch_history: int = 200_000
    max_batch_seconds: float = 300.0
    max_batch_simulations: int = 1_000_000_000


def require_at_most(limit: float, amount: float, unit: str, field: str, reason: str) -> None:
    if amount > limit:
        raise InvalidInputError(
            reason, f"{field}: {amount:,.12g} {unit} is above the limit of {limit:,.12g}"
        )
