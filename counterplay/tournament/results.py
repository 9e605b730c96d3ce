"""What a tournament found. Intervals hold 95%, and None stands for a side without a bound."""

import json
from dataclasses import asdict, dataclass


@dataclass(frozen=True, slots=True)
class Standing:
    agent: str
    spec: str
    games: int
    score: float  # from 0 to 1
    elo: float  # logistic, against the mean of all entrants
    elo_low: float | None
    elo_high: float | None
    wins: int
    draws: int
    losses: int
    forfeits: int
    # Over the games that nobody forfeited.
    mean_return: float | None
    return_low: float | None
    return_high: float | None
    seconds_per_move: float


@dataclass(frozen=True, slots=True)
class Pairing:
    """Two entrants' games against each other, from the side of `agent`."""

    agent: str
    opponent: str
    games: int
    score: float
    elo: float
    elo_low: float | None
    elo_high: float | None
    wins: int
    draws: int
    losses: int


@dataclass(frozen=True, slots=True)
class SprtResult:
    """A test of whether the first entrant is `elo1` rather than `elo0` above the second."""

    elo0: float
    elo1: float
    llr: float
    lower: float
    upper: float
    accepted: str | None  # "elo0" or "elo1", or None while undecided


@dataclass(frozen=True, slots=True)
class Results:
    game: str
    seed: int
    games: int
    distinct_games: int
    complete: bool
    scored_in_points: bool  # whether returns say more than who won
    standings: tuple[Standing, ...]  # strongest first
    pairings: tuple[Pairing, ...]  # each pair that met, once
    sprt: SprtResult | None

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2, allow_nan=False)
