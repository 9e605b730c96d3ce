"""All that decides which games a tournament plays. Any worker can derive game N from it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from counterplay.agents import Budget
from counterplay.tournament.sprt import Sprt


class Entrant(NamedTuple):
    name: str
    spec: str
    revision: str


class Fixture(NamedTuple):
    round: int
    seats: tuple[int, ...]  # the entrant in each
    pair: int  # an index into `Plan.pairs`; in a one-seat game, unused


@dataclass(frozen=True)
class Plan:
    """A round is one opening, played by every pairing from every seat."""

    game: str
    seat_count: int
    entrants: tuple[Entrant, ...]
    rounds: int
    seed: int
    gauntlet: bool
    seconds: float | None
    simulations: int | None
    margin: float  # how far past its time a move may come
    timeout: float  # for a move with no time budget
    opening_plies: int
    openings: tuple[tuple[str, ...], ...]  # if given, taken in turn in place of random ones
    sprt: Sprt | None
    game_revision: str = ""  # changes with the game's file or map, if it has one

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        every = combinations(range(len(self.entrants)), 2)
        return [pair for pair in every if pair[0] == 0 or not self.gauntlet]

    @cached_property
    def round_size(self) -> int:
        return len(self.entrants) if self.seat_count == 1 else len(self.pairs) * self.seat_count

    @property
    def game_count(self) -> int:
        return self.rounds * self.round_size

    def budget_for(self, own: Budget) -> Budget:
        """A spec's limits replace both of the match's, or a baseline would vary with the clock."""
        return own or Budget(self.seconds, self.simulations)

    def fixture(self, number: int) -> Fixture:
        """One of a pair takes each seat in turn, and the other fills the rest."""
        round_number, place = divmod(number, self.round_size)
        if self.seat_count == 1:
            return Fixture(round_number, (place,), 0)
        pair, lone_seat = divmod(place, self.seat_count)
        lone, rest = self.pairs[pair]
        # Outside a gauntlet the two take turns at being outnumbered.
        if self.seat_count > 2 and not self.gauntlet and round_number % 2:
            lone, rest = rest, lone
        seats = tuple(lone if seat == lone_seat else rest for seat in range(self.seat_count))
        return Fixture(round_number, seats, pair)
